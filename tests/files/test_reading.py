import pytest

import simgen
from simgen.files.reading import read_text

TEXT = "# café\nground(8, 8)\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_text_reads_the_same_however_it_was_saved(tmp_path, encoding, ending):
    (tmp_path / "a.py").write_bytes(TEXT.replace("\n", ending).encode(encoding))
    assert read_text(tmp_path / "a.py") == TEXT


@pytest.mark.parametrize("content", [TEXT.encode("cp1252"), b"g\0r\0", b"\x89PNG\r\n"])
def test_other_bytes_are_refused_and_not_guessed_at(tmp_path, content):
    (tmp_path / "a.py").write_bytes(content)
    with pytest.raises(simgen.InputError, match="Save it as UTF-8"):
        read_text(tmp_path / "a.py")
