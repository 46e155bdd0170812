from collections.abc import Callable
from typing import Any

from keras import ops, tree

from kgan import backend
from kgan.backend import Tensor


class Critic:
    """A discriminator for the length of one update. It scores each batch once, however many terms ask for it.

    `network` maps a batch to logits, or to a dictionary that has them under "logits".
    """

    def __init__(self, network: Callable[[Tensor], Any]) -> None:
        self._network = network
        self._seen: dict[int, tuple[Tensor, dict[str, Tensor]]] = {}  # holding the batch keeps its id in use

    def __call__(self, x: Tensor) -> Tensor:
        return self.outputs(x)["logits"]

    def outputs(self, x: Tensor) -> dict[str, Tensor]:
        """Everything that the network returns, in float32."""
        if id(x) not in self._seen:
            self._seen[id(x)] = (x, self._run(x))
        return self._seen[id(x)][1]

    def squared_slope(self, x: Tensor) -> Tensor:
        """For each example, the squared norm of the summed logits' gradient with respect to it."""
        outputs, pullback = backend.differentiate(self._run, ops.cast(x, "float32"))
        self._seen.setdefault(id(x), (x, outputs))
        gradient, _ = pullback({name: ops.full_like(y, float(name == "logits")) for name, y in outputs.items()})
        return ops.sum(ops.square(gradient), axis=tuple(range(1, ops.ndim(gradient))))

    def _run(self, x: Tensor) -> dict[str, Tensor]:
        outputs = self._network(x)
        named = dict(outputs) if isinstance(outputs, dict) else {"logits": outputs}
        return tree.map_structure(lambda y: ops.cast(y, "float32"), named)
