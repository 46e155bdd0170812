"""A GAN from bare layers: stock Keras ones and the kit's, mixed as you like.

kgan train recipes/bare_layers.py --data photos/ --size 32 --out runs/bare
"""

import keras

import kgan

BATCH_SIZE = 32


def build(image_shape: tuple[int, ...], num_classes: int = 0, *, width: int = 32) -> kgan.models.GAN:
    height, image_width, channels = image_shape
    if height % 4 or image_width % 4:
        raise kgan.InputError(f"this recipe doubles twice, so each side must be a multiple of 4, got {image_shape}")
    generator = keras.Sequential(
        [
            keras.Input((64,)),
            keras.layers.Dense(height * image_width // 16 * 2 * width, kernel_initializer="random_normal"),
            keras.layers.Reshape((height // 4, image_width // 4, 2 * width)),
            kgan.layers.BatchNorm(),
            keras.layers.ReLU(),
            kgan.layers.UpBlock(width),
            kgan.layers.UpBlock(channels, norm=None, activation="tanh"),
        ]
    )
    discriminator = keras.Sequential(
        [
            keras.Input(image_shape),
            kgan.layers.DownBlock(width // 2, norm=None),
            kgan.layers.DownBlock(width),
            kgan.layers.MinibatchStddev(),
            keras.layers.Flatten(),
            keras.layers.Dense(128, activation="leaky_relu"),
            keras.layers.Dense(1),  # a logit: no sigmoid
        ]
    )
    gan = kgan.models.GAN(generator, discriminator, num_classes=num_classes)
    gan.compile(keras.optimizers.Adam(1e-3, 0.0, 0.99), keras.optimizers.Adam(1e-3, 0.0, 0.99), loss="hinge")
    return gan
