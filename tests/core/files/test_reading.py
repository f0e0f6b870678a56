from pathlib import Path

import pytest

import simgen
from simgen.core.files.readers import parse_yaml, read_text

TEXT = "# café: “40 m²” at 90°\nground(8, 8)\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_text_reads_the_same_however_it_was_saved(tmp_path, encoding, ending):
    (tmp_path / "a.py").write_bytes(TEXT.replace("\n", ending).encode(encoding))
    assert read_text(tmp_path / "a.py") == TEXT


@pytest.mark.parametrize("content", [b"g\0r\0", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"])
def test_bytes_that_are_no_text_are_refused(tmp_path, content):
    (tmp_path / "a.py").write_bytes(content)
    with pytest.raises(simgen.InputError, match="Save it as UTF-8"):
        read_text(tmp_path / "a.py")


@pytest.mark.parametrize(
    ("written", "value"),
    [
        ("0360", 360),
        ("-010", -10),
        ("089", 89),
        ("1_000_000", 1_000_000),
        ("0x10", 16),
        ("00.50", 0.5),
        ("-.5", -0.5),
        ("1e-2", 0.01),
        ("3.", 3.0),
        ("-.inf", float("-inf")),
        ("1:30", "1:30"),
        ("18:30.5", "18:30.5"),
        ("2027-01-02", "2027-01-02"),
        ("'0360'", "0360"),
    ],
)
def test_a_value_in_yaml_is_what_a_person_would_read(written, value):
    read = parse_yaml(f"key: {written}", Path("a.yaml"))["key"]
    assert read == value
    assert type(read) is type(value)


def test_a_robot_file_with_a_leading_zero_has_that_many_beams():
    Path("robot.yaml").write_text("lidar: {beams: 0360}\n")
    assert simgen.load_robot("robot.yaml").lidar.beams == 360
