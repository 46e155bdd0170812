"""Inception v3 (Szegedy et al., 2016), as the 2015 TensorFlow graph has it and as torchvision does."""

import numpy as np
from keras import ops

from kgan.backend import Tensor
from kgan.errors import InputError
from kgan.metrics.extractors.frozen import Frozen
from kgan.metrics.extractors.weights import Tensors

EPSILON = 1e-3


class Inception(Frozen):
    """From RGB levels of 0 to 255 to 2,048 pooled features and the logits. Batch norm is folded into the kernels.

    Args:
        tensors: The weights, under torchvision's names.
        canonical: Whether this is the 2015 graph, which defines FID. It has 1,008 classes, leaves padding out of its
            averages, takes maxima in its last block, and gives the Inception Score its logits without their bias.
    """

    def __init__(self, tensors: Tensors, canonical: bool) -> None:
        arrays = {"fc.kernel": tensors.kernel("fc.weight"), "fc.bias": tensors["fc.bias"] * (not canonical)}
        if arrays["fc.kernel"].shape != (2048, classes := 1008 if canonical else 1000):
            raise InputError(
                f"{tensors.path} is not the weights of {tensors.network}, which has {classes} classes: "
                "inception takes those of 2015, and inception_tv torchvision's"
            )
        for name in (name.removesuffix(".conv.weight") for name in tensors.arrays if name.endswith(".conv.weight")):
            if not name.startswith("AuxLogits"):
                scale = tensors[f"{name}.bn.weight"] / np.sqrt(tensors[f"{name}.bn.running_var"] + EPSILON)
                arrays[f"{name}.kernel"] = tensors.kernel(f"{name}.conv.weight") * scale
                arrays[f"{name}.bias"] = tensors[f"{name}.bn.bias"] - tensors[f"{name}.bn.running_mean"] * scale
        super().__init__(arrays)
        self.canonical = canonical

    def call(self, levels: Tensor) -> dict[str, Tensor]:
        x = levels / (128 if self.canonical else 127.5) - 1
        x = self.convolve(x, "Conv2d_1a_3x3", 2, "valid")
        x = self.convolve(x, "Conv2d_2a_3x3", padding="valid")
        x = ops.max_pool(self.convolve(x, "Conv2d_2b_3x3"), 3, 2)
        x = self.convolve(x, "Conv2d_3b_1x1")
        x = ops.max_pool(self.convolve(x, "Conv2d_4a_3x3", padding="valid"), 3, 2)
        for block in ("Mixed_5b", "Mixed_5c", "Mixed_5d"):
            x = self._mixed(x, block, {"5x5": 2, "3x3dbl": 3})
        x = self._reduced(x, "Mixed_6a", {"3x3": [""], "3x3dbl": ["_1", "_2", "_3"]})
        for block in ("Mixed_6b", "Mixed_6c", "Mixed_6d", "Mixed_6e"):
            x = self._mixed(x, block, {"7x7": 3, "7x7dbl": 5})
        x = self._reduced(x, "Mixed_7a", {"3x3": ["_1", "_2"], "7x7x3": ["_1", "_2", "_3", "_4"]})
        x = self._mixed(x, "Mixed_7b", {"3x3": 1, "3x3dbl": 2}, forked=True)
        x = self._mixed(x, "Mixed_7c", {"3x3": 1, "3x3dbl": 2}, forked=True, maximum=self.canonical)
        features = ops.mean(x, axis=(1, 2))
        return {"features": features, "logits": self.dense(features, "fc")}

    def _mixed(
        self, x: Tensor, block: str, depths: dict[str, int], forked: bool = False, maximum: bool = False
    ) -> Tensor:
        """Side by side: a 1x1 convolution, chains of these depths, which may end in a fork, and a pooled branch."""
        outputs = [self.convolve(x, f"{block}.branch1x1")]
        for branch, depth in depths.items():
            y, name = x, f"{block}.branch{branch}"
            for index in range(1, depth + 1):
                y = self.convolve(y, f"{name}_{index}")
            outputs += [self.convolve(y, f"{name}_{depth + 1}{side}") for side in "ab"] if forked else [y]
        name = f"{block}.branch_pool"
        outputs.append(self.convolve(ops.max_pool(x, 3, 1, "same"), name) if maximum else self._averaged(x, name))
        return ops.concatenate(outputs, axis=-1)

    def _averaged(self, x: Tensor, name: str) -> Tensor:
        """A 3x3 average and a 1x1 convolution commute, and this way round there are far fewer maps to average."""
        x = ops.conv(x, self.constants[f"{name}.kernel"])
        if self.canonical:
            x = ops.average_pool(x, 3, 1, "same")
        else:
            x = ops.average_pool(ops.pad(x, ((0, 0), (1, 1), (1, 1), (0, 0))), 3, 1)
        return ops.relu(ops.add(x, self.constants[f"{name}.bias"]))

    def _reduced(self, x: Tensor, block: str, chains: dict[str, list[str]]) -> Tensor:
        """Side by side, at half the size: chains that end in a stride, and a maximum."""
        outputs = []
        for branch, (*steps, last) in chains.items():
            y = x
            for step in steps:
                y = self.convolve(y, f"{block}.branch{branch}{step}")
            outputs.append(self.convolve(y, f"{block}.branch{branch}{last}", 2, "valid"))
        return ops.concatenate([*outputs, ops.max_pool(x, 3, 2)], axis=-1)
