"""The tools on the bundled generator, and on a small style generator."""

import cv2
import keras
import numpy as np
import pytest
from PIL import Image

import kgan
from benchmarks import steering
from kgan import latent
from kgan_cli.main import main
from recipes import arithmetic
from tests.export.models import tiny
from tests.helpers import assert_same


@pytest.fixture(scope="module")
def fashion():
    return kgan.load(arithmetic.BUNDLED)


@pytest.fixture(scope="module")
def style():
    return tiny("stylegan2")


@pytest.fixture
def command(fashion, style, tmp_path, monkeypatch):
    """Runs a command, whose RUN is one of the two models above."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(kgan, "load", {"fashion": fashion, "style": style}.get)
    return lambda line: main(line.split())


def cells(path, side):
    """A sheet as (rows, columns, height, width, channels), in [-1, 1]."""
    sheet = np.atleast_3d(np.asarray(Image.open(path)))[2:, 2:] / 127.5 - 1
    return sheet.reshape(len(sheet) // (side + 2), side + 2, -1, side + 2, sheet.shape[2]).swapaxes(1, 2)[
        :, :, :-2, :-2
    ]


def test_the_bundled_generator_is_small():
    assert arithmetic.BUNDLED.stat().st_size < 3e6


def test_codes_render_as_generate_does_in_every_space(fashion, style):
    for gan, space in [(fashion, "z"), *((style, space) for space in latent.SPACES)]:
        codes = latent.sample(gan, [4, 5], space=space, truncation=0.6)
        assert_same(latent.render(gan, codes), gan.generate(2, seed=4, truncation=0.6), 1e-5)
    with pytest.raises(kgan.InputError, match="another generator's"):
        latent.render(fashion, latent.sample(style, 0, space="z"))


def test_mixing_and_editing_touch_only_their_layers(style):
    ours, theirs = latent.sample(style, [0, 1]), latent.sample(style, [2, 3, 4])
    styles = latent.mix(style, ours, theirs, range(1, 3))[5].values[0]
    assert_same(styles, [(theirs[2] if layer in (1, 2) else ours[1]).values[0, 0] for layer in range(6)])
    moved = latent.edit(style, ours, theirs[0], [0, 2], layers=[4])[3] - ours[1]
    assert_same(moved.values[0], [2 * theirs.values[0, 0] * (layer == 4) for layer in range(6)], 1e-5)


def test_principal_axes_of_w_are_those_of_an_svd(style):
    w = latent.sample(style, range(500)).values[:, 0]
    _, strengths, axes = np.linalg.svd(w - w.mean(axis=0), full_matrices=False)
    found = latent.pca(style, 2, samples=500).values[:, 0]
    assert_same([np.abs(found @ axes[:2].T)], [np.diag(strengths[:2]) / 500**0.5], 1e-3)


@pytest.mark.full
@pytest.mark.parametrize("name", [name for name in kgan.presets.PRESETS if name not in ("pix2pix", "cyclegan")])
def test_every_generator_can_be_steered(name):
    # At the tiny width, all of the MLP's ReLUs can be off.
    gan = kgan.presets.gan.build((16, 16, 3), width=64, d_width=4) if name == "gan" else tiny(name)
    start = latent.sample(gan, [0, 1])
    images = latent.render(gan, latent.edit(gan, latent.interpolate(start, 2)[1], latent.sefa(gan, 1), [0, 1]))
    assert np.abs(images[0] - images[1]).max() > 1e-4
    few, more = (latent.project(gan, images.clip(-1, 1), steps=steps, starts=1).psnr for steps in (1, 30))
    assert (more > few).all()


def test_projection_recovers_the_generators_own_images(fashion):
    assert np.median(latent.project(fashion, fashion.generate(4, seed=50_000)).psnr) > 30


@pytest.mark.full
@pytest.mark.parametrize("space", ["w", "w+"])
def test_projection_into_w_with_a_perceptual_distance(space, style):
    class Edges(keras.Layer):
        def embed(self, images):
            return keras.ops.reshape(images[:, 1:] - images[:, :-1], (images.shape[0], -1)) / 16

    found = latent.project(style, style.generate(2, seed=50_000).clip(-1, 1), space=space, loss=Edges())
    assert found.codes.space == space
    assert found.psnr.min() > 30


@pytest.mark.full
def test_a_direction_from_real_examples_convinces_a_classifier(fashion):
    changed, by_chance = steering.flipped_share(
        fashion, *steering.by_shade(kgan.data.load(kgan.data.DEMO)), examples=16
    )
    assert changed >= 0.8 > 0.5 > by_chance


def test_the_arithmetic_recipe_darkens(fashion):
    shades = np.array([image[image > -0.9].mean() for image in arithmetic.sums(fashion)]).reshape(-1, 4)
    assert (shades[:, 3] < shades[:, 2] - 0.4).all()


def test_interpolate_draws_and_animates(command, fashion):
    for out in ("walk.png", "walk.gif", "walk.webp"):
        command(f"interpolate fashion --points 1-2 3:bag --steps 4 --out {out}")
    sheet = cells("walk.png", 28)
    expected = fashion.generate(3, seed=1, labels=[1, 2, 8])
    assert_same([sheet[0, 0], sheet[0, 4], sheet[1, 0], sheet[1, 4]], expected[[0, 1, 1, 2]], 0.005)
    for out, tolerance in (("walk.gif", 0.05), ("walk.webp", 0.005)):
        frames = np.array(cv2.imreadanimation(out)[1].frames)[..., :1] / 127.5 - 1
        assert_same(frames[::4], expected, tolerance)


def test_a_projected_file_can_be_edited(command, fashion, capsys):
    command("generate fashion --count 1 --seed 3 --out mine")
    command("project fashion --data mine --label 3 --search_steps 100 --out found")
    assert "dB in Z" in capsys.readouterr().out
    edit = "edit fashion --points found/seed000003.codes --amounts 0 1 --out edited.png"
    command(f"{edit} --with 5:bag --without 5:dress --save_direction bag.codes")
    before, after = cells("edited.png", 28)[0]
    assert_same([before], [cells("found/seed000003.png", 28)[0, 1]], 0.01)
    latents = latent.Codes.load("found/seed000003.codes").values
    assert_same([after], fashion.generate(latents=latents, labels="bag"), 0.005)
    command(f"{edit} --direction bag.codes --keep_class")
    assert_same(cells("edited.png", 28)[0], [before, before], 0.01)
    with pytest.raises(SystemExit, match="already exists"):
        command("project fashion --data mine --out found")


def test_style_commands(command, style):
    command("mix style --points 0 1 --donors 2-4 --layers 0-5 --out mixed.png")
    sheet, expected = cells("mixed.png", 16), style.generate(5, seed=0).clip(-1, 1)
    assert_same([*sheet[1:, 0], *sheet[2, 1:]], expected, 0.005)
    command("generate style --count 1 --noise none --out plain")
    found = np.asarray(Image.open("plain/seed000000_noise_none.png")) / 127.5 - 1
    assert_same([found], style.generate(1, seed=0, noise="none").clip(-1, 1), 0.005)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("interpolate fashion --points 1 --out a.png", "2 or more codes"),
        ("interpolate fashion --points 1 2 --out a.mp4", "ends in .png or .gif"),
        ("interpolate fashion --points 1 2 --out a.gif --fps 0", "fps must"),
        ("interpolate fashion --points 1 2 --out a.gif --steps 1000000000", "at most"),
        ("interpolate fashion --points 1 2:hat --out a.png", "unknown class 'hat'"),
        ("interpolate fashion --points 1 2 --space w --out a.png", "needs a style generator"),
        ("interpolate fashion --points 1 a.png --out a.png", "would replace"),
        ("interpolate fashion --points 1 nowhere.png --out a.png", "does not exist"),
        ("mix fashion --points 1 --donors 2 --out a.png", "only a style generator"),
        ("mix style --points 1 --donors 2 --layers 3-9999999999 --out a.png", "from 0 to 5"),
        ("edit fashion --points 1 --with 2 --out a.png", "go together"),
        ("edit fashion --points 1 --sefa 64 --out a.png", "from 1 to 64"),
        ("generate fashion --rotation 10 --out a", "for style generators"),
        ("generate style --shift 1 0 --out a", "alias-free"),
    ],
)
def test_mistakes_are_named_and_leave_nothing(line, message, command, tmp_path):
    with pytest.raises(SystemExit, match=f"^kgan: .*{message}"):
        command(line)
    assert not list(tmp_path.iterdir())
