"""Steering a trained generator: moving between its images, editing them, and finding the codes of real ones."""

from kgan.latent.animation import save_animation
from kgan.latent.codes import Codes, concatenate
from kgan.latent.directions import direction_between, direction_from_labels, edit, pca, sefa
from kgan.latent.interpolation import interpolate, lerp, slerp
from kgan.latent.projection import Projection, project
from kgan.latent.spaces import SPACES, mix, render, sample, to_space, truncate

__all__ = [
    "SPACES",
    "Codes",
    "Projection",
    "concatenate",
    "direction_between",
    "direction_from_labels",
    "edit",
    "interpolate",
    "lerp",
    "mix",
    "pca",
    "project",
    "render",
    "sample",
    "save_animation",
    "sefa",
    "slerp",
    "to_space",
    "truncate",
]
