"""A loss and a training step of your own. Both are saved with the model, and run on replicas, XLA and JAX.

kgan train recipes/custom_family.py --data photos/ --size 32 --out runs/custom
kgan generate runs/custom --recipe recipes/custom_family.py --out samples
"""

import keras
from keras import ops

import kgan
from kgan.backend import Tensor

BATCH_SIZE = 32


class SoftHinge(kgan.losses.Loss):
    """The hinge loss with its corner rounded off."""

    margin: float = 1.0

    def d_terms(self, real: Tensor, fake: Tensor) -> Tensor:
        return ops.mean(ops.softplus(self.margin - real)) + ops.mean(ops.softplus(self.margin + fake))

    def g_terms(self, fake: Tensor, real: Tensor) -> Tensor:
        return -fake


class VariedGAN(kgan.models.GAN):
    """The generator is also held to the real batch's spread of each pixel, which a collapsed one would miss."""

    def train_step(self, batch: tuple[Tensor, ...]) -> dict[str, Tensor]:
        real, labels = batch
        fake, update_generator = self.g_player.play(lambda: self.sample(real.shape[0], labels))

        def generator_terms(fake: Tensor) -> dict[str, Tensor]:
            real_spread, fake_spread = (ops.sqrt(ops.var(x, axis=0) + 1e-6) for x in (real, fake))
            return self.generator_terms(real, fake, labels) | {"spread": ops.mean(ops.abs(real_spread - fake_spread))}

        logs = self.d_player.minimize(lambda: self.discriminator_terms(real, fake, labels))
        return logs | update_generator(generator_terms)


def build(image_shape: tuple[int, ...], num_classes: int = 0, *, margin: float = 1.0) -> kgan.models.GAN:
    generator = kgan.networks.dcgan_generator(image_shape, num_classes, width=32)
    discriminator = kgan.networks.dcgan_discriminator(image_shape, num_classes, width=16, hidden=128)
    gan = VariedGAN(generator, discriminator, num_classes=num_classes)
    gan.compile(keras.optimizers.Adam(1e-3, 0.0, 0.99), keras.optimizers.Adam(1e-3, 0.0, 0.99), loss=SoftHinge(margin))
    return gan
