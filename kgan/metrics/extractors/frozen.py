from collections.abc import Mapping

import keras
import numpy as np
from keras import ops

from kgan.backend import Tensor

IMAGENET_MEAN = np.array([0.485, 0.456, 0.406], "float32") * 255
IMAGENET_STD = np.array([0.229, 0.224, 0.225], "float32") * 255


class Frozen(keras.Model):
    """A pretrained network: named constants, and a `call` that is in float32 whatever Keras's policy."""

    def __init__(self, arrays: Mapping[str, np.ndarray]) -> None:
        super().__init__(dtype="float32")
        self.constants = {name: keras.Variable(array, trainable=False, name=name) for name, array in arrays.items()}
        self.built = True

    def convolve(self, x: Tensor, name: str, strides: int = 1, padding: str = "same") -> Tensor:
        """A convolution with its bias and a ReLU."""
        x = ops.conv(x, self.constants[f"{name}.kernel"], strides, padding)
        return ops.relu(ops.add(x, self.constants[f"{name}.bias"]))

    def dense(self, x: Tensor, name: str) -> Tensor:
        return ops.add(ops.matmul(x, self.constants[f"{name}.kernel"]), self.constants[f"{name}.bias"])
