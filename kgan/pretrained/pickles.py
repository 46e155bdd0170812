"""PyTorch's pickles, read with no PyTorch. Nothing that a pickle names is imported or run."""

import collections
import dataclasses
import io
import pickle
import zipfile
from collections.abc import Callable
from typing import IO, Any

import ml_dtypes
import numpy as np

LEGACY_MAGIC = 0x1950A86A20F9469CFC6C
LARGEST_STORAGE = 2**32  # bytes
STORAGE_TYPES = {
    "FloatStorage": "<f4",
    "DoubleStorage": "<f8",
    "HalfStorage": "<f2",
    "BFloat16Storage": ml_dtypes.bfloat16,
    "LongStorage": "<i8",
    "IntStorage": "<i4",
    "ShortStorage": "<i2",
    "CharStorage": "i1",
    "ByteStorage": "u1",
    "BoolStorage": "?",
}


class Inert(dict):
    """Stands in for any class or function that is not known. It only keeps the `arguments` and `state` it is given."""

    origin = ""
    arguments: tuple[Any, ...] = ()
    state: Any = None

    def __init__(self, *arguments: Any, **_: Any) -> None:
        self.arguments = arguments

    def __setstate__(self, state: Any) -> None:
        self.state = state


@dataclasses.dataclass
class _Storage:
    """In the older layout the values come after the pickle, so tensors are cut from them last of all."""

    dtype: np.dtype
    values: np.ndarray | None = None


@dataclasses.dataclass
class StoredTensor:
    storage: _Storage
    offset: int
    shape: tuple[int, ...]
    strides: tuple[int, ...]

    def numpy(self) -> np.ndarray:
        values = self.storage.values
        if values is None or np.prod(self.shape, dtype=float) * values.itemsize > LARGEST_STORAGE:
            raise ValueError("a tensor's values are missing, or over the limit of 4 GiB")
        strides = [stride * values.itemsize for stride in self.strides]
        # This constructor refuses a view that reaches outside its buffer.
        return np.ndarray(self.shape, values.dtype, values.view("u1"), self.offset * values.itemsize, strides).copy()


def load(file: IO[bytes]) -> Any:
    """What `torch.save` wrote, in either of its layouts, or a plain pickle with tensors in it."""
    if file.read(4) == b"PK\x03\x04":
        return _load_zip(zipfile.ZipFile(file))
    file.seek(0)
    first = _Unpickler(file).load()
    return _load_after_magic(file) if isinstance(first, int) and first == LEGACY_MAGIC else first


def _load_zip(archive: zipfile.ZipFile) -> Any:
    if sum(member.file_size for member in archive.infolist()) > 4 * LARGEST_STORAGE:
        raise ValueError("it expands to over the limit of 16 GiB")
    (name,) = (name for name in archive.namelist() if name.endswith("/data.pkl"))
    unpickler = _Unpickler(archive.open(name))
    result = unpickler.load()
    for key, storage in unpickler.storages.items():
        storage.values = np.frombuffer(archive.read(f"{name.removesuffix('.pkl')}/{key}"), storage.dtype)
    return result


def _load_after_magic(file: IO[bytes]) -> Any:
    unpickler = _Unpickler(file)
    _protocol, _system = _Unpickler(file).load(), _Unpickler(file).load()
    result, keys = unpickler.load(), _Unpickler(file).load()
    for key in keys:
        storage, count = unpickler.storages[key], int.from_bytes(file.read(8), "little")
        size = min(count * storage.dtype.itemsize, LARGEST_STORAGE)
        storage.values = np.frombuffer(file.read(size), storage.dtype, count)
    return result


class _Unpickler(pickle._Unpickler):  # the one in C reads ahead, past the end of each of a file's pickles
    def __init__(self, file: IO[bytes]) -> None:
        super().__init__(file)
        self.storages: dict[str, _Storage] = {}

    def find_class(self, module: str, name: str) -> Any:
        known: dict[str, Callable[..., Any]] = {
            "collections.OrderedDict": collections.OrderedDict,
            "torch._utils._rebuild_tensor_v2": lambda *parts: StoredTensor(*parts[:4]),
            "torch._utils._rebuild_parameter": lambda tensor, *_: tensor,
            "torch.storage._load_from_bytes": lambda data: load(io.BytesIO(data)),
            "_codecs.encode": lambda text, _: text.encode("latin1"),  # how protocol 2 spells bytes
        }
        return known.get(f"{module}.{name}") or type("Inert", (Inert,), {"origin": name})

    def persistent_load(self, reference: Any) -> _Storage:
        _, kind, key, *_ = reference
        return self.storages.setdefault(key, _Storage(np.dtype(STORAGE_TYPES[kind.origin])))
