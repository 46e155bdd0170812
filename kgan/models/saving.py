"""Saving and loading that lose nothing."""

import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any, Self

import keras

from kgan import backend, files
from kgan.errors import InputError

FORMAT_VERSION = 1  # of saved models and run folders. It rises when earlier releases could no longer read them.


def require_known_format(version: Any, what: str) -> None:
    if not isinstance(version, int) or version > FORMAT_VERSION:
        raise InputError(f"{what} has format {version}, and this kgan reads up to {FORMAT_VERSION}: upgrade kgan")


class SafelySaved(backend.Trainer):
    """A model that replaces files atomically, and is built and compiled again from its configuration.

    Keras writes in place, so an interrupt would destroy the previous file. Of several workers, only the chief writes.
    """

    def save(self, filepath: Any, overwrite: bool = True, **kwargs: Any) -> None:
        if self.devices.is_chief:
            _write_atomically(super().save, filepath, overwrite, kwargs)

    def save_weights(self, filepath: Any, overwrite: bool = True, **kwargs: Any) -> None:
        if self.devices.is_chief:
            _write_atomically(super().save_weights, filepath, overwrite, kwargs)

    def load_weights(self, filepath: Any, skip_mismatch: bool = False, **kwargs: Any) -> None:
        """`keras.Model.load_weights`, except that optimizer state which doesn't fit is an error, not a warning."""
        with warnings.catch_warnings():
            warnings.filterwarnings("error", "Skipping variable loading")
            super().load_weights(filepath, skip_mismatch=skip_mismatch, **kwargs)

    def get_config(self) -> dict[str, Any]:
        return {"format_version": FORMAT_VERSION, "name": self.name}

    @classmethod
    def from_config(cls, config: dict[str, Any], custom_objects: dict[str, Any] | None = None) -> Self:
        config = dict(config)
        require_known_format(config.pop("format_version", FORMAT_VERSION), "the model")
        return cls(**keras.saving.deserialize_keras_object(config, custom_objects))

    def compile_from_config(self, config: dict[str, Any]) -> None:
        self.compile(**keras.saving.deserialize_keras_object(config))

    def get_build_config(self) -> None:
        """Nothing: the constructor builds the model."""


def _write_atomically(write: Callable[..., None], path: Any, overwrite: bool, options: dict[str, Any]) -> None:
    one_local_file = "://" not in str(path) and str(path).endswith((".keras", ".h5")) and not any(options.values())
    if one_local_file and (overwrite or not Path(path).exists()):
        with files.atomic(path) as draft:
            write(draft, **options)
    else:
        write(path, overwrite, **options)
