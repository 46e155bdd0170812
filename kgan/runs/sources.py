"""Reading a run's data as its recipe wants it, and as the run did before."""

import inspect
from collections.abc import Sequence
from pathlib import Path
from types import ModuleType
from typing import Any

from kgan import data
from kgan.errors import InputError
from kgan.files import PathLike
from kgan.runs.folder import read_settings


def load_data(
    recipe: ModuleType,
    sources: Sequence[PathLike],
    out: PathLike,
    *,
    source_channels: int | None = None,
    **options: Any,
) -> data.ImageSet | data.PairSet:
    """Calls the recipe's `load_data`, by default `kgan.data.load`. Options that are None are the run's own."""
    out, load = Path(out).expanduser(), getattr(recipe, "load_data", data.load)
    for source in sources:
        if out.resolve().is_relative_to(Path(source).expanduser().resolve()):
            raise InputError(f"{out} is inside {source}, where its samples would count as data: choose another --out")
    saved = read_settings(out) or {}
    asked = {name: value for name, value in options.items() if value is not None}
    if load is data.load:
        if len(sources) > 1:
            raise InputError("--data was given more than once: put the images under one folder")
        asked |= {"source_channels": source_channels} if source_channels else {}
        shape = saved.get("shape", ())
        remembered = {"size": shape[:2], "channels": shape[2]} if len(shape) == 3 else {}
    else:
        remembered = saved.get("loading", {})
        if source_channels or "channels" in asked:
            source, target = remembered.get("channels", [asked.get("channels")] * 2)
            asked["channels"] = [source_channels or source, asked.get("channels", target)]
    signature, arguments = inspect.signature(load), {}
    for name, value in (remembered | asked).items():
        if name in signature.parameters or any(p.kind == p.VAR_KEYWORD for p in signature.parameters.values()):
            arguments[name] = value
        elif name in asked:
            raise InputError(f"{name} doesn't apply to the data of {Path(recipe.__file__ or '').stem}: leave it out")
    return load(sources[0] if len(sources) == 1 else tuple(sources), **arguments)
