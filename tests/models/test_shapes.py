"""Images that are not square, or not RGB."""

import cv2
import pytest

import kgan
from tests.helpers import images


@pytest.mark.parametrize("channels", [1, 2, 4, 6])
def test_any_depth_trains_with_augmentation_and_saves_grids(channels, tmp_path):
    gan = kgan.presets.dcgan.build((8, 8, channels), width=4, augment="diffaugment")
    gan.fit(images(8, (8, 8, channels)), batch_size=4, verbose=0, callbacks=[kgan.callbacks.SampleGrids(tmp_path)])
    assert gan.skipped_updates == 0
    assert gan.generate(2, seed=0).shape == (2, 8, 8, channels)
    assert cv2.imread(str(next(tmp_path.glob("*.png")))).shape[0] >= 80


def test_48_by_80_from_training_to_export(tmp_path):
    gan = kgan.presets.fast.build((48, 80, 3), width=2, d_width=2, augment="ada(p=0.5)")
    gan.fit(images(4, (48, 80, 3)), batch_size=2, verbose=0)
    assert gan.skipped_updates == 0
    run = kgan.export.open_export(gan.export(tmp_path / "generator.tflite").path)
    assert run(latents=gan.latents(1, seed=0)).shape == (1, 48, 80, 3)
