import numpy as np
import pytest
import scipy.linalg

import kgan
from kgan.metrics import fid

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


def test_the_classifier_score_ranks_real_images_above_damaged_ones():
    data = kgan.data.load(kgan.data.DEMO)
    score = kgan.metrics.ClassifierFID(data, count=3000)
    clean = score(data[:3000])
    assert clean.classifier_accuracy > 0.8
    noisy = np.clip(data[:3000] + RNG.normal(0, 0.5, (3000, 28, 28, 1)), -1, 1)
    assert score(noisy).fid > 10 * clean.fid
    assert score(data[data.labels < 5]).fid > 10 * clean.fid
    with pytest.raises(kgan.InputError, match=r"\[-1, 1\]"):
        score(data.pixels[:200])
