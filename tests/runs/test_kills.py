"""SIGKILL at random moments. `KGAN_KILLS=20` makes twenty, spread over the three presets with the most state."""

import os
import random
import shutil
import signal
import time

import keras
import pytest

import kgan
from tests.helpers import assert_same, state_of
from tests.runs import jobs
from tests.runs.processes import CONTEXT, PATIENCE, started

KILLS = int(os.environ.get("KGAN_KILLS", "3"))
THOROUGH = KILLS >= 20


def kill_once(name, run, steps, chance):
    """Waits a step or more, and then a random part of the time to the next. Returns whether it was saving."""
    queue, settings = CONTEXT.Queue(), {"checkpoint_seconds": chance.choice([0, 0, 0.2])}
    with started(jobs.train_stateful_with, name, run, steps, queue, settings, log=run.parent / "log.txt") as process:
        for _ in range(chance.randint(2, 4)):
            began = time.monotonic()
            queue.get(timeout=PATIENCE)
        time.sleep(chance.uniform(0, min(time.monotonic() - began, 2)))
    assert process.exitcode == -signal.SIGKILL
    return any(run.glob(".draft*"))


@pytest.mark.full
@pytest.mark.parametrize(("turn", "name"), list(enumerate(["progan", "cyclegan", "stylegan2"])))
def test_kills_change_nothing(turn, name, tmp_path):
    run, steps, chance = tmp_path / "killed", 2 * jobs.MID_RUN + 10, random.Random(turn)

    def branch(*_, **__):
        if brancher.model.steps.numpy() == jobs.MID_RUN:
            brancher.model.save(run / "model.keras")
            shutil.copy(tmp_path / "unbroken" / "settings.json", run)

    brancher = keras.callbacks.LambdaCallback(on_train_batch_end=branch)
    unbroken = jobs.train_stateful(name, tmp_path / "unbroken", steps, callbacks=[brancher])
    saving = [kill_once(name, run, steps, chance) for _ in range(turn, KILLS, 3)]
    left = kgan.load(run)
    print(f"{name}: {len(saving)} kills, {sum(saving)} inside a save, left at step {left.steps.numpy()}")
    assert jobs.MID_RUN < left.steps.numpy() < 2 * jobs.MID_RUN
    if name == "progan":
        assert 0 < left.fade < 1
    elif name == "stylegan2":
        assert 0 < next(a for a in left.augmentations if isinstance(a, kgan.augment.ADA)).adapted.numpy() < 1
    else:
        assert left.pools[0].count.numpy() == left.pool_size
        assert 0 < float(left.decay(left.images_seen.numpy())) < 1
    assert_same(state_of(jobs.train_stateful(name, run, steps)), state_of(unbroken))
    assert not list(run.rglob(".draft*"))
