import unicodedata

import numpy as np
import pytest
import tensorflow as tf

import kgan
from kgan.data import decoding
from tests.data.test_files import write
from tests.helpers import assert_same

A = np.random.default_rng(0).integers(0, 256, (5, 16, 16, 3), dtype="uint8")
B = 255 - A
UNIT = A / 127.5 - 1


@pytest.fixture
def joined(tmp_path):
    for index, pair in enumerate(zip(A, B, strict=True)):
        write(tmp_path / f"joined/{index}.png", np.hstack(pair))
    return tmp_path / "joined"


@pytest.fixture
def folders(tmp_path):
    for index, (a, b) in enumerate(zip(A, B, strict=True)):
        write(tmp_path / f"set/trainA/deep/{index} é.v1.png", a)
        write(tmp_path / unicodedata.normalize("NFD", f"set/trainB/deep/{index} é.v1.BMP"), b)
    return tmp_path / "set/trainA", tmp_path / "set/trainB"


@pytest.mark.parametrize("budget", [0, 2**20], ids=["streamed", "kept"])
def test_each_layout_gives_the_same_pairs(joined, folders, budget, monkeypatch):
    monkeypatch.setattr(decoding, "MEMORY_BUDGET", budget)
    for source in (joined, folders, folders[0].parent, (A, B)):
        assert_same(kgan.data.load_pairs(source)[:], [UNIT, -UNIT], 1e-6)
        backwards = kgan.data.load_pairs(source, direction="BtoA", channels=(1, 3))
        assert (backwards.source_shape, backwards.shape) == ((16, 16, 1), (16, 16, 3))
        assert_same(backwards[2], [-UNIT[2] @ [[0.299], [0.587], [0.114]], UNIT[2]], 0.01)


def test_jitter_is_the_papers_and_the_same_on_both_halves():
    ramps = np.stack(np.mgrid[:286, :286], axis=-1).astype("uint16")[None]
    batches = kgan.data.load_pairs((ramps, ramps), 256).batches(1)
    corners = []
    for step in range(200):
        source, target = batches.at_step(step)
        assert np.array_equal(source, target)
        (top, left), (bottom, right) = np.rint((source[0, [0, -1], [0, -1]] + 1) * 65535 / 2)
        assert bottom - top == abs(right - left) == 255
        corners.append((top, min(left, right), right < left))
    assert_same([np.min(corners, axis=0), np.max(corners, axis=0)], [[0, 0, 0], [30, 30, 1]])
    assert 0.4 < np.mean(corners, axis=0)[2] < 0.6


@pytest.mark.parametrize("load", [kgan.data.load_pairs, kgan.data.load_unpaired])
def test_a_batch_depends_only_on_the_seeds_and_the_step(load, folders):
    unbroken, resumed = (load(folders, size).batches(2) for size in (None, 16))
    seen = [unbroken.at_step(step, 3) for step in range(7)]
    assert_same(resumed.at_step(6, 3), seen[6])
    assert not np.array_equal(resumed.at_step(6, 4)[0], seen[6][0])


def test_unpaired_sides_have_their_own_lengths_and_orders():
    levels = np.arange(6, dtype="uint8").reshape(6, 1, 1, 1) * np.ones((8, 8, 1), "uint8")
    dataset = kgan.data.unpaired((levels[:3], levels), channels=(1, 3))
    assert (len(dataset), dataset.source_shape, dataset.image_shape) == (6, (8, 8, 1), (8, 8, 3))
    epochs = [[tuple(round((float(x[0, 0, 0, 0]) + 1) * 127.5) for x in ab) for ab in dataset] for _ in range(12)]
    assert [sorted(side) for side in zip(*epochs[0], strict=True)] == [[0, 0, 1, 1, 2, 2], [0, 1, 2, 3, 4, 5]]
    assert len({pair for epoch in epochs for pair in epoch}) > 15


def test_a_source_made_from_its_target(folders):
    dataset = kgan.data.pairs(folders[0], batch_size=2, make_source=lambda image: image[::2, ::2, 0])
    assert isinstance(dataset, tf.data.Dataset)
    source, target = next(dataset.as_numpy_iterator())
    assert_same([source], [target[:, ::2, ::2, :1]])
    with pytest.raises(kgan.InputError, match="make_source"):
        kgan.data.pairs(folders[0], make_source=lambda image: image * 255)


def test_bad_pairs_are_named_or_skipped(folders):
    a, b = folders
    write(a / "lonely.png", A[0])
    write(b / "single.png", A[0])
    for name in ("cut.png", "wide.png"):
        write(a / name, A[0])
    write(b / "wide.png", A[0, :8])
    (b / "cut.png").touch()
    with pytest.raises(kgan.InputError, match=r"no partner: .*trainA/lonely.png, .*trainB/single.png"):
        kgan.data.load_pairs(folders, 8, skip_unreadable=True)
    with (
        pytest.raises(kgan.InputError, match=r"trainB/cut.png: unreadable.*wide.png \(16x16, but its partner is 8x16"),
        pytest.warns(UserWarning, match="skipped 2 with no partner"),
    ):
        kgan.data.load_pairs(folders, 8, skip_unmatched=True)
    with pytest.warns(UserWarning, match="skipped 2"):
        data = kgan.data.load_pairs(folders, 8, skip_unmatched=True, skip_unreadable=True)
    assert (len(data), len(data.skipped)) == (5, 4)
    write(a / "lonely.jpg", A[0])
    with pytest.raises(kgan.InputError, match=r"only in their extension: lonely\.jpg, lonely\.png"):
        kgan.data.load_pairs(folders, 8)


def test_mistakes_are_named(joined, folders):
    write(joined / "odd.png", A[0, :, :15])
    for load, source, options, message in [
        (kgan.data.load_pairs, joined, {"size": 8}, r"odd.png \(15 pixels wide"),
        (kgan.data.load_pairs, joined, {"direction": "up"}, "AtoB or BtoA"),
        (kgan.data.load_pairs, (joined, folders[0]), {}, "no file in .* has a namesake"),
        (kgan.data.load_pairs, (A, B[:2]), {}, "5 images of A but 2 of B"),
        (kgan.data.load_pairs, A, {}, "two sources"),
        (kgan.data.load_unpaired, joined, {}, "no folders trainA and trainB"),
        (kgan.data.load_unpaired, (A, B[:, :8]), {}, "differ in size"),
    ]:
        with pytest.raises(kgan.InputError, match=message):
            load(source, **options)


def test_the_papers_archives_are_read_without_their_held_out_images(real_data):
    with pytest.warns(UserWarning, match="facades.zip/train, and leaving out the 206"):
        assert len(kgan.data.load_pairs(real_data / "facades.zip", 16)) == 400
    with pytest.warns(UserWarning, match="leaving out the 260"):
        assert list(map(len, kgan.data.load_unpaired(real_data / "horse2zebra.zip", 16).sides)) == [1067, 1334]
