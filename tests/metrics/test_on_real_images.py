"""The scores move as they should. With `-s`, these print them."""

import numpy as np
import pytest

import kgan

METRICS = "fid,precision_recall,density_coverage,memorisation"


def check_damage(whole, features, real_count, count, noise):
    train, fresh = np.split(np.random.default_rng(0).permutation(len(whole)), [real_count])
    score = kgan.metrics.Scorer(whole.pixels[train], features, METRICS, verbose=False)
    images, rng = whole[fresh[:count]], np.random.default_rng(0)
    found = {
        "other real images": score(images),
        "three classes": score(whole[fresh[whole.labels[fresh] < 3][:count]]),
        "noise": score(np.clip(images + rng.normal(0, noise, images.shape), -1, 1)),
        "copies": score(np.clip(whole[train[:count]] + rng.normal(0, 0.01, images.shape), -1, 1)),
    }
    for kind, scores in found.items():
        print(kind, {key: round(value, 3) for key, value in scores.values.items()})
    clean, dropped, noisy, copied = found.values()
    assert dropped.recall < clean.recall - 0.05 and dropped.precision > clean.precision - 0.05
    assert dropped.coverage < clean.coverage - 0.1
    assert min(dropped.fid, noisy.fid) > clean.fid > copied.fid
    assert [scores.memorised for scores in found.values()] == [False, False, False, True]
    with pytest.warns(UserWarning, match="50 samples are few"):
        assert clean.fid < score(images[:50]).fid < np.inf
    with pytest.raises(kgan.InputError, match="at least"):
        score(images[:1])
    return clean, noisy


def test_on_clothes():
    whole = kgan.data.load(kgan.data.DEMO)
    classifier = kgan.metrics.Classifier(whole, steps=200)
    assert classifier.accuracy > 0.75
    clean, noisy = check_damage(whole, classifier, 2000, 800, noise=0.8)
    assert noisy.precision < clean.precision - 0.1 and noisy.density < clean.density - 0.1


@pytest.mark.full
def test_on_cifar10(real_data):
    whole = kgan.data.load(real_data / "cifar10.zip/test")
    check_damage(whole, kgan.metrics.Classifier(whole), 2000, 800, noise=0.8)


@pytest.mark.full
def test_noise_lowers_precision_on_cifar10_in_inceptions_features(real_data):
    """The small classifier can't show it: it maps noisy photos into the thick of the real ones."""
    whole, inception = kgan.data.load(real_data / "cifar10.zip/test"), kgan.metrics.extractor("inception_tv")
    order = np.random.default_rng(0).permutation(len(whole))
    real, images = inception(whole[order[:250]])["features"], whole[order[2000:2060]]
    noise = np.random.default_rng(0).normal(size=images.shape).astype("float32")
    clean, faint, strong = (
        kgan.metrics.precision_recall(
            real=real, fake=inception(np.clip(images + x * noise, -1, 1))["features"]
        ).precision
        for x in (0, 0.3, 0.8)
    )
    print(clean, faint, strong)
    assert clean > faint + 0.2 and faint > strong + 0.2
