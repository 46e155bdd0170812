"""Paths and directions, against closed forms on generators that are linear."""

import keras
import numpy as np
import pytest
from scipy.spatial import geometric_slerp

import kgan
from kgan import latent
from kgan.latent import Codes
from tests.helpers import assert_same, images, sequential_gan

AXES = np.linalg.qr(images(4, (4,))).Q


def linear_gan(**options):
    """It stretches the rows of `AXES` by 0.4, 0.2, 0.1 and 0.05."""
    generator = keras.Sequential([keras.Input((4,)), keras.layers.Dense(64), keras.layers.Reshape((8, 8, 1))])
    generator.layers[0].kernel.assign(AXES.T * [0.4, 0.2, 0.1, 0.05] @ np.linalg.qr(images(64, (4,))).Q.T)
    return kgan.models.GAN(generator, sequential_gan().discriminator, **options)


def test_slerp_is_scipys_on_the_sphere_and_a_line_where_there_is_no_plane():
    start, end = (x / np.linalg.norm(x) for x in images(2, (5,)).astype("float64"))
    fractions = np.linspace(0, 1, 7)
    assert_same(latent.slerp(3 * start, 3 * end, fractions[:, None]), 3 * geometric_slerp(start, end, fractions), 1e-9)
    for factor in (2, 0, -1):
        assert_same([latent.slerp(start, factor * start, 0.25)], [(0.75 + 0.25 * factor) * start], 1e-9)


def test_a_path_meets_each_code_and_a_loop_repeats_none():
    codes = Codes([[2, 0], [0, 2], [-2, 0]], np.eye(3))
    path = latent.interpolate(codes, 2)
    assert_same(path[::2].arrays, codes.arrays, 1e-6)
    assert_same(path[1].arrays, [[[2**0.5, 2**0.5]], [[0.5, 0.5, 0]]], 1e-6)
    loop = latent.interpolate(codes, 2, "linear", loop=True)
    assert loop.values.tolist() == [[2, 0], [1, 1], [0, 2], [-1, 1], [-2, 0], [0, 0]]


def test_arithmetic_broadcasts_over_rows_and_styles_and_survives_a_file(tmp_path):
    w, plus = Codes(images(1, (1, 4))), Codes(images(3, (5, 4)))
    (plus - np.float32(2) * w + w).save(tmp_path / "sum.codes")
    assert_same([Codes.load(tmp_path / "sum.codes").values], [plus.values - w.values], 1e-6)
    with pytest.raises(kgan.InputError, match="one space"):
        w + Codes(images(1, (4,)))
    (tmp_path / "sum.codes").write_text("text")
    with pytest.raises(kgan.InputError, match="not a file of codes"):
        Codes.load(tmp_path / "sum.codes")


def test_a_direction_from_labels_is_the_difference_of_means_or_the_slope():
    codes, scores = Codes(images(50, (4,))), images(50, (), seed=1)
    expected = latent.direction_between(codes[scores > 0.3], codes[scores <= 0.3])
    assert_same(latent.direction_from_labels(codes, scores > 0.3).arrays, expected.arrays, 1e-6)
    assert_same(latent.direction_from_labels(codes, scores).values, np.polyfit(scores, codes.values, 1)[:1], 1e-5)
    with pytest.raises(kgan.InputError, match="not all equal"):
        latent.direction_from_labels(codes, np.ones(50))


@pytest.mark.parametrize(("find", "prior", "deviation"), [(latent.sefa, "uniform", 3**-0.5), (latent.pca, "normal", 1)])
def test_unsupervised_directions_are_the_singular_vectors(find, prior, deviation):
    directions = find(linear_gan(prior=prior), 3)
    assert_same([np.abs(directions.values @ AXES.T)], [deviation * np.eye(3, 4)], 0.05)
    with pytest.raises(kgan.InputError, match="from 1 to 4"):
        find(linear_gan(), 5)


def test_projection_onto_a_linear_generator_finds_the_latents_and_keeps_to_the_prior():
    gan = linear_gan(prior="uniform")
    latents = np.array([[0.5, -0.9, 0.1, 0.7], [3.0, 0, 0, 0]])
    shares = []
    found = latent.project(gan, gan.generate(latents=latents), starts=2, progress=shares.append)
    assert_same(found.codes.values[:1], latents[:1], 0.01)
    assert found.codes.values[1, 0] == 1
    assert shares == sorted(shares) and shares[-1] == 1
