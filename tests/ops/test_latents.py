import numpy as np
import pytest
import scipy.stats

from kgan.ops import latents_from_seeds


def murmur_finaliser(x):
    for shift, factor in ((16, 0x85EBCA6B), (13, 0xC2B2AE35), (16, 1)):
        x = (x ^ x >> shift) * factor % 2**32
    return x


def test_latents_equal_the_documented_function_in_python_integers():
    seeds = [0, 1, 12345, 2**31 - 1]
    bits = [[murmur_finaliser(murmur_finaliser(s) ^ murmur_finaliser(i + 0x3C6EF372)) for i in range(8)] for s in seeds]
    share = ((np.array(bits) >> 9) + 0.5) / 2**23
    np.testing.assert_allclose(latents_from_seeds(np.array(seeds), 8, "uniform"), 2 * share - 1, atol=1e-7)
    np.testing.assert_allclose(latents_from_seeds(np.array(seeds), 8), scipy.stats.norm.ppf(share), atol=1e-5)


@pytest.mark.parametrize(("prior", "law"), [("normal", scipy.stats.norm()), ("uniform", scipy.stats.uniform(-1, 2))])
def test_neighbouring_seeds_give_independent_draws_from_the_prior(prior, law):
    latents = latents_from_seeds(np.arange(10_000), 16, prior).numpy()
    assert scipy.stats.kstest(latents.ravel(), law.cdf).pvalue > 0.01
    assert np.abs(np.corrcoef(np.hstack([latents[:-1], latents[1:]]).T) - np.eye(32)).max() < 0.05
