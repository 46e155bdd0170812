"""Augmentations by name."""

from collections.abc import Callable
from typing import Any

from kgan.augment.ada import ADA
from kgan.augment.base import Augmentation
from kgan.augment.diffaugment import DiffAugment
from kgan.augment.fading_blur import FadingBlur
from kgan.errors import InputError
from kgan.settings import by_name, listed

AUGMENTATIONS: dict[str, Callable[..., Augmentation]] = {
    "ada": ADA,
    "diffaugment": DiffAugment,
    "fading_blur": FadingBlur,
}


def get(augment: Any) -> list[Augmentation]:
    """Augmentations from one, from a list, or from names between commas: `"ada(target=0.5)"`."""
    if wrong := [item for item in listed(augment) if not isinstance(item, str | Augmentation)]:
        raise InputError(f"augment takes names or instances of kgan.augment.Augmentation, got {wrong[0]!r}")
    return [by_name(item, AUGMENTATIONS, "augmentation") if isinstance(item, str) else item for item in listed(augment)]
