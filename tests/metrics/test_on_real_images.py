"""The scores move as they should."""

import numpy as np
import pytest

import kgan


@pytest.mark.parametrize("name", ["fashion", pytest.param("cifar10", marks=pytest.mark.full)])
def test_damage_shows_in_the_right_score(name, request):
    whole = kgan.data.load(
        kgan.data.DEMO if name == "fashion" else request.getfixturevalue("real_data") / "cifar10.zip/test"
    )
    train, fresh, held_out = np.split(np.random.default_rng(0).permutation(len(whole))[:6000], [2000, 5000])
    data = kgan.data.load((whole.pixels[train], whole.labels[train]))
    classifier = kgan.metrics.Classifier(whole, steps=200 if name == "fashion" else 600)
    metrics = "fid,kid,is,precision_recall,density_coverage,prd"
    score = kgan.metrics.Scorer(data, classifier, metrics, held_out=whole.pixels[held_out], verbose=False)
    images = whole[fresh[:800]]
    clean, dropped = score(images), score(whole[fresh[whole.labels[fresh] < 3][:800]])
    noisy = score(np.clip(images + np.random.default_rng(0).normal(0, 0.8, images.shape), -1, 1))
    copied = score(np.clip(data[:800] + np.random.default_rng(0).normal(0, 0.02, images.shape), -1, 1))
    print(
        *(
            f"{kind}\n{found}"
            for kind, found in {"clean": clean, "dropped": dropped, "noisy": noisy, "copied": copied}.items()
        ),
        sep="\n",
    )
    assert dropped.recall < clean.recall - 0.05 and dropped.precision > clean.precision - 0.05
    assert dropped.coverage < clean.coverage - 0.1 and dropped.prd_recall < clean.prd_recall - 0.03
    assert dropped.inception_score < clean.inception_score
    assert noisy.precision < clean.precision - 0.1 and noisy.density < clean.density - 0.1
    assert min(dropped.fid, noisy.fid) > 3 * clean.fid and copied.fid < clean.fid
    assert [found.memorised for found in (clean, dropped, noisy, copied)] == [False, False, False, True]
    few = kgan.metrics.Scorer(data, classifier, verbose=False)
    with pytest.warns(UserWarning, match="50 samples are few"):
        assert clean.fid < few(images[:50]).fid < np.inf
    with pytest.raises(kgan.InputError, match="at least 2"):
        few(images[:1])
