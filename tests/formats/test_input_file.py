import gzip
import os
import tempfile
from pathlib import Path

import pytest

from npi.formats import input_file as limits
from npi.formats.input_file import InputFile
from npi.model.diagnostics import InputError


@pytest.mark.parametrize(
    ("encoding", "name"),
    [
        ("utf-8", "Größe 主板"),
        ("utf-8-sig", "Größe"),
        ("utf-16", "Größe 主板"),
        ("utf-16-le", "Größe 主板"),
        ("utf-16-be", "Größe"),
        ("utf-32", "Größe"),
        ("cp1252", "Größe prüfen, 5 € “net”"),
        ("cp1250", "Montaż płyty głównej"),
        ("cp1251", "Сборка стойки"),
        ("gbk", "主板调试 老化测试"),
        ("cp950", "主機板測試"),
        ("cp932", "基板の立ち上げ"),
        ("cp949", "회로 개발"),
    ],
)
def test_head_text_and_lines_all_decode_it(encoding, name):
    source = InputFile.of_bytes("p.csv", f"id,name\r\n1,{name}\r\n".encode(encoding))
    assert source.head == source.text() == f"id,name\n1,{name}\n"
    assert list(source.lines()) == [(1, "id,name\n"), (2, f"1,{name}\n")]


def test_a_code_page_is_found_however_late_its_first_accent_comes():
    source = InputFile.of_bytes("p.csv", b"plain line\n" * 200_000 + "café\n".encode("cp1252"))
    assert list(source.lines())[-1] == (200_001, "café\n")


def test_one_damaged_byte_does_not_make_utf8_a_code_page():
    assert InputFile.of_bytes("log", "é ü 主板 ".encode() + b"\xff").text() == "é ü 主板 \ufffd"


def test_xml_is_decoded_as_it_declares():
    text = '<?xml version="1.0" encoding="windows-1253"?><a>Δ</a>'
    assert InputFile.of_bytes("p.xml", text.encode("cp1253")).text() == text


def test_an_endless_line_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "MAX_LINE_CHARACTERS", 100)
    with pytest.raises(InputError, match="log:2: This line is over"):
        list(InputFile.of_bytes("log", b"short\n" + b"x" * 500).lines())


def test_gzip_that_unpacks_out_of_all_proportion_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "MAX_WHOLE_BYTES", 2**20)
    bomb = InputFile.of_bytes("log.gz", gzip.compress((b"0" * 9999 + b"\n") * 2000))
    with pytest.raises(InputError, match="unpacks to over"):
        list(bomb.lines())


def test_a_pipe_can_be_read_again_and_leaves_no_copy_behind(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    reader, writer = os.pipe()
    with os.fdopen(reader):
        with os.fdopen(writer, "w") as pipe:
            pipe.write("a\nb\n")
        piped = InputFile.of_path(Path(f"/dev/fd/{reader}"))
        assert (piped.head, list(piped.lines())) == ("a\nb\n", [(1, "a\n"), (2, "b\n")])
    del piped
    assert not list(tmp_path.iterdir())
