"""Image files at their own size and depth, one at a time."""

import collections
import unicodedata
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

import numpy as np

from kgan.data import pixels
from kgan.data.decoding import read_each, report
from kgan.data.image_files import OTHER_SUFFIXES, SUFFIXES, fitted, image_names
from kgan.data.pair_files import halves
from kgan.data.trees import Tree, open_tree
from kgan.errors import InputError
from kgan.files import PathLike

HALVES = ("left", "right")


class Originals:
    """Yields (image in [-1, 1], bits) for each image of a folder, a zip or one file, or for one `half` of each.

    Unreadable files are named at once. `stems` has a distinct relative path for each image: its own, with the
    extension dropped unless that is all that tells it from another.
    """

    def __init__(
        self, source: PathLike, channels: int = 3, half: str | None = None, skip_unreadable: bool = False
    ) -> None:
        if half not in (None, *HALVES):
            raise InputError(f"half must be {' or '.join(HALVES)}, got {half!r}")
        self.channels, self.half = channels, half
        path = Path(source).expanduser()
        one_image = path.is_file() and path.suffix.lower() in SUFFIXES + OTHER_SUFFIXES
        self.tree = Tree(path.parent, [path.name], lambda _: path.read_bytes()) if one_image else open_tree(path)
        names = image_names(self.tree)
        outcomes = zip(names, read_each(lambda name: self._read(name).shape, names), strict=True)
        problems = {name: outcome for name, outcome in outcomes if isinstance(outcome, str)}
        report(self.tree.root, problems, skip_unreadable and len(problems) < len(names))
        self.names = [name for name in names if name not in problems]
        paths = [PurePosixPath(name.lstrip("/")) for name in self.names]  # a zip may hold absolute paths
        uses = collections.Counter(map(_folded_stem, paths))
        self.stems = [str(path.with_suffix("") if uses[_folded_stem(path)] == 1 else path) for path in paths]

    def __iter__(self) -> Iterator[tuple[np.ndarray, int]]:
        for image in map(self._read, self.names):
            yield pixels.to_unit_range(image), 8 * image.itemsize

    def _read(self, name: str) -> np.ndarray:
        image = pixels.decode(self.tree.read(name), alpha=self.channels in (2, 4))
        return fitted(halves(image)[HALVES.index(self.half)] if self.half else image, None, self.channels)


def _folded_stem(path: PurePosixPath) -> str:
    """As a file system that ignores letter case sees it."""
    return unicodedata.normalize("NFC", str(path.with_suffix(""))).casefold()
