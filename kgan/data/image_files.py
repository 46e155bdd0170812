"""A tree of image files as an `ImageSet`."""

import os
import unicodedata
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np

from kgan.data import pixels
from kgan.data.image_set import ImageSet
from kgan.data.pixels import Size
from kgan.data.trees import Tree
from kgan.errors import InputError

SUFFIXES = (".jpg", ".jpeg", ".png", ".webp", ".bmp", ".tif", ".tiff")
# These are tried too, so that a picture which can't be decoded is named rather than passed over.
OTHER_SUFFIXES = (".jpe", ".jfif", ".gif", ".ppm", ".pgm", ".jp2", ".avif", ".heic", ".heif")
MEMORY_BUDGET = 2 * 2**30  # bytes of decoded pixels that are kept; a larger set is decoded batch by batch
LARGEST_NATIVE_SIDE = 256


def image_names(tree: Tree) -> list[str]:
    return [name for name in tree.names if name.lower().endswith(SUFFIXES + OTHER_SUFFIXES)]


def from_files(
    tree: Tree, candidates: list[str], size: Size | None, channels: int | None, skip_unreadable: bool
) -> ImageSet:
    """Decodes every file once, so that an unreadable one is named before training starts."""
    read = _Reader(tree, size, channels)
    names, unreadable, kinds, held = [], [], set(), 0
    kept: list[np.ndarray] | None = []
    for name, image in zip(candidates, _in_threads(read, candidates), strict=True):
        if image is None:
            unreadable.append(name)
            continue
        names.append(name)
        kinds.add((image.shape[:2], image.shape[2], image.itemsize))
        if size is None:
            _check_native_size(tree, name, {kind[0] for kind in kinds})
        held += image.nbytes
        kept = None if held > MEMORY_BUDGET else kept
        if kept is not None:
            kept.append(image)
    _report(tree, unreadable, skip_unreadable and bool(names))
    sizes, depths, widths = zip(*kinds, strict=True)
    files = _Files(read, names, (*sizes[0], max(depths)), np.dtype(f"uint{8 * max(widths)}"))
    return _labelled(files if kept is None else files.stack(kept), names)


class _Reader:
    def __init__(self, tree: Tree, size: Size | None, channels: int | None) -> None:
        self.tree, self.size, self.channels = tree, size, channels

    def __call__(self, name: str) -> np.ndarray | None:
        try:
            image = pixels.decode(self.tree.read(name), alpha=self.channels in (2, 4))
        except OSError:
            return None
        if image is None:
            return None
        return pixels.with_channels(pixels.resize(image, self.size or image.shape[:2]), self.channels or image.shape[2])


class _Files:
    """Stands in for an array of the decoded files."""

    def __init__(self, read: _Reader, names: list[str], shape: tuple[int, ...], dtype: np.dtype) -> None:
        self.read, self.names, self.shape, self.dtype = read, np.array(names, object), (len(names), *shape), dtype

    def __len__(self) -> int:
        return len(self.names)

    def __getitem__(self, rows: Any) -> np.ndarray:
        if isinstance(rows, int | np.integer):
            return self[[rows]][0]
        names = list(self.names[rows])
        images = list(_in_threads(self.read, names))
        _report(self.read.tree, [name for name, image in zip(names, images, strict=True) if image is None], False)
        return self.stack(images)

    def stack(self, images: Sequence[Any]) -> np.ndarray:
        """Brings grey images up to colour and 8 bits up to 16, where the set has both."""
        stacked = np.empty((len(images), *self.shape[1:]), self.dtype)
        for row, image in enumerate(images):
            stacked[row] = image if image.dtype == self.dtype else image.astype(self.dtype) * 257
        return stacked


def _in_threads(function: Callable[[str], Any], names: Sequence[str]) -> Iterator[Any]:
    """`map`, in order. Tasks are several files long, since a small file takes less time than handing it over."""
    workers = os.cpu_count() or 1
    task = max(1, min(64, len(names) // workers))
    with ThreadPoolExecutor(workers) as pool:
        for start in range(0, len(names), task * workers):
            tasks = [names[i : i + task] for i in range(start, start + task * workers, task)]
            for results in pool.map(lambda part: [function(name) for name in part], tasks):
                yield from results


def _check_native_size(tree: Tree, name: str, sizes: set[Size]) -> None:
    listed = " and ".join(f"{height}x{width}" for height, width in sorted(sizes))
    if len(sizes) > 1:
        raise InputError(f"the images in {tree.root} differ in size ({listed}, at {name}): choose a size, such as 64")
    if max(map(max, sizes)) > LARGEST_NATIVE_SIDE:
        raise InputError(f"the images in {tree.root} are large ({listed}): choose a size, such as 64, or that one")


def _report(tree: Tree, unreadable: list[str], skip: bool) -> None:
    if not unreadable:
        return
    listed = ", ".join(unreadable[:10]) + (f" and {len(unreadable) - 10} more" if len(unreadable) > 10 else "")
    if not skip:
        raise InputError(f"can't read, in {tree.root}: {listed}; mend or remove those, or set skip_unreadable")
    warnings.warn(f"skipped {len(unreadable)} unreadable in {tree.root}: {listed}", stacklevel=2)


def _labelled(images: Any, names: list[str]) -> ImageSet:
    """A class for each folder at the first level where the paths differ, if every image is in one."""
    folders = [unicodedata.normalize("NFC", name).split("/")[:-1] for name in names]
    depth = len(os.path.commonprefix(folders))  # noqa: RUF071
    if loose := [name for name, parts in zip(names, folders, strict=True) if len(parts) <= depth]:
        return ImageSet(images, why_unlabelled=f"{loose[0]} is not in a sub-folder named after its class")
    class_names, labels = np.unique([parts[depth] for parts in folders], return_inverse=True)
    return ImageSet(images, labels.astype("int32"), tuple(map(str, class_names)))
