"""Folders and zips of image files. Pillow writes them, so that another library than the reader's is the judge."""

import io
import zipfile

import numpy as np
import pytest
from PIL import Image, ImageOps

import kgan
from kgan.data import decoding, trees
from tests.helpers import assert_same, images

PIXELS = np.random.default_rng(0).integers(0, 256, (6, 8, 8, 3), dtype="uint8")
NAMES = ["cat/a.png", "cat/b.PNG", "cat/more/c.bmp", "chien é/d.tiff", "chien é/e f.png", "zebra/g.Png"]


def write(path, image, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    (image if isinstance(image, Image.Image) else Image.fromarray(image)).save(path, **options)


@pytest.fixture
def folder(tmp_path):
    root = tmp_path / "set" / "train"
    for name, image in zip(NAMES, PIXELS, strict=True):
        write(root / name, image)
    for stray in (".DS_Store", "cat/._a.png", "__MACOSX/cat/a.png", "Thumbs.db", "notes.txt", ".cache/x.png"):
        (root / stray).parent.mkdir(parents=True, exist_ok=True)
        (root / stray).write_text("stray")
    return root


@pytest.fixture
def archive(folder):
    with zipfile.ZipFile(folder.parent.parent / "set.ZIP", "w", zipfile.ZIP_DEFLATED) as file:
        for path in sorted(folder.rglob("*"), reverse=True):
            file.write(path, path.relative_to(folder.parent))
    return folder.parent.parent / "set.ZIP"


def test_a_folder_and_a_zip_give_the_same_labelled_images(folder, archive):
    for source in (folder, folder.parent, archive, f"{archive}/train/"):
        data = kgan.data.load(source)
        assert_same([data[:], data.labels], [PIXELS / 127.5 - 1, [0, 0, 0, 1, 1, 2]], 1e-6)
        assert data.class_names == ("cat", "chien é", "zebra")


def test_a_set_too_large_to_keep_is_decoded_batch_by_batch(archive, monkeypatch):
    kept = kgan.data.load(archive, size=4)
    monkeypatch.setattr(decoding, "MEMORY_BUDGET", 100)
    streamed = kgan.data.load(archive, size=4)
    assert not isinstance(streamed.pixels, np.ndarray)
    assert_same([*streamed.batches(4)[0], streamed[2]], [*kept.batches(4)[0], kept[2]])
    assert streamed.fingerprint() == kept.fingerprint()


def test_an_image_outside_the_class_folders_is_named_when_labels_are_wanted(folder):
    write(folder / "cover.png", PIXELS[0])
    assert len(kgan.data.images(folder, batch_size=7)) == 1
    with pytest.raises(kgan.InputError, match=r"no labels: cover\.png"):
        kgan.data.images(folder, batch_size=7, labels=True)


def test_modes_and_depths_mix(tmp_path):
    colour = Image.new("RGB", (8, 8), (204, 102, 51))
    for name, mode in {
        "a.png": "RGB",
        "b.png": "RGBA",
        "c.png": "P",
        "d.jpg": "CMYK",
        "e.png": "L",
        "f.png": "LA",
    }.items():
        write(tmp_path / name, colour.convert(mode))
    write(tmp_path / "g.png", np.full((8, 8), 1000, "uint16"))
    data = kgan.data.load(tmp_path)
    found = (data[:][:, 0, 0] + 1) * 127.5
    assert_same([found[:6]], [[[204, 102, 51]] * 4 + [[127] * 3] * 2], 3)
    assert found[6] == pytest.approx([1000 / 257] * 3, abs=1e-3)
    assert_same([(kgan.data.load(tmp_path, channels=1)[:6][:, 0, 0, 0] + 1) * 127.5], [[127] * 6], 3)


def test_alpha_is_kept_on_request(tmp_path):
    write(tmp_path / "a.png", Image.new("RGBA", (8, 8), (255, 0, 0, 51)))
    write(tmp_path / "b.png", Image.new("L", (8, 8), 0))
    assert_same([kgan.data.load(tmp_path, channels=4)[:][:, 0, 0]], [[[1, -1, -1, -0.6], [-1, -1, -1, 1]]], 1e-6)


def test_resizing_crops_the_centre_and_does_not_alias(tmp_path):
    stripes = np.zeros((30, 90), "uint8")
    stripes[:, 30:60:3] = 255
    stripes[:, :30] = stripes[:, 60:] = 255
    write(tmp_path / "a.png", stripes)
    assert_same([kgan.data.load(tmp_path, size=10)[0]], [np.full((10, 10, 1), -1 / 3)], 1e-6)


def test_unreadable_files_are_named_or_skipped(folder):
    jpeg = io.BytesIO()
    Image.fromarray(np.tile(PIXELS[0], (8, 8, 1))).save(jpeg, "JPEG")
    (folder / "cat/half.jpg").write_bytes(jpeg.getvalue()[: jpeg.tell() // 2])
    (folder / "cat/empty.png").touch()
    (folder / "cat/text.jpg").write_text("no image")
    (folder / "cat/x.png").symlink_to("gone.png")
    (folder / "cat/y.HEIC").write_text("no decoder")
    with pytest.raises(kgan.InputError, match=r"cat/empty.png, cat/half.jpg, cat/text.jpg, cat/x.png, cat/y.HEIC"):
        kgan.data.load(folder, size=8)
    with pytest.warns(UserWarning, match="skipped 5"):
        assert len(kgan.data.load(folder, size=8, skip_unreadable=True).labels) == 6


def test_mistakes_are_named(tmp_path, folder, archive, monkeypatch):
    (tmp_path / "empty").mkdir()
    write(folder / "zebra/wide.png", np.zeros((8, 9), "uint8"))
    write(tmp_path / "photos/a.png", np.zeros((300, 400), "uint8"))
    for source, options, message in [
        (tmp_path / "empty", {}, "there are no images in"),
        (tmp_path / "nowhere", {}, "does not exist"),
        (f"{archive}/test", {}, "no folder 'test'.*train"),
        (folder / "notes.txt", {}, "is not a folder"),
        (folder, {}, "differ in size.*wide.png"),
        (tmp_path / "photos", {}, "choose a size"),
        (folder, {"size": "8by8"}, "size must be N or HxW"),
        (folder, {"size": 10**6}, "size must be N or HxW"),
        (folder, {"size": 8, "channels": 5}, "can't make 5 channels"),
    ]:
        with pytest.raises(kgan.InputError, match=message):
            kgan.data.load(source, **options)
    monkeypatch.setattr(trees, "LARGEST_FILE", 10)
    with pytest.raises(kgan.InputError, match="over the limit"):
        kgan.data.load(archive)


@pytest.mark.parametrize("channels", [1, 2, 3, 4, 6])
def test_saved_pictures_open_in_another_library(tmp_path, channels):
    sheet = kgan.data.grid(images(5, (4, 6, channels)), columns=3, gap=1)
    assert_same([sheet[6:10, 8:14]], [images(5, (4, 6, channels))[4]])
    kgan.data.save_image(sheet, tmp_path / "é.png")
    expected = {1: sheet[..., 0], 2: sheet[..., [0, 0, 0, -1]], 6: np.hstack(list(sheet.transpose(2, 0, 1)))}
    assert_same([np.asarray(Image.open(tmp_path / "é.png")) / 127.5 - 1], [expected.get(channels, sheet)], 1 / 254)


def test_real_photos(real_data):
    data = kgan.data.load(real_data / "cifar10.zip/test")
    assert (len(data), data.shape, data.class_names[::9]) == (10_000, (32, 32, 3), ("airplane", "truck"))
    assert len(kgan.data.load(real_data / "image-formats.zip", size=8)) == 204
    upright = kgan.data.load(real_data / "image-formats.zip/exif-orientation", size=(16, 24))
    with zipfile.ZipFile(real_data / "image-formats.zip") as file:
        photo = ImageOps.exif_transpose(Image.open(file.open("exif-orientation/Landscape_6.jpg")))
    assert_same([upright[5]], [np.asarray(photo.resize((24, 16), Image.BOX)) / 127.5 - 1], 0.04)
