import io
import shutil
from pathlib import Path

import pytest
from PIL import Image
from scipy import ndimage

import simgen
from simgen.core.files import library
from simgen.generation.gallery import render_gallery
from simgen.packs.writer import write_pack_with_previews
from tests.sets import strongly


def pack_of(world, colours, name):
    def png(colour):
        Image.new("RGB", (64, 48), colour).save(buffer := io.BytesIO(), "PNG")
        return buffer.getvalue()

    return write_pack_with_previews(((world, png(colour)) for colour in colours), name, force=False)


def patches(picture, channel):
    return ndimage.label(ndimage.binary_opening(strongly(picture, channel), iterations=3))[1]


def test_a_pack_has_a_contact_sheet_of_its_first_48_previews(divided):
    with Image.open(pack_of(divided, ["red", "blue", "red"], "few").contact_sheet) as sheet:
        assert patches(sheet, 0) == 2
        assert patches(sheet, 2) == 1
    many = pack_of(divided, ["red"] * 48 + ["blue"] * 12, "many")
    with Image.open(many.contact_sheet) as sheet:
        assert patches(sheet, 0) == 48
        assert patches(sheet, 2) == 0
        assert sheet.width <= 1920
    many.preview(50).write_bytes(b"damaged")
    later = many.render_sheet(20, first=46)
    assert patches(later, 0) == 2
    assert patches(later, 2) == 11
    with pytest.raises(simgen.InputError, match="at most 48"):
        many.render_sheet(49)


def test_a_pack_from_before_contact_sheets_can_still_draw_one():
    old = simgen.load_pack(Path(__file__).parent.parent / "stored" / "1" / "pack")
    assert old.contact_sheet is None
    assert len(old.render_sheet().getcolors(1 << 24)) > 20


@pytest.mark.slow
def test_the_gallery_has_each_family_and_each_district(tmp_path, monkeypatch):
    data = tmp_path / "data"
    shutil.copytree(library.BUILT_IN / "assets", data / "assets", ignore=shutil.ignore_patterns("families", "packs"))
    (data / "assets" / "families").mkdir()
    (data / "assets" / "families" / "yard.py").write_text('ground(8, 8)\nbox("a", (3, 3, 1), (4, 4), colour="#ff0000")')
    (data / "assets" / "families" / "town.py").write_text(
        'colour = {"old": "#00ff00", "new": "#0000ff"}[param("district", "old", choices=["old", "new"])]\n'
        'ground(8, 8)\nbox("a", (3, 3, 1), (4, 4), colour=colour)'
    )
    monkeypatch.setattr(library, "BUILT_IN", data)
    sheet = render_gallery(120, 90)
    overviews = sheet.crop((0, 0, 3 * 126, 100))
    assert [patches(overviews, channel) for channel in range(3)] == [1, 1, 1]
    assert strongly(sheet.crop((0, 110, sheet.width, sheet.height)), 0).any()
