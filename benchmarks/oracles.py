"""The other tools' code, for the benchmarks and tests that set ours beside it."""

import importlib
import sys
import types
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np


def with_torchvision(name: str, importer: Callable[[str], Any] = importlib.import_module) -> Any:
    """Imports a package that imports torchvision.

    Beside a CPU build of PyTorch, PyPI's torchvision can't load its operators for detection, and fails on registering
    them. Nothing here uses those.
    """
    sys.modules.setdefault("torchvision._meta_registrations", types.ModuleType("registrations"))
    return importer(name)


def write_inception_stand_in(path: Path) -> Path:
    """torchvision's Inception weights, with the canonical file's names and shapes, in PyTorch's old layout."""
    import torch

    from kgan.metrics.extractors import RELEASES  # not at the top, so that a peer's process holds no TensorFlow
    from kgan.pretrained import read_tensors

    tensors = read_tensors(RELEASES["inception_tv"].find().path)
    tensors = {name: array for name, array in tensors.items() if not name.startswith("AuxLogits")}
    for name in ("fc.weight", "fc.bias"):
        tensors[name] = np.concatenate([tensors[name], -tensors[name][:8]])
    state = {name: torch.tensor(array) for name, array in tensors.items()}
    torch.save(state, path, _use_new_zipfile_serialization=False)
    return path
