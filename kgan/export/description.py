"""The JSON file that tells an app how to use an export."""

import json
from pathlib import Path
from typing import Any

from kgan.export.subject import Subject
from kgan.version import __version__

IMAGE_RANGE = {"range": [-1, 1], "layout": "NHWC"}


def write_description(subject: Subject, path: Path, **facts: Any) -> None:
    """In a shape, null is any length."""
    model = subject.model
    meanings: dict[str, dict[str, Any]] = {"sources": IMAGE_RANGE, "images": IMAGE_RANGE}
    if "latents" in subject.inputs:
        meanings["latents"] = {"prior": model.prior} | ({"range": [-1, 1]} if model.prior == "uniform" else {})
        meanings["labels"] = {"range": [0, model.num_classes - 1]} if model.num_classes else {}

    def described(name: str, shape: tuple[Any, ...], dtype: str) -> dict[str, Any]:
        return {"dtype": dtype, "shape": [subject.batch_size, *shape]} | meanings.get(name, {})

    description = {
        "kgan": __version__,
        "family": type(model).__name__,
        **facts,
        "inputs": {name: described(name, *spec) for name, spec in subject.inputs.items()},
        "outputs": {subject.output: described(subject.output, subject.shape, "float32")},
        "class_names": list(model.class_names) if model.conditional else [],
    }
    path.write_text(json.dumps(description, indent=2) + "\n", encoding="utf-8")
