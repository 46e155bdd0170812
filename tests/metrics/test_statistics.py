import numpy as np
import pytest
import scipy.linalg
import scipy.spatial

import kgan
from kgan import metrics
from kgan.metrics import curves, distances, fid, kid, samples

RNG = np.random.default_rng(0)
REAL, FAKE = RNG.normal(size=(500, 6)) @ RNG.normal(size=(6, 6)), RNG.normal(1, size=(400, 6))


def test_fid_equals_the_formula_with_a_matrix_root():
    a, b = np.cov(REAL.T), np.cov(FAKE.T)
    expected = np.sum((REAL.mean(0) - FAKE.mean(0)) ** 2) + np.trace(a + b - 2 * scipy.linalg.sqrtm(a @ b).real)
    assert fid(real=REAL, fake=FAKE) == pytest.approx(expected, rel=1e-9)


def test_a_shift_costs_its_square():
    assert fid(real=REAL, fake=REAL + 2) == pytest.approx(6 * 2**2)


def test_few_samples():
    few = RNG.normal(size=(50, 2048))
    with pytest.warns(UserWarning, match="50 samples are few"):
        assert 0 <= fid(real=few, fake=few) < 1e-8
    with pytest.raises(kgan.InputError, match="at least 2"):
        fid(real=REAL, fake=FAKE[:1])


@pytest.fixture
def small_tiles(monkeypatch):
    monkeypatch.setattr(samples, "TILE", 67)


def test_fid_with_a_dead_feature_and_several_tiles(small_tiles):
    real, fake = (np.pad(side, ((0, 0), (0, 1))).astype("float32") for side in (REAL, FAKE))
    assert fid(real=real, fake=fake) == pytest.approx(fid(real=REAL, fake=FAKE), rel=1e-6)


@pytest.mark.parametrize("subsets", [2, 100], ids=["apart", "all pairs at once"])
def test_kid_is_the_mean_over_its_subsets(subsets, small_tiles):
    rng = np.random.default_rng(3)
    real, fake = ([side[rng.choice(len(side), 60, replace=False)] for _ in range(subsets)] for side in (REAL, FAKE))

    def mean(x, y):
        kernel = (x @ y.T / 6 + 1) ** 3
        return kernel[~np.eye(60, dtype=bool)].mean() if x is y else kernel.mean()

    values = [mean(x, x) + mean(y, y) - 2 * mean(x, y) for x, y in zip(real, fake, strict=True)]
    found = kid(real=REAL, fake=FAKE, subsets=subsets, subset_size=60, seed=3)
    assert found == pytest.approx((np.mean(values), np.std(values)), rel=1e-9)


def test_kid_shrinks_its_subsets():
    assert kid(real=REAL[:50], fake=FAKE[:50]) == pytest.approx(kid(real=REAL[:50], fake=FAKE[:50], subset_size=50))


def test_inception_score_counts_the_classes_even_if_they_are_sorted():
    logits = 2000 * np.repeat(np.eye(5), 1000, axis=0)
    assert metrics.inception_score(logits, splits=1).mean == pytest.approx(5)
    assert metrics.inception_score(logits).mean == pytest.approx(5, rel=0.01)
    assert metrics.inception_score(logits, seed=None).mean == pytest.approx(1)


@pytest.mark.parametrize("other", [None, FAKE], ids=["itself", "another"])
def test_nearest_neighbours_far_from_the_origin(other, small_tiles):
    table = scipy.spatial.distance.cdist(REAL, REAL if other is None else other, "sqeuclidean")
    if other is None:
        np.fill_diagonal(table, np.inf)
    moved = [None if side is None else (side + 300).astype("float32") for side in (REAL, other)]
    found, indices = distances.nearest(*moved, k=5)
    np.testing.assert_allclose(found, np.sort(table)[:, :5], rtol=2e-3)
    np.testing.assert_allclose(np.take_along_axis(table, indices, axis=1), found, rtol=2e-3)


def modes(count, which, seed):
    rng = np.random.default_rng(seed)
    return 30 * np.eye(4)[np.resize(which, count)] + rng.normal(size=(count, 4))


def test_which_side_is_real():
    real, fake = modes(400, [0, 1, 2, 3], 0), modes(300, [0, 1], 1)
    precision, recall = metrics.precision_recall(real=real, fake=fake)
    density, coverage = metrics.density_coverage(real=real, fake=fake)
    curve = metrics.prd(real=real, fake=fake, runs=3)
    assert min(precision, density, curve.f_score(1 / 8)) > 0.85
    assert [recall, coverage, curve.f_score(8)] == pytest.approx([0.5] * 3, abs=0.06)


def test_the_curve_of_two_distributions():
    curve = curves.curve_of_shares(np.array([0.5, 0.5, 0]), np.array([0.8, 0, 0.2]))
    assert (curve.precision.max(), curve.recall.max()) == pytest.approx((0.8, 0.5))


def test_a_collapsed_generator_has_finite_scores():
    same = np.repeat(REAL[:1], 100, axis=0)
    assert metrics.precision_recall(real=REAL[1:], fake=same).recall == 0
    assert metrics.prd(real=REAL, fake=same, runs=1).f_score(8) < 0.2
    assert np.isfinite(fid(real=REAL, fake=same))


@pytest.mark.parametrize("held_out", [True, False])
def test_memorisation_tells_copies_from_typical_samples(held_out):
    train, test, fresh = np.random.default_rng(1).normal(size=(3, 600, 24))
    train[:60] = train[0]

    def check(fake):
        return metrics.memorisation(train=train, fake=fake, held_out=test if held_out else None)

    assert not check(fresh).memorised
    assert not check(0.5 * fresh).memorised
    some = check(np.concatenate([train[:120] + 0.05 * fresh[:120], fresh[120:]]))
    assert (some.memorised, some.copied) == (True, pytest.approx(0.2, abs=0.03))
    assert list(some.nearest[60:120, 0]) == list(range(60, 120))


def test_diversity():
    real, fake = RNG.normal(size=(2, 64, 30))
    assert metrics.diversity(real=real, fake=fake) == pytest.approx(1, abs=0.1)
    assert metrics.diversity(real=real, fake=real / 4) == pytest.approx(0.25)
    assert metrics.diversity(real=real, fake=np.tile(fake[:8], (8, 1))) < 1e-3


@pytest.mark.parametrize("score", [fid, kid, metrics.precision_recall, metrics.density_coverage, metrics.prd])
def test_bad_features_are_refused(score):
    for fake, message in [(FAKE[:1], "at least"), (FAKE[:, :3], "equal width"), (FAKE * np.nan, "NaN")]:
        with pytest.raises(kgan.InputError, match=message):
            score(real=REAL, fake=fake)
