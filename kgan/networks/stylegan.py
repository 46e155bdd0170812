"""StyleGAN's generator (Karras et al., 2019)."""

from collections.abc import Sequence

import keras

from kgan.backend import Tensor
from kgan.layers.adain import AdaIN
from kgan.layers.biased_activation import BiasedLeakyReLU
from kgan.layers.equalized import EqualizedConv2D
from kgan.layers.growing import GrowingUp
from kgan.layers.learned_constant import LearnedConstant
from kgan.layers.noise import NoiseInjection
from kgan.layers.resampling import Blur
from kgan.networks.progan import HE, image_heads
from kgan.networks.sizes import doublings
from kgan.networks.style_parts import channels_at, style_generator, styles_input
from kgan.ops import BOX


def stylegan_generator(
    image_shape: Sequence[int],
    condition_size: int = 0,
    *,
    latent_dim: int = 512,
    w_dim: int = 512,
    mapping_depth: int = 8,
    width: int = 512,
    channel_base: int = 16384,
) -> keras.Model:
    """A growing stack that starts from a constant, with noise and AdaIN after each of a size's two layers."""
    count, *first = doublings(image_shape)

    def styled(x: Tensor, w: Tensor) -> Tensor:
        return AdaIN()(BiasedLeakyReLU()(NoiseInjection(per_channel=True)(x)), w)

    blocks: list[keras.Model] = []
    for level in range(count + 1):
        filters = channels_at(level, width, channel_base)
        inputs = styles = styles_input(2 * count + 2, w_dim)
        if level:
            inputs = [keras.Input(blocks[-1].output.shape[1:]), styles]
            x = Blur()(EqualizedConv2D(filters, use_bias=False, gain=HE, resample="up", taps=BOX)(inputs[0]))
        else:
            x = LearnedConstant((*first, filters), mean=1.0, stddev=0.0)(styles)
        x = EqualizedConv2D(filters, use_bias=False, gain=HE)(styled(x, styles[:, 2 * level]))
        blocks.append(keras.Model(inputs, styled(x, styles[:, 2 * level + 1]), name=f"b{4 * 2**level}"))
    styles = styles_input(2 * count + 2, w_dim)
    synthesis = keras.Model(styles, GrowingUp(blocks, image_heads(blocks, image_shape[-1]), name="stack")(styles))
    return style_generator(
        synthesis, latent_dim, condition_size, depth=mapping_depth, truncated_styles=8, weight_gain=HE
    )
