"""IDX files, the format of MNIST and Fashion-MNIST."""

import math
import re
import zlib

import numpy as np

from kgan.data.trees import LARGEST_FILE, Tree
from kgan.errors import InputError

IMAGES = re.compile(r"images[-.]idx3[-.]ubyte(\.gz)?$", re.IGNORECASE)
LABELS = re.compile(r"labels[-.]idx1[-.]ubyte(\.gz)?$", re.IGNORECASE)


def read_pair(tree: Tree, candidates: list[str]) -> tuple[np.ndarray, np.ndarray | None]:
    """The images of the one candidate, or of the training split, with the labels that lie beside them."""
    by_stem = {IMAGES.sub("", name): name for name in candidates}
    stems = [stem for stem in by_stem if "train" in stem.rpartition("/")[2].lower()] or list(by_stem)
    if len(stems) > 1:
        raise InputError(f"{tree.root} holds several sets ({', '.join(by_stem[s] for s in stems)}): name one file")
    labels = [name for name in tree.names if LABELS.search(name) and LABELS.sub("", name) == stems[0]]
    return _read(tree, by_stem[stems[0]]), _read(tree, labels[0]) if labels else None


def _read(tree: Tree, name: str) -> np.ndarray:
    data = tree.read(name)
    try:
        if name.lower().endswith(".gz"):
            data = zlib.decompressobj(wbits=31).decompress(data, LARGEST_FILE)
        if data[:3] != b"\0\0\x08":
            raise ValueError("it doesn't start as an IDX file of bytes does")
        shape = np.frombuffer(data, ">u4", count=data[3], offset=4).tolist()
        return np.frombuffer(data, np.uint8, count=math.prod(shape), offset=4 + 4 * len(shape)).reshape(shape)
    except (ValueError, IndexError, OverflowError, zlib.error) as error:
        raise InputError(f"{tree.root / name} is damaged, cut off or over {LARGEST_FILE:,} bytes: {error}") from error
