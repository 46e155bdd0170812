"""Augmentation of the discriminator's input. All of it has second derivatives, so penalties pass through it."""

from kgan.augment.ada import ADA
from kgan.augment.base import Augmentation
from kgan.augment.diffaugment import DiffAugment
from kgan.augment.fading_blur import FadingBlur
from kgan.augment.names import AUGMENTATIONS, get

__all__ = ["ADA", "AUGMENTATIONS", "Augmentation", "DiffAugment", "FadingBlur", "get"]
