"""Single pictures: every ordinary kind looks as it does in a viewer, and is fitted as asked."""

import numpy as np
import pytest
from PIL import ExifTags, Image

from squash_model.errors import SquashError
from squash_model.images import open_images

RGB = np.random.default_rng(0).integers(0, 256, (6, 10, 3), np.uint8)
GREY = RGB[..., 0]


@pytest.fixture
def reopen(tmp_path):
    def reopen(picture, name="picture.png", shape=RGB.shape, fit="resize", **options):
        picture.save(tmp_path / name, **options)
        images = open_images(tmp_path / name, shape, fit)
        (batch,) = images.batches(4)
        assert batch.dtype == np.uint8 and batch.shape == (1, *shape)
        assert list(images.names) == [name] and images.labels is None
        return batch[0], images.note

    return reopen


@pytest.mark.parametrize("name", ["a.png", "A.PNG", "a.bmp", "a.ppm", "a.tif", "ä b.Png"])
def test_lossless_formats_keep_every_pixel(reopen, name):
    pixels, note = reopen(Image.fromarray(RGB), name)
    assert (pixels == RGB).all() and note == ""


def test_content_decides_the_format(reopen):
    assert (reopen(Image.fromarray(RGB), "no extension", format="PNG")[0] == RGB).all()
    assert (reopen(Image.fromarray(RGB), "misnamed.jpg", format="PNG")[0] == RGB).all()


def test_grey_fills_three_channels(reopen):
    pixels, note = reopen(Image.fromarray(GREY))
    assert (pixels == GREY[..., None]).all() and note == "1 image converted to RGB"


def test_colour_becomes_luma(reopen):
    pixels, note = reopen(Image.fromarray(RGB), shape=(6, 10, 1))
    assert np.abs(pixels[..., 0] - RGB @ [0.299, 0.587, 0.114]).max() <= 0.51
    assert note == "1 image converted to grey"


@pytest.mark.parametrize("name", ["a.png", "a.gif"])
def test_palette_gives_its_colours(reopen, name):
    picture = Image.fromarray(np.arange(60, dtype=np.uint8).reshape(6, 10))
    picture.putpalette(RGB.tobytes())
    assert (reopen(picture, name)[0] == RGB).all()


def test_transparent_pixels_are_white(reopen):
    alpha = np.where(GREY > 128, 255, 0).astype(np.uint8)
    pixels, _ = reopen(Image.fromarray(np.dstack([RGB, alpha])))
    assert (pixels == np.where(alpha[..., None], RGB, 255)).all()


@pytest.mark.parametrize("name", ["a.png", "a.tif", "a.pgm"])
def test_sixteen_bits_are_scaled_not_clipped(reopen, name):
    pixels, _ = reopen(Image.fromarray(GREY.astype(np.uint16) * 257), name, (6, 10, 1))
    assert (pixels[..., 0] == GREY).all()


def test_cmyk_jpeg(reopen):
    pixels, _ = reopen(Image.new("RGB", (10, 6), (200, 40, 90)).convert("CMYK"), "a.jpg", quality=100)
    assert np.abs(pixels - np.array([200, 40, 90])).max() <= 2


@pytest.mark.parametrize("name", ["a.png", "a.tif"])
@pytest.mark.parametrize(("orientation", "turns"), [(3, 2), (6, 1), (8, 3)])
def test_exif_turns_the_picture_upright(reopen, name, orientation, turns):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    pixels, note = reopen(Image.fromarray(np.rot90(RGB, turns)), name, exif=exif)
    assert (pixels == RGB).all() and note == ""


def test_resize_averages_rather_than_picks(reopen):
    stripes = np.tile(np.array([0, 200], np.uint8), (24, 20))
    pixels, note = reopen(Image.fromarray(stripes), shape=(6, 10, 1))
    assert np.abs(pixels - 100.0).max() <= 8 and note == "1 image resized to fit 6x10"


def test_crop_keeps_the_middle(reopen):
    pixels, note = reopen(Image.fromarray(RGB), shape=(6, 6, 3), fit="crop")
    assert (pixels == RGB[:, 2:8]).all() and "cropped" in note


def test_pad_centres_a_small_picture_without_scaling_it(reopen):
    pixels, note = reopen(Image.fromarray(RGB), shape=(10, 12, 3), fit="pad")
    assert (pixels == np.pad(RGB, [(2, 2), (1, 1), (0, 0)])).all() and "padded" in note


def test_pad_shrinks_a_large_picture_in_proportion(reopen):
    pixels, _ = reopen(Image.new("L", (80, 40), 99), shape=(8, 8, 1), fit="pad")
    assert (pixels[..., 0] == np.pad(np.full((4, 8), 99), [(2, 2), (0, 0)])).all()


@pytest.mark.parametrize("fit", ["resize", "crop", "pad"])
def test_a_sliver_can_be_fitted(reopen, fit):
    assert reopen(Image.new("L", (500, 1), 99), shape=(8, 8, 1), fit=fit)[0].max() == 99


def test_a_32_bit_tiff_holds_the_pixels_own_values(reopen):
    pixels, _ = reopen(Image.fromarray(GREY.astype(np.int32)), "a.tif", (6, 10, 1))
    assert (pixels[..., 0] == GREY).all()
    with pytest.raises(SquashError, match=r"a\.tif has pixels outside 0\.\.255"):
        reopen(Image.fromarray(GREY.astype(np.int32) + 200), "a.tif")


def test_a_float_tiff_gives_its_floats(tmp_path):
    floats = GREY / np.float32(255) - 0.5
    Image.fromarray(floats).save(tmp_path / "a.tif")
    assert (open_images(tmp_path, (6, 10, 3)).take([0])[0] == floats[..., None]).all()
    assert open_images(tmp_path, (1, 1, 1)).take([0]).item() == pytest.approx(floats.mean(), abs=0.05)
    Image.fromarray(GREY).save(tmp_path / "b.png")
    with pytest.raises(SquashError, match=r"mixes pictures of floats, such as a\.tif"):
        open_images(tmp_path, (6, 10, 3))


def test_pictures_cannot_feed_five_channels(reopen):
    with pytest.raises(SquashError, match=r"takes 5 channels; give a \.npy"):
        reopen(Image.fromarray(RGB), shape=(6, 10, 5))


def test_an_unknown_fit_is_refused(reopen):
    with pytest.raises(SquashError, match="fit must be one of resize, crop, pad"):
        reopen(Image.fromarray(RGB), fit="stretch")
