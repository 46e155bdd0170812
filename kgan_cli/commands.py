"""One function for each command."""

import dataclasses
import inspect
import json
import shutil
from argparse import Namespace
from pathlib import Path
from typing import Any

import numpy as np

import kgan
from kgan.errors import require_positive
from kgan_cli.quiet import muted

DEMO_MINUTES = 1.8  # so that the whole demo ends within three on a slow machine
GENERATE_CHUNK = 64


def run_demo(flags: Namespace) -> None:
    out, data = Path(flags.out), kgan.data.load(kgan.data.DEMO)
    print(f"Training `fast` on {len(data):,} Fashion-MNIST images (Zalando Research)", flush=True)
    model = kgan.runs.train(kgan.presets.fast, data, out, conditional=True, kimg=flags.kimg, minutes=DEMO_MINUTES)
    kgan.data.save_image(kgan.callbacks.sample_grid(model), out / "samples.png")
    print(f"{out / 'samples.png'} has a row for each class: {', '.join(model.class_names)}")
    score = kgan.metrics.ClassifierFID(data, count=len(data))(model)
    (out / "score.json").write_text(json.dumps(dataclasses.asdict(score), indent=2) + "\n")
    print(score)
    version = 1 + max((int(path.name) for path in out.glob("saved_model/*") if path.name.isdigit()), default=0)
    for path in (out / "saved_model" / str(version), out / "generator.tflite"):
        _export(model, path, None)


def run_train(flags: Namespace) -> None:
    if len(flags.data) > 1:
        raise kgan.InputError("--data was given more than once: put the images under one folder")
    is_file = flags.preset.endswith(".py")
    recipe = kgan.runs.import_recipe(flags.preset) if is_file else kgan.presets.get(flags.preset)
    source, out = Path(flags.data[0]).expanduser(), Path(flags.out).expanduser()
    if out.resolve().is_relative_to(source.resolve()):
        raise kgan.InputError(f"{out} is inside {source}, where its samples would count as data: choose another --out")
    shape = (kgan.runs.read_settings(out) or {}).get("shape", ())
    size, channels = (shape[:2], shape[2]) if len(shape) == 3 else (None, None)
    data = kgan.data.load(flags.data[0], flags.size or size, flags.channels or channels, flags.skip_unreadable)
    print(f"{flags.preset}: {len(data):,} examples of shape {'x'.join(map(str, data.shape))}", flush=True)
    passed = ("conditional", "batch_size", "kimg", "minutes", "seed", "precision", "checkpoint_seconds")
    settings = {name: getattr(flags, name) for name in passed}
    model = kgan.runs.train(recipe, data, flags.out, options=dict(flags.set), **settings)
    print(f"{flags.out} has seen {model.images_seen.numpy() / 1000:g} kimg; a higher --kimg trains on")


def run_generate(flags: Namespace) -> None:
    require_positive(count=flags.count)
    model, out = _load(flags), Path(flags.out)
    label = flags.label
    if label is not None and label not in model.class_names and label.lstrip("-").isdecimal():
        label = int(label)
    if len(model.signature.shape) != 3:
        examples = model.generate(flags.count, seed=flags.seed, labels=label, truncation=flags.truncation)
        with kgan.files.atomic(out / f"seed{flags.seed:06d}{_variant(model, label, flags.truncation)}.npy") as draft:
            np.save(draft, examples)
    else:
        for first in range(flags.seed, flags.seed + flags.count, GENERATE_CHUNK):
            count = min(GENERATE_CHUNK, flags.seed + flags.count - first)
            images = model.generate(count, seed=first, labels=label, truncation=flags.truncation)
            for seed, image in enumerate(images, first):
                kgan.data.save_image(image, out / f"seed{seed:06d}{_variant(model, label, flags.truncation)}.png")
    print(f"wrote {flags.count} samples to {out}")


def run_evaluate(flags: Namespace) -> None:
    model = _load(flags)
    if len(model.signature.shape) != 3:
        raise kgan.InputError(f"scores are for images, but {flags.run} makes shape {model.signature.shape}")
    height, width, channels = model.signature.shape
    data = kgan.data.load(flags.data, (height, width), channels, flags.skip_unreadable)
    score = kgan.metrics.ClassifierFID(data, flags.count)(model)
    print(json.dumps(dataclasses.asdict(score)) if flags.json else score)


def run_export(flags: Namespace) -> None:
    _export(_load(flags), Path(flags.out), flags.format)


def run_new(flags: Namespace) -> None:
    preset, path = kgan.presets.get(flags.preset), Path(flags.path)
    if path.suffix != ".py" or path.exists():
        raise kgan.InputError(f"{path} already exists" if path.exists() else f"a recipe's name ends in .py, got {path}")
    with kgan.files.atomic(path) as draft:
        shutil.copyfile(inspect.getfile(preset), draft)
    print(f"wrote {path}: edit it, then run `kgan train {path} --data SRC --out RUN`")


def run_list(flags: Namespace) -> None:
    for name, preset in kgan.presets.PRESETS.items():
        options = " ".join(f"{key}={value!r}" for key, value in kgan.runs.options_of(preset).items())
        print(f"{name:<9} {(preset.__doc__ or '').splitlines()[0]}\n{'':<9} {options}\n")
    print("Every preset also takes: loss, penalties, d_steps, g_batch_factor, feature_matching, mismatch, jit_compile")
    print(f"loss:      {' '.join(kgan.losses.LOSSES)}")
    print(f"penalties: {' '.join(kgan.losses.PENALTIES)}")
    print("For example: --set width=32 loss=hinge 'penalties=r1(gamma=1, every=4)'")


def _load(flags: Namespace) -> Any:
    if flags.recipe:
        kgan.runs.import_recipe(flags.recipe)
    return kgan.load(flags.run)


def _export(model: Any, path: Path, format: str | None) -> None:
    with muted():
        result = model.export(path, format)
    print(result)


def _variant(model: Any, label: str | int | None, truncation: float) -> str:
    """Keeps apart the files of one seed under different settings. Classes go by number, as a name can be any text."""
    number = model.class_names.index(label) if isinstance(label, str) else label
    return ("" if number is None else f"_class{number}") + ("" if truncation == 1 else f"_truncation{truncation:g}")
