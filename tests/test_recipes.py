import numpy as np
import pytest

import kgan
from benchmarks import modes
from recipes import ring, text_to_image
from tests.helpers import ROOT, assert_same, images


@pytest.mark.parametrize(("name", "logged"), [("bare_layers", "d_loss"), ("custom_family", "spread")])
def test_a_recipe_trains_and_resumes(name, logged, tmp_path):
    recipe, data = kgan.runs.import_recipe(ROOT / "recipes" / f"{name}.py"), kgan.data.load(images(32))
    for kimg in (0.032, 0.064):
        gan = kgan.runs.train(recipe, data, tmp_path, kimg=kimg, verbose=False)
    assert gan.g_optimizer.iterations.numpy() == 2
    assert np.isfinite(gan.history.history[logged]).all()


def test_coverage_counts_modes_with_enough_good_samples():
    samples = np.concatenate([ring.RING[[0] * 50 + [1] * 40 + [2]], np.zeros((9, 2))])
    assert modes.coverage(samples, ring.RING) == (2, 0.91)


@pytest.mark.full
def test_unrolling_covers_the_ring():
    assert modes.coverage(ring.train(ring.build_family("unrolled minimax"), ring.RING), ring.RING)[0] == 8


def test_the_text_model_trains_on_embeddings_and_keeps_its_projection(tmp_path):
    embeddings = images(64, (40,))
    gan = text_to_image.build_for((8, 8, 3), embeddings)
    gan.fit(images(64, (8, 8, 3)), embeddings, verbose=0)
    gan.save(tmp_path / "model.keras")
    loaded = kgan.load(tmp_path / "model.keras")
    components = next(layer for layer in loaded.generator.layers if layer.weights and not layer.trainable)
    assert_same([np.cov(components(embeddings), rowvar=False, ddof=0)], [np.eye(16) / 16], 1e-4)
    assert_same(*([model.generate(labels=embeddings[:2], seed=0)] for model in (loaded, gan)))
