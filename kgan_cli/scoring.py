"""The flags that choose how to score, for `evaluate` and for `train`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from kgan_cli.arguments import SOURCE_HELP, declare_skip_unreadable

FEATURES_HELP = "inception (the default), inception_tv, dinov2, vgg16, classifier (no download), or a .keras file"
METRICS_HELP = (
    "any of fid, kid, is, precision_recall, density_coverage, prd, memorisation, path_length and equivariance; "
    "all is all but the last two (default: fid,kid,is)"
)
PASSED_ON = ("features", "metrics", "count", "real_count", "weights", "resize", "vgg_weights", "lpips_weights")
COUNT_IN_TRAINING = 5000
KIMG_BETWEEN_SCORES = 200


def declare_protocol(group: Any, count_flag: str, count_help: str) -> None:
    add = group.add_argument
    add("--features", metavar="NAME", help=FEATURES_HELP)
    add("--metrics", metavar="A,B", help=METRICS_HELP)
    add(count_flag, dest="count", type=int, metavar="N", help=f"images on each side (default: {count_help})")
    add("--real_count", type=int, metavar="N", help="real images, if other than that")
    add("--weights", metavar="FILE", help="the extractor's weights, instead of a download")
    add("--resize", choices=["standard", "clean"], help="default: standard")
    add("--held_out", metavar="SRC", help="real images that training never saw, for the memorisation check")
    add("--vgg_weights", metavar="FILE", help="VGG-16's weights, instead of a download")
    add("--lpips_weights", metavar="FILE", help="LPIPS's vgg.pth, for path_length")


def scorer_from(flags: Namespace, data: Any, **defaults: Any) -> Any:
    import kgan

    options = defaults | {name: value for name in PASSED_ON if (value := getattr(flags, name)) is not None}
    if flags.held_out and len(data.shape) == 3:
        options["held_out"] = kgan.data.load(flags.held_out, data.shape[:2], data.shape[2], flags.skip_unreadable)
    return kgan.metrics.Scorer(data, **options)


def declare_flags(command: ArgumentParser) -> None:
    """Adds `train`'s flags for scoring as it goes."""
    group = command.add_argument_group("scoring", "Any of these turns it on, and keeps the best model as best.keras.")
    between = f"thousands of images between scores (default: {KIMG_BETWEEN_SCORES})"
    group.add_argument("--score_kimg", type=float, metavar="N", help=between)
    group.add_argument("--monitor", metavar="KEY", help="the score that chooses the best model (default: fid)")
    declare_protocol(group, "--score_count", f"{COUNT_IN_TRAINING}")


def callbacks_from(flags: Namespace, data: Any) -> list[Any]:
    """What `declare_flags` asks for. Weights are loaded here, so missing ones fail before any training."""
    import kgan

    if all(getattr(flags, name) is None for name in (*PASSED_ON, "held_out", "score_kimg", "monitor")):
        return []
    every = KIMG_BETWEEN_SCORES if flags.score_kimg is None else flags.score_kimg
    return [kgan.callbacks.Scoring(scorer_from(flags, data, count=COUNT_IN_TRAINING), flags.out, every, flags.monitor)]


def declare_sides(command: ArgumentParser) -> None:
    """Adds the arguments that name generated images, or a run that makes them, and real ones."""
    add = command.add_argument
    add("run", metavar="RUN-or-SRC", help="a run folder, a .keras file, or generated images in any form of --data")
    add("--data", required=True, action="append", metavar="SRC", help=f"{SOURCE_HELP}; twice for a translator's")
    add("--size", metavar="N or HxW", help="for generated images that differ in size or are over 256 pixels")
    add("--recipe", metavar="FILE", help="the recipe that defines the model's own classes, or reads its data")
    add("--seed", type=int, default=0, metavar="N", help="chooses the samples (default: 0)")
    declare_skip_unreadable(command)


def load_sides(flags: Namespace) -> tuple[Any, Any]:
    """The model or the generated images, and the real images at their size."""
    import kgan

    path, skip = Path(flags.run).expanduser(), flags.skip_unreadable
    recipe = flags.recipe and kgan.runs.import_recipe(flags.recipe)
    # A run with no checkpoint yet is still a run: its sample grids must not be taken for generated images.
    is_run = path.suffix == ".keras" or (path / "model.keras").exists() or (path / ".lock").exists()
    model = kgan.load(path) if is_run else None
    if model is not None and hasattr(model, "translate"):
        # A model file beside a run's settings, such as its best.keras, has that run's size and direction.
        folder = next((p for p in (path, path.parent) if (p / "settings.json").exists()), path / "none")
        if not recipe and "code" in (settings := kgan.runs.read_settings(folder) or {}):
            raise kgan.InputError(f"this run's recipe reads its data: pass --recipe with {settings['recipe']}.py")
        recipe = recipe or kgan.presets.get("cyclegan" if len(model.directions) > 1 else "pix2pix")
        return model, kgan.runs.load_data(
            recipe, flags.data, folder, size=flags.size, skip_unreadable=skip, jitter=False
        )
    if len(flags.data) > 1:
        raise kgan.InputError("--data was given more than once: put the images under one folder")
    if model is not None and flags.size:
        raise kgan.InputError("a run is judged at the size that it makes: leave out --size")
    generated = kgan.data.load(flags.run, flags.size, None, skip) if model is None else model
    shape: Any = generated.shape if model is None else model.signature.shape
    if len(shape) != 3:
        raise kgan.InputError(f"this is for images, but the examples of {flags.run} have shape {shape}")
    real = kgan.data.load(flags.data[0], shape[:2], None if model is None else shape[2], skip)
    # Between two folders, grey is raised to colour: lowering colour to grey would hide a difference.
    if model is None and real.shape[2] < shape[2]:
        real = kgan.data.load(flags.data[0], shape[:2], shape[2], skip)
    elif model is None and real.shape[2] > shape[2]:
        generated = kgan.data.load(flags.run, shape[:2], real.shape[2], skip)
    return generated, real
