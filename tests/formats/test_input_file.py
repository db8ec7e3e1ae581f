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
        ("cp1252", "café"),
        ("utf-8", "\u2705\u274c"),
        ("utf-8", "é è à"),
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


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-16-be", "cp949"])
@pytest.mark.parametrize("shift", range(3))
def test_the_sample_of_a_long_file_is_not_cut_inside_a_character(encoding, shift):
    text = "x" * shift + "1,회로 개발,전원 검증\n" * 2000
    assert InputFile.of_bytes("p.csv", text.encode(encoding)).text() == text


@pytest.mark.parametrize("zeros", [1, 7, 40, 41, 4096])
def test_zeros_in_a_log_do_not_make_it_utf16(zeros):
    text = "kernel: up\n" * 9 + "\0" * zeros + "kernel: 45 °C\n"
    assert InputFile.of_bytes("log", text.encode()).text() == text


@pytest.mark.parametrize(
    ("encoding", "name"),
    [
        ("cp1252", "Première pièce, señal"),
        ("gbk", "主板调试 老化测试"),
        ("cp950", "主機板測試"),
        ("utf-16-le", "\ufeffa"),
        ("UTF8", "\ufeffé"),
    ],
)
def test_a_given_encoding_is_used_without_a_note(encoding, name):
    source, text = (
        InputFile.of_bytes("p.csv", f"{name}\n".encode(encoding), encoding),
        name.lstrip("\ufeff") + "\n",
    )
    assert (source.head, source.text(), list(source.lines())) == (text, text, [(1, text)])
    assert not source.encoding_notes()


def test_bytes_that_are_not_in_the_given_encoding_are_replaced_and_noted():
    source = InputFile.of_bytes("log", "é ü 主板 ".encode() + b"\xff\n", "utf-8")
    assert source.text() == "é ü 主板 \ufffd\n"
    assert "not utf-8" in source.encoding_notes()[0].message


def test_utf16_that_is_named_without_its_byte_order_is_bad_input():
    source = InputFile.of_bytes("p.csv", b"id,name\n", "utf-16")
    with pytest.raises(InputError, match="It is not in utf-16"):
        _ = source.head
    with pytest.raises(InputError, match="BOM"):
        list(source.lines())


@pytest.mark.parametrize("name", ["klingon", "hex", "rot13", "unicode_escape", "undefined", "a\0"])
def test_an_unknown_encoding_is_refused(name):
    with pytest.raises(InputError, match="is not a text encoding"):
        InputFile.of_bytes("p.csv", b"id", name)


@pytest.mark.parametrize(
    ("command", "text"),
    [
        (["schedule"], "id,name,duration\n1,Montáž skříně,2\n"),
        (["evidence", "parse"], "check,status,time\nMontáž skříně,pass,2027-03-01\n"),
    ],
)
def test_a_guess_is_noted_and_the_option_corrects_it(npi, tmp_path, command, text):
    (path := tmp_path / "saved.csv").write_bytes(text.encode("cp1250"))
    assert "--encoding" in npi(*command, str(path)).err
    named = npi(*command, str(path), "--encoding", "cp1250")
    assert ("skříně" in named.out, "Unicode" in named.err) == (True, False)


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
