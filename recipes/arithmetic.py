"""Vector arithmetic on the bundled generator, with nothing to train: a dark coat - a light coat + a light bag = ?

python recipes/arithmetic.py arithmetic.png
"""

import sys
from pathlib import Path

import numpy as np

import kgan
from kgan import latent

BUNDLED = Path(__file__).parent.parent / "saved_models" / "fashion.keras"
SUMS = [("coat", "bag"), ("coat", "sneaker"), ("pullover", "dress"), ("bag", "trouser")]


def dark_and_light(gan: kgan.models.GAN, name: str) -> tuple[latent.Codes, latent.Codes]:
    """The mean codes of a class's darkest and lightest samples. As in the DCGAN paper, one sample alone is unstable."""
    codes = latent.sample(gan, range(200), name)
    order = np.argsort([image[image > -0.9].mean() for image in latent.render(gan, codes)])
    return codes[order[:8]].mean(), codes[order[-8:]].mean()


def sums(gan: kgan.models.GAN) -> np.ndarray:
    """Rows of four images: a, b, c, and a - b + c."""
    rows = []
    for first, second in SUMS:
        (a, b), (_, c) = dark_and_light(gan, first), dark_and_light(gan, second)
        rows += [a, b, c, a - b + c]
    return latent.render(gan, latent.concatenate(rows))


if __name__ == "__main__":
    picture = kgan.data.grid(sums(kgan.load(BUNDLED)), columns=4)
    kgan.data.save_image(picture, sys.argv[1] if len(sys.argv) > 1 else "arithmetic.png")
