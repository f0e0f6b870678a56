import io

import numpy as np
import pytest
from PIL import Image

from simgen.coder.request import LONGEST_SIDE, read_picture
from simgen.core.errors import InputError


def marked(size=(64, 48)):
    """White, with a black block at the top left."""
    image = Image.new("RGB", size, "white")
    image.paste("black", (0, 0, size[0] // 2, size[1] // 2))
    return image


def opened(png):
    image = Image.open(io.BytesIO(png), formats=["PNG"])
    assert image.mode == "RGB"
    return image


def differs(png, image):
    return np.abs(np.asarray(opened(png), float) - np.asarray(image, float)).mean()


@pytest.mark.parametrize(
    ("suffix", "mode"),
    [
        *[(suffix, "RGB") for suffix in ("png", "jpg", "webp", "bmp", "gif", "tiff")],
        *[("png", mode) for mode in ("1", "L", "LA", "P", "RGBA")],
        ("pgm", "L"),
        ("jpg", "CMYK"),
        ("tiff", "CMYK"),
    ],
)
def test_every_format_gives_the_same_picture(tmp_path, suffix, mode):
    marked().convert(mode).save(path := tmp_path / f"plan.{suffix}")
    assert differs(read_picture(path), marked()) < 2
    assert read_picture(path.read_bytes()) == read_picture(str(path))


@pytest.mark.parametrize("suffix", ["png", "tiff", "pgm"])
def test_sixteen_bits_keep_their_greys(tmp_path, suffix):
    Image.fromarray(np.full((20, 20), 100 * 257, np.uint16)).save(path := tmp_path / f"deep.{suffix}")
    assert opened(read_picture(path)).getpixel((0, 0)) == (100, 100, 100)


def test_a_phone_photo_is_turned_upright_and_loses_its_metadata(tmp_path):
    exif = Image.Exif()
    exif[0x0112], exif[0x010F] = 6, "SecretPhone"
    marked().transpose(Image.Transpose.ROTATE_90).save(path := tmp_path / "photo.jpg", exif=exif)
    png = read_picture(path)
    assert differs(png, marked()) < 2
    assert b"SecretPhone" not in png
    assert not opened(png).info


@pytest.mark.parametrize("suffix", ["tiff", "png", "jpg"])
def test_a_scan_with_oblong_pixels_gets_its_true_shape(tmp_path, suffix):
    marked((128, 48)).save(path := tmp_path / f"fax.{suffix}", dpi=(200, 100))
    assert differs(read_picture(path), marked()) < 2


@pytest.mark.parametrize(("ink", "paper"), [(0, 255), (255, 0)])
def test_lines_on_a_transparent_sheet_stay_visible(ink, paper):
    image = Image.new("RGBA", (32, 32), (ink, ink, ink, 0))
    image.paste((ink, ink, ink, 255), (0, 0, 4, 32))
    result = opened(read_picture(image))
    assert result.getpixel((1, 1)) == (ink,) * 3
    assert result.getpixel((20, 20)) == (paper,) * 3


def test_a_large_picture_is_scaled_down_and_the_callers_is_left_alone():
    image = marked((2 * LONGEST_SIDE, 200))
    assert opened(read_picture(image)).size == (LONGEST_SIDE, 100)
    assert image.size == (2 * LONGEST_SIDE, 200)


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (None, "no such file"),
        (b"", "not a picture"),
        (b"%PDF-1.7\n", "export it as PNG"),
        (read_picture(Image.effect_noise((64, 64), 50))[:900], "cut short"),
        (b"P5 20000 20000 255\n", "million pixels"),
        (b"P5 12000 11000 255\n", "million pixels"),
        (b"P5 2 2 255\n0000", "only 2 by 2"),
    ],
    ids=["missing", "empty", "pdf", "truncated", "bomb", "huge", "tiny"],
)
def test_a_bad_file_is_named_with_its_fault(tmp_path, content, said):
    path = tmp_path / "plan.png"
    if content is not None:
        path.write_bytes(content)
    with pytest.raises(InputError, match=said) as caught:
        read_picture(path)
    assert "plan.png" in str(caught.value)


def test_a_folder_or_an_array_is_refused(tmp_path):
    with pytest.raises(InputError, match="a folder"):
        read_picture(tmp_path)
    with pytest.raises(InputError, match="not ndarray"):
        read_picture(np.zeros((20, 20)))
