"""Official StyleGAN2 and StyleGAN3 weights as a model, or as a run folder."""

from pathlib import Path
from typing import Any

from kgan import presets
from kgan.errors import InputError
from kgan.files import PathLike
from kgan.models import StyleGAN
from kgan.pretrained import load_official, read_official
from kgan.runs import folder
from kgan.runs.recipes import checked_options


def import_stylegan(path: PathLike, out: PathLike | None = None, **options: Any) -> StyleGAN:
    """Reads the weights of NVIDIA's PyTorch StyleGAN2 or 3, with no PyTorch and without running the file's code.

    Args:
        path: A `.pkl` snapshot, or a `state_dict` as `.pt`, `.safetensors` or `.npz`. With no discriminator in it,
            the model gets a new one.
        out: A new run folder to save the model in.
        **options: Options of the preset that the file can't tell, such as `group_size` for a `state_dict`.
    """
    run = None if out is None else Path(out).expanduser()
    if run and folder.read_settings(run):
        raise InputError(f"{run} already holds a run: choose a new folder")
    official = read_official(path)
    preset = presets.get(official.preset)
    options = checked_options(preset, official.options | options)
    model = preset.build(official.image_shape, official.num_classes, **options)
    load_official(official, model)
    if run:
        settings = {"recipe": official.preset, "shape": official.image_shape, "options": options}
        with folder.claimed(run):
            folder.write_settings(run, settings | {"imported": Path(path).name})
            model.save(run / folder.MODEL)
    return model
