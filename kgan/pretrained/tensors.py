"""Named arrays from the files that PyTorch projects publish."""

import contextlib
import json
import pickle
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import ml_dtypes
import numpy as np

from kgan.errors import InputError
from kgan.files import PathLike
from kgan.pretrained import pickles

SAFETENSORS_TYPES = {"F64": "<f8", "F32": "<f4", "F16": "<f2", "BF16": ml_dtypes.bfloat16, "I64": "<i8", "I32": "<i4"}
DAMAGE = (ValueError, KeyError, TypeError, IndexError, AttributeError, EOFError, RecursionError, OverflowError)


def read_tensors(path: PathLike) -> dict[str, np.ndarray]:
    """The arrays in a `.safetensors`, a `.npz`, or a PyTorch file of any other name. Floats become float32.

    Nested dictionaries and modules give names joined by dots. No code in the file is run.
    """
    path = Path(path).expanduser()
    with reading(path):
        if path.suffix.lower() == ".npz":
            arrays = dict(np.load(path, allow_pickle=False))
        elif path.suffix.lower() == ".safetensors":
            arrays = _read_safetensors(path)
        else:
            with path.open("rb") as file:
                arrays = dict(named_tensors(pickles.load(file)))
    if not arrays:
        raise InputError(f"{path} holds no tensors")
    return {name: x.astype("float32", copy=False) if x.dtype.kind in "fV" else x for name, x in arrays.items()}


@contextlib.contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turns whatever a missing or damaged file raises into an `InputError`."""
    if not path.is_file():
        raise InputError(f"{path} is not a file")
    try:
        yield
    except InputError:
        raise
    except (*DAMAGE, pickle.UnpicklingError, zipfile.BadZipFile) as error:
        raise InputError(f"can't read {path}: it is cut off, damaged or not a file of weights ({error!r})") from error


def attributes_of(value: Any) -> dict[Any, Any]:
    """What an unpickled dictionary or object holds. For a module that is its tensors, children and settings."""
    if isinstance(value, pickles.Inert) and not value:
        # NVIDIA's classes are pickled as a call, on a record that holds their source code and their state.
        state = value.arguments[0]["state"] if value.origin == "_reconstruct_persistent_obj" else value.state
        value = state if isinstance(state, dict) else {}
        return {
            **value,
            **{k: v for part in ("_parameters", "_buffers", "_modules") for k, v in value.get(part, {}).items()},
        }
    return value if isinstance(value, dict) else {}


def named_tensors(value: Any, prefix: str = "", seen: set[int] | None = None) -> Iterator[tuple[str, np.ndarray]]:
    seen = set() if seen is None else seen
    if isinstance(value, pickles.StoredTensor):
        yield prefix.removesuffix("."), value.numpy()
    elif id(value) not in seen:
        seen.add(id(value))
        for name, child in attributes_of(value).items():
            if name not in ("_parameters", "_buffers", "_modules"):
                yield from named_tensors(child, f"{prefix}{name}.", seen)


def _read_safetensors(path: Path) -> dict[str, np.ndarray]:
    data = path.read_bytes()
    start = 8 + int.from_bytes(data[:8], "little")
    header = json.loads(data[8:start])
    header.pop("__metadata__", None)
    arrays = {}
    for name, entry in header.items():
        part = memoryview(data)[start + entry["data_offsets"][0] : start + entry["data_offsets"][1]]
        arrays[name] = np.frombuffer(part, SAFETENSORS_TYPES[entry["dtype"]]).reshape(entry["shape"])
    return arrays
