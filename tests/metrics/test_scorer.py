import dataclasses
import json

import keras
import numpy as np
import pytest

import kgan
from benchmarks.oracles import write_inception_stand_in
from kgan import metrics
from kgan.metrics import Scorer, Scores
from kgan.metrics.extractors.extractor import as_bytes
from tests.helpers import SHAPE, images, sequential_gan

REAL = images(120)


def network(seed=0, shape=SHAPE):
    inputs = keras.Input(shape)
    maps = keras.layers.Conv2D(6, 7, kernel_initializer=keras.initializers.GlorotUniform(seed))(inputs)
    return keras.Model(inputs, {"features": maps, "logits": keras.layers.Flatten()(maps)})


def test_every_score_from_one_pass(monkeypatch):
    gan, made = sequential_gan(), []
    generate = gan.generate
    monkeypatch.setattr(gan, "generate", lambda count, **options: made.append(count) or generate(count, **options))
    scorer = Scorer(REAL, network(), "all", count=100, real_count=500, seed=7, verbose=False)
    scores = scorer(gan)
    assert 100 <= sum(made) <= 110  # and one for the shape, and eight for the picture
    sides = {"real": scorer.extractor.features(REAL), "fake": scorer.extractor.features(generate(100, seed=7))}
    assert scores.fid == pytest.approx(metrics.fid(**sides), rel=1e-4)
    assert (scores.precision, scores.recall) == metrics.precision_recall(**sides)
    assert (scores.density, scores.coverage) == metrics.density_coverage(**sides)
    printed = json.loads(json.dumps(scores.to_dict()))
    assert {"kid", "inception_score", "prd_recall", "prd_curve", "copied"} < set(printed)
    protocol = printed["protocol"]
    assert [protocol[key] for key in ("features", "resize", "real_count", "fake_count")] == [
        "custom",
        "standard",
        120,
        100,
    ]
    assert "custom FID" in str(scores)


def test_bytes_floats_files_and_precision_agree(tmp_path):
    fake = as_bytes(images(40, seed=1) / 2)
    for index, image in enumerate(fake):
        kgan.data.save_image(image / 127.5 - 1, tmp_path / "fake" / f"{index}.png")
    scorer = Scorer(REAL, network(), "fid", verbose=False)
    expected = scorer(fake).fid
    assert [scorer(form).fid for form in (fake / 127.5 - 1, tmp_path / "fake")] == pytest.approx([expected] * 2, 1e-5)
    keras.config.set_dtype_policy("mixed_bfloat16")
    assert Scorer(REAL, network(), "fid", verbose=False, cache=False)(fake).fid == pytest.approx(expected, rel=1e-5)
    for wrong, message in [(fake.astype("float32"), r"\[-1, 1\]"), (fake * np.nan, "NaN"), (fake[:1], "at least 2")]:
        with pytest.raises(kgan.InputError, match=message):
            scorer(wrong)


def test_real_features_are_cached_by_content(tmp_path, capsys):
    fake, real = images(20, seed=1), images(600)

    def extracted(data, seed=0, **options):
        score = Scorer(data, network(seed, (10, 10, 3)), "fid", **options)(fake).fid
        return "features of real images" in capsys.readouterr().err, score

    _, score = extracted(real)
    assert extracted(real.copy()) == (False, score)
    next((tmp_path / "cache/features").iterdir()).write_bytes(b"\x93NUMPY")
    assert extracted(real) == (True, score)
    changed = real.copy()
    changed[1, 0, 0] *= -1
    assert extracted(changed)[0] and extracted(real, seed=1)[0] and extracted(real, resize="clean")[0]


def test_only_the_canonical_protocol_is_plain_fid():
    canonical = {"features": "inception", "published_weights": True, "resize": "standard"}
    canonical |= {"fake_count": 50_000, "real_count": 3000, "data_count": 3000}
    names = {
        "FID": {},
        "clean FID": {"resize": "clean"},
        "dinov2 FID": {"features": "dinov2"},
        "other-weights FID": {"published_weights": False},
        "FID@3000": {"fake_count": 3000},
        "FID@50000/3000": {"data_count": 9000},
    }
    assert [Scores({}, canonical | change).name_of("FID") for change in names.values()] == list(names)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"metrics": "fid,fit"}, "unknown metric 'fit'"),
        ({"features": "inceptoin"}, "unknown features"),
        ({"features": "classifier"}, "no labels"),
        ({"count": 1}, "at least 2"),
        ({"count": 0}, "positive"),
        ({"count": 10, "metrics": "prd"}, "prd needs at least 20"),
        ({"resize": "nearest"}, "standard or clean"),
        ({"held_out": images(9, (4, 4, 1))}, "one size"),
    ],
)
def test_mistakes_are_named_at_once(options, message):
    with pytest.raises(kgan.InputError, match=message):
        Scorer(REAL, **options)


def test_classes_are_asked_for_by_name_and_as_often_as_in_the_data():
    gan = kgan.presets.fast.build(SHAPE, 2, width=2, d_width=2)
    gan.class_names = ("dog", "cat")
    data = kgan.data.load((REAL, np.array(["cat"] * 90 + ["dog"] * 30)))
    assert list(np.bincount(Scorer(data, network(), count=120).check(gan).labels)) == [30, 90]
    with pytest.raises(kgan.InputError, match="2 classes, but the data has 3"):
        Scorer(dataclasses.replace(data, class_names=("a", "b", "c")), network())(gan)


@pytest.mark.parametrize(
    "cls", ["FID", "KID", "InceptionScore", "PrecisionRecall", "DensityCoverage", "PRD", "Memorisation"]
)
def test_keras_metrics_gather_batches(cls):
    model, fake = network(), images(120, seed=1) * 0.8
    metric = getattr(metrics, cls)(model)
    metric.update_state(fake, REAL)
    metric.reset_state()
    for rows in np.split(np.arange(120), 2):
        metric.update_state(REAL[rows], keras.ops.array(fake[rows]))
    result = metric.result()
    expected = Scorer(REAL, metric.extractor, {"copied": "memorisation"}.get(metric.name, metric.name), verbose=False)(
        fake
    )
    for key, value in (result if isinstance(result, dict) else {metric.name: result}).items():
        assert float(value) == pytest.approx(expected[key], rel=1e-4)
    again = keras.saving.deserialize_keras_object(keras.saving.serialize_keras_object(getattr(metrics, cls)(None)))
    assert (type(again), again.extractor) == (type(metric), None)


class Squared(keras.Model):
    def call(self, pair):
        return keras.ops.sum(keras.ops.square(pair[0] - pair[1]), axis=(1, 2, 3))


def test_path_length_of_a_linear_generator():
    """Along a great circle the speed is the length times the angle, and along a line it is the gap."""
    generator = keras.Sequential([keras.Input((64,)), keras.layers.Rescaling(0.1), keras.layers.Reshape(SHAPE)])
    gan = kgan.models.GAN(generator, sequential_gan().discriminator)
    first, second = gan.latents(200, seed=0).reshape(100, 2, 64).swapaxes(0, 1)
    lengths = np.linalg.norm([first, second], axis=2)
    angles = np.arccos((first * second).sum(axis=1) / lengths.prod(axis=0))
    for ends in (True, False):
        found = metrics.path_length(gan, Squared(), count=100, ends=ends)
        assert found == pytest.approx(np.mean((0.1 * lengths[0] * angles) ** 2), rel=1e-3)
    with pytest.raises(kgan.InputError, match="style-based"):
        metrics.path_length(gan, Squared(), space="w")
    gan.styles, gan.synthesize = lambda z, labels: 2 * z[:, None], lambda w: w.reshape(-1, *SHAPE)
    expected = 4 * np.square(first - second).sum(axis=1).mean()
    assert metrics.path_length(gan, Squared(), count=100) == pytest.approx(expected, rel=1e-3)


@pytest.mark.full
def test_the_scores_of_a_style_model():
    pytest.importorskip("huggingface_hub")
    shape = (32, 32, 3)
    gan = kgan.presets.stylegan3_t.build(shape, 2, width=4, latent_dim=8, mapping_depth=1, d_mapping_depth=1, depth=3)
    scorer = Scorer(images(8, shape), network(shape=shape), "ppl,eq_t", count=4)
    scores = scorer(gan)
    assert scores.eq_t == kgan.metrics.equivariance(gan, count=4).eq_t
    assert scores.path_length > 0 and "VGG path length in w" in str(scores)
    with pytest.raises(kgan.InputError, match="StyleGAN3"):
        scorer(kgan.presets.fast.build(shape, width=2, d_width=2))


@pytest.mark.full
def test_precision_beside_inception_is_in_vggs_features(tmp_path):
    pytest.importorskip("torch")
    pytest.importorskip("huggingface_hub")
    weights = write_inception_stand_in(tmp_path / "inception.pth")
    scores = Scorer(REAL[:4], metrics="precision_recall,kid", weights=weights)(REAL[:4])
    assert scores.rows()[0][0] == "other-weights KID@4"
    assert scores.rows()[1:] == [("vgg16 precision", "1.000"), ("vgg16 recall", "1.000")]


def test_a_generator_that_overshoots_is_scored_as_its_files_would_be():
    gan = kgan.presets.stylegan2.build((8, 8, 3), width=4, latent_dim=4, mapping_depth=1)
    images, flatten = gan.generate(8, seed=0), keras.Sequential([keras.Input((8, 8, 3)), keras.layers.Flatten()])
    assert np.abs(images).max() > 1
    scorer = kgan.metrics.Scorer(np.zeros((8, 8, 8, 3), "uint8"), flatten, "kid", count=8, cache=False, verbose=False)
    assert scorer(gan).kid == pytest.approx(scorer(images.clip(-1, 1)).kid)
