"""How well projection recovers a generator's own images, and whether directions from real examples do what they say.

python -m benchmarks.steering saved_models/fashion.keras --attributes

`--attributes` is for generators of Fashion-MNIST. Its judge is a small classifier trained on real images alone.
"""

import argparse
import time
from typing import Any

import kgan  # isort: skip

import numpy as np

from benchmarks import machine
from kgan import latent

SAMPLES = 1000
FRESH = 50_000  # no search starts from such a seed


def by_shade(data: kgan.data.ImageSet) -> tuple[np.ndarray, np.ndarray]:
    """The darkest third of each class, and the lightest, by the mean of the garment's own pixels."""
    images, labels = data[np.arange(len(data))], data.require_labels()
    shades = np.array([image[image > -0.9].mean() for image in images])
    low, high = np.array([np.quantile(shades[labels == k], [1 / 3, 2 / 3]) for k in range(data.num_classes)]).T
    return images[shades < low[labels]], images[shades > high[labels]]


def flipped_share(gan: Any, having: np.ndarray, lacking: np.ndarray, examples: int, within: Any = None) -> list[float]:
    """Of the samples judged to lack an attribute, the share judged to have it after one step along its direction.

    The second share is for steps as long in random directions. Classes are kept, so the latents alone must do it.
    `within` picks the samples that the attribute applies to.
    """
    real = np.concatenate([lacking[examples:], having[examples:]])
    judge = kgan.metrics.Classifier(kgan.data.load((real, np.arange(len(real)) >= len(lacking) - examples)), steps=200)
    direction = latent.direction_between(*(latent.project(gan, x[:examples]).codes for x in (having, lacking)))
    codes = latent.sample(gan, range(FRESH, FRESH + SAMPLES))
    images = latent.render(gan, codes).clip(-1, 1)
    codes = codes[(judge.classify(images) == 0) & (True if within is None else within(images))]
    random = np.random.default_rng(0).normal(size=codes.values.shape)
    random *= np.linalg.norm(direction.values) / np.linalg.norm(random, axis=-1, keepdims=True)
    moved = [latent.edit(gan, codes, direction, keep_class=True), latent.Codes(codes.values + random, codes.conditions)]
    print(f"  the judge is {judge.accuracy:.1%} right on real images, and finds {len(codes)} samples to edit")
    return [float(judge.classify(latent.render(gan, part).clip(-1, 1)).mean()) for part in moved]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run")
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--spaces", nargs="*", default=[None])
    parser.add_argument("--attributes", action="store_true")
    flags = parser.parse_args()
    gan = kgan.load(flags.run)
    print(machine.describe())
    for space in flags.spaces:
        start = time.process_time()
        found = latent.project(gan, gan.generate(flags.count, seed=FRESH).clip(-1, 1), space=space)
        print(
            f"{found.codes.space}: median {np.median(found.psnr):.1f} dB, least {found.psnr.min():.1f}, "
            f"{np.mean(found.psnr >= 30):.0%} from 30 dB, {(time.process_time() - start) / flags.count:.1f} CPU s each"
        )
    if flags.attributes:
        data = kgan.data.load(kgan.data.DEMO, gan.signature.shape[:2])
        dark, light = by_shade(data)
        attributes: dict[str, Any] = {"light to dark": (dark, light, 32)}
        if not gan.conditional:
            kind = kgan.metrics.Classifier(data).classify
            boots, sneakers = (data[np.flatnonzero(data.labels == label)] for label in (9, 7))
            attributes["sneaker to ankle boot"] = (boots, sneakers, 32, lambda images: kind(images) == 7)
        for name, arguments in attributes.items():
            print("{}: {:.1%}, against {:.1%} in random directions".format(name, *flipped_share(gan, *arguments)))


if __name__ == "__main__":
    main()
