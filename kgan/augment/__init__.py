"""Augmentation of the discriminator's input. All of it has second derivatives, so penalties pass through it."""

from kgan.augment.base import Augmentation
from kgan.augment.names import AUGMENTATIONS, get

__all__ = ["AUGMENTATIONS", "Augmentation", "get"]
