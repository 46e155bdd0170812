"""VGG-16 (Simonyan and Zisserman, 2015), from torchvision's weights or timm's copy of them."""

import numpy as np
from keras import ops

from kgan.backend import Tensor
from kgan.metrics.extractors.frozen import IMAGENET_MEAN, IMAGENET_STD, Frozen
from kgan.metrics.extractors.weights import Tensors

STAGES = ((0, 2), (5, 7), (10, 12, 14), (17, 19, 21), (24, 26, 28))  # the convolutions' numbers in the file


class VGG16(Frozen):
    """From RGB levels of 0 to 255 to the 4,096 features after the second dense layer. Without `top`, only `stages`."""

    def __init__(self, tensors: Tensors, top: bool = True) -> None:
        arrays: dict[str, np.ndarray] = {}
        for number in (number for stage in STAGES for number in stage):
            arrays[f"{number}.kernel"] = tensors.kernel(f"features.{number}.weight")
            arrays[f"{number}.bias"] = tensors[f"features.{number}.bias"]
        names = (
            ("classifier.0", "classifier.3") if "classifier.0.bias" in tensors else ("pre_logits.fc1", "pre_logits.fc2")
        )
        for index, name in enumerate(names if top else ()):
            arrays[f"fc{index}.bias"] = bias = tensors[f"{name}.bias"]
            arrays[f"fc{index}.kernel"] = tensors[f"{name}.weight"].reshape(len(bias), -1).T
        super().__init__(arrays)

    def stages(self, levels: Tensor) -> list[Tensor]:
        """The last maps at each of the five sizes."""
        x, maps = (levels - IMAGENET_MEAN) / IMAGENET_STD, []
        for stage in STAGES:
            x = ops.max_pool(x, 2, 2) if stage[0] else x
            for number in stage:
                x = self.convolve(x, str(number))
            maps.append(x)
        return maps

    def call(self, levels: Tensor) -> dict[str, Tensor]:
        x = ops.transpose(ops.max_pool(self.stages(levels)[-1], 2, 2), (0, 3, 1, 2))
        x = ops.relu(self.dense(ops.reshape(x, (-1, self.constants["fc0.kernel"].shape[0])), "fc0"))
        return {"features": ops.relu(self.dense(x, "fc1"))}
