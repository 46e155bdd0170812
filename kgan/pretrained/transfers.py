"""Starting one model from another's weights."""

import collections
import dataclasses
import re
from collections.abc import Iterator
from typing import Any

import keras

from kgan.errors import InputError
from kgan.layers import FadeIn
from kgan.layers.growing import GrowingStack
from kgan.models.network_tools import children_of, own_weights


@dataclasses.dataclass(frozen=True)
class Transfer:
    """The names of the weights that were `copied`, and for each one left `fresh`, why."""

    copied: list[str]
    fresh: dict[str, str]

    def __str__(self) -> str:
        lines = [f"copied {len(self.copied)} weights, and left {len(self.fresh)} fresh{':' if self.fresh else ''}"]
        return "\n".join(lines + [f"  {name}: {reason}" for name, reason in self.fresh.items()])


def transfer(source: Any, target: Any, strict: bool = False) -> Transfer:
    """Copies into a new model's networks each weight of `source` that has the same place and shape.

    The generator's are the averaged ones. Optimizers and counters are not copied. With `strict`, a weight that
    doesn't fit is an error, and nothing changes.
    """
    with source.averaged():
        values = {name: weight.numpy() for name, weight in _weights_of(source).items()}
    weights = _weights_of(target)
    fresh = {
        name: f"{tuple(weight.shape)} here, {values[name].shape} there" if name in values else "new"
        for name, weight in weights.items()
        if name not in values or values[name].shape != tuple(weight.shape)
    }
    copied = [name for name in weights if name not in fresh]
    if not any(weights[name].trainable for name in copied) or (strict and fresh):
        name, reason = next(iter(fresh.items()))
        raise InputError(f"the weights don't fit: {_differences(source, target)}{name} is {reason}")
    for name in copied:
        weights[name].assign(values[name])
    target.reset_average()
    return Transfer(copied, fresh)


def named_weights(layer: keras.Layer, prefix: str = "") -> Iterator[tuple[str, keras.Variable]]:
    """Weights by their place. A layer that Keras named goes by its rank, since its number depends on the process."""
    if not isinstance(layer, GrowingStack | FadeIn):  # the stage of growth follows the new run's own schedule
        yield from ((prefix + weight.name, weight) for weight in own_weights(layer))
    ranks: collections.Counter[str] = collections.Counter()
    for child in children_of(layer):
        name = child.name
        if (stem := re.sub(r"_\d+$", "", name)).replace("_", "") in (type(child).__name__.lower(), "functional"):
            name = f"{stem}#{ranks[stem]}"
            ranks[stem] += 1
        yield from named_weights(child, f"{prefix}{name}/")


def _weights_of(model: Any) -> dict[str, keras.Variable]:
    return {
        name: weight
        for player in model.players
        for index, network in enumerate(player.networks)
        for name, weight in named_weights(network, f"{player.name.upper()}{index + 1 if index else ''}/")
    }


def _differences(source: Any, target: Any) -> str:
    def settings(model: Any) -> dict[str, Any]:
        if not hasattr(model, "signature"):
            return {"family": type(model).__name__}
        shape = model.signature.shape
        counts = {"channels": shape[-1], "num_classes": model.num_classes, "latent_dim": model.latent_dim}
        return {"family": type(model).__name__, "size": "x".join(map(str, shape[:-1]))} | counts

    old, new = settings(source), settings(target)
    return "".join(
        f"{name} was {old[name]} and is {new[name]}; " for name in old if new.get(name, old[name]) != old[name]
    )
