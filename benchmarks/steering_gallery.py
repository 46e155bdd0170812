"""The pictures of docs/latent.md: `python -m benchmarks.steering_gallery docs/images [STYLE_RUN PHOTOS]`."""

import sys
from pathlib import Path
from typing import Any

import kgan  # isort: skip

import numpy as np

from benchmarks.steering import by_shade
from kgan import latent
from recipes import arithmetic


def save(rows: list[np.ndarray], path: Path) -> None:
    kgan.data.save_image(doubled(kgan.data.grid(np.concatenate(rows), len(rows[0]), gap=1)), path)


def doubled(images: np.ndarray) -> np.ndarray:
    return images.repeat(2, axis=-3).repeat(2, axis=-2)


def draw_fashion(out: Path) -> None:
    gan, data = kgan.load(arithmetic.BUNDLED), kgan.data.load(kgan.data.DEMO)
    stops = latent.sample(gan, [1, 2, 3, 4], [7, 9, 8, 4])
    save([latent.render(gan, latent.interpolate(stops[leg : leg + 2])) for leg in range(3)], out / "interpolation.png")
    loop = latent.interpolate(latent.sample(gan, range(10)), 8, loop=True)
    latent.save_animation(doubled(latent.render(gan, loop)), out / "interpolation.gif", fps=12.5)
    save(np.split(arithmetic.sums(gan), 4), out / "arithmetic.png")

    darker = latent.direction_between(*(latent.project(gan, side[:16]).codes for side in by_shade(data)))
    some, amounts = latent.sample(gan, [0, 3, 4, 8, 9]), np.linspace(-1, 1, 7)
    edited = latent.edit(gan, some, darker, amounts, keep_class=True)
    save(np.split(latent.render(gan, edited), len(some)), out / "direction.png")
    axes = latent.concatenate([latent.sefa(gan, 2), latent.pca(gan, 2)])
    save(
        [latent.render(gan, latent.edit(gan, some[1], axes[i], 3 * amounts)) for i in range(4)],
        out / "unsupervised.png",
    )
    boots = latent.sample(gan, range(10), "ankle boot")
    save([latent.render(gan, latent.truncate(gan, boots, x)) for x in (1, 0.6, 0.3, 0)], out / "truncation.png")
    found = latent.project(gan, data[np.arange(10)])
    darkened = latent.render(gan, latent.edit(gan, found.codes, darker, keep_class=True))
    save([found.targets, found.images, darkened], out / "projection.png")


def draw_styles(gan: Any, photos: str, out: Path) -> None:
    codes, donors = (latent.sample(gan, seeds, truncation=0.8) for seeds in (range(3), range(3, 8)))
    left, top, body = (latent.render(gan, part) for part in (codes, donors, latent.mix(gan, codes, donors)))
    rows = [[image, *row] for image, row in zip(left, np.split(body, len(codes)), strict=True)]
    save(list(np.array([[np.ones_like(top[0]), *top], *rows])), out / "mixing.png")
    real = kgan.data.load(photos, gan.signature.shape[:2])[np.arange(6) * 500]
    found = [latent.project(gan, real, space=space) for space in ("w", "w+")]
    print("PSNR of real photos in W and W+:", *(f"{result.psnr.mean():.1f}" for result in found))


if __name__ == "__main__":
    draw_fashion(Path(sys.argv[1]))
    if len(sys.argv) > 2:
        draw_styles(kgan.load(sys.argv[2]), sys.argv[3], Path(sys.argv[1]))
