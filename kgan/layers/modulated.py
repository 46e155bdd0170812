from typing import Any

from keras import ops

from kgan import backend
from kgan.backend import Tensor
from kgan.errors import InputError
from kgan.layers.base import Shape, register
from kgan.layers.equalized import Equalized, EqualizedDense
from kgan.layers.noise import NoiseInjection
from kgan.ops import modulated_convolve


@register
class ModulatedConv2D(Equalized):
    """A convolution whose input channels a style scales (Karras et al., 2020). Call it on `(x, w)`.

    Args:
        filters: Output channels.
        kernel_size: An odd size.
        demodulate: Whether each example's filters are then scaled to unit norm.
        upsample: Whether to double the size, through the filter [1, 3, 3, 1].
        padding: "same", or "full" to grow by `kernel_size` - 1.
        noise: Whether to add a `NoiseInjection` before the bias.
        activation: None or "leaky_relu".
        output_gain: Multiplies the activation.
        clamp: Bounds the output, so that float16 can't overflow.
        magnitude_half_life: If set, the input is divided by its running root mean square, which training updates
            with this half-life in images (Karras et al., 2021).
    """

    use_bias = True
    gain = 1.0

    def __init__(
        self,
        filters: int,
        kernel_size: int = 3,
        demodulate: bool = True,
        upsample: bool = False,
        padding: str = "same",
        noise: bool = False,
        activation: str | None = None,
        output_gain: float = 1.0,
        clamp: float | None = None,
        magnitude_half_life: float | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs | {"autocast": False})  # styles stay in float32
        if kernel_size % 2 == 0 or padding not in (("same",) if upsample else ("same", "full")):
            raise InputError(f"expected an odd kernel_size and a padding that suits, got {kernel_size}, {padding!r}")
        self.filters = filters
        self.kernel_size = kernel_size
        self.demodulate = demodulate
        self.upsample = upsample
        self.padding = padding
        self.noise = noise
        self.activation = activation
        self.output_gain = output_gain
        self.clamp = clamp
        self.magnitude_half_life = magnitude_half_life

    def build(self, x_shape: Shape, w_shape: Shape) -> None:
        self.add_kernel_and_bias((self.kernel_size, self.kernel_size, x_shape[-1], self.filters))
        self.affine = EqualizedDense(x_shape[-1], initial_bias=1.0, dtype="float32", name="affine")
        self.affine.build(w_shape)
        if self.noise:
            self.injection = NoiseInjection(dtype="float32", name="noise")
            self.injection.build(self.compute_output_shape(x_shape, w_shape))
        if self.magnitude_half_life:
            self.mean_square = self.add_weight((), "ones", trainable=False, autocast=False, name="mean_square")

    def call(self, x: Tensor, w: Tensor, training: bool = False) -> Tensor:
        x = ops.cast(x, self.compute_dtype)
        resample = "up" if self.upsample else None
        y, factor = modulated_convolve(
            x, self.scaled_kernel(), self.affine(w), self.demodulate, resample=resample, padding=self.padding
        )
        if self.magnitude_half_life:
            factor = ops.rsqrt(self._running_mean_square(x, training)) * (1.0 if factor is None else factor)
        noise = [self.injection.draw(ops.shape(x)[0], training)] if self.noise else []
        return self.finish(y, *noise, scale=factor)

    def _running_mean_square(self, x: Tensor, training: bool) -> Tensor:
        if training:
            images = ops.cast(ops.shape(x)[0] * backend.replica_count(), "float32")
            kept = ops.power(0.5, images / self.magnitude_half_life)
            present = ops.mean(ops.square(ops.cast(ops.stop_gradient(x), "float32")))
            self.mean_square.assign(kept * self.mean_square + (1 - kept) * present)
        return self.mean_square.value

    def compute_output_shape(self, x_shape: Shape, w_shape: Shape) -> Shape:
        extra = self.kernel_size - 1 if self.padding == "full" else 0
        return (x_shape[0], *(side * (1 + self.upsample) + extra for side in x_shape[1:3]), self.filters)
