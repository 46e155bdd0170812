import json

import keras
import pytest

import kgan
from kgan.callbacks import Scoring
from kgan.metrics import Scorer
from tests.helpers import SHAPE, images, sequential_gan, sgd

REAL = images(64)


def scorer(count=40, metrics="fid"):
    features = keras.Sequential([keras.Input(SHAPE), keras.layers.AveragePooling2D(4), keras.layers.Flatten()])
    return Scorer(REAL, features, metrics, count=count)


def test_the_best_model_is_kept_across_resumes(tmp_path, capsys):
    gan = sequential_gan(norm=False, average=False)
    gan.compile(**sgd())

    def fit(callback, epochs):
        return gan.fit(REAL, batch_size=16, epochs=epochs, callbacks=[callback], verbose=0).history

    history = fit(Scoring(scorer(), tmp_path, every_kimg=0.1), 6)
    rows = [json.loads(line) for line in (tmp_path / "scores.jsonl").read_text().splitlines()]
    assert [row["images_seen"] for row in rows] == [128, 256, 320, 384]
    assert history["fid"] == [row["fid"] for row in rows[:3]]
    assert capsys.readouterr().err.count("features of real images") == 1
    best = min(row["fid"] for row in rows)
    assert json.loads((tmp_path / "best.json").read_text())["fid"] == best
    assert scorer()(kgan.load(tmp_path / "best.keras")).fid == pytest.approx(best)

    kept = (tmp_path / "best.keras").read_bytes()
    gan.generator.layers[0].bias.assign(gan.generator.layers[0].bias + 9)
    for count in (40, 30):  # under a new protocol, the kept model is scored again
        fit(callback := Scoring(scorer(count), tmp_path), 1)
        assert (tmp_path / "best.keras").read_bytes() == kept
        assert (callback.best == best) == (count == 40)
    assert json.loads((tmp_path / "best.json").read_text())["protocol"]["fake_count"] == 30

    (budget := kgan.callbacks.Budget()).interrupt()
    assert "fid" not in gan.fit(REAL, batch_size=16, callbacks=[budget, Scoring(scorer())], verbose=0).history


def test_mistakes_come_before_the_first_step():
    with pytest.raises(kgan.InputError, match="these metrics give kid"):
        Scoring(scorer(metrics="kid"), monitor="fid")
    gan = kgan.presets.fast.build((8, 8, 3), width=2, d_width=2)
    with pytest.raises(kgan.InputError, match="one size"):
        gan.fit(images(32, (8, 8, 3)), callbacks=[Scoring(scorer())], verbose=0)
    assert gan.steps.numpy() == 0
