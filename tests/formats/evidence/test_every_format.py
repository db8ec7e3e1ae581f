"""What holds for all formats. Set NPI_FUZZ_ROUNDS to fuzz for longer."""

import gzip
import math
import os
import random
import re
from datetime import UTC, datetime
from pathlib import Path

import pytest

from npi.formats.evidence import FORMATS, format_of, read_results
from npi.formats.input_file import MAX_LINE_CHARACTERS, InputFile
from npi.model.diagnostics import InputError
from tests.formats.evidence.reading import read
from tests.formats.evidence.samples import SAMPLES, health_check, lines, nccl_log, typed

TEXTS = sorted(set(SAMPLES) - {"OTLP protobuf"})
ROUNDS = int(os.environ.get("NPI_FUZZ_ROUNDS", 50))
ODD_VALUES = [
    *(b"null", b"true", b"[]", b"{}", b'""', b'"x"', b"[1]", b'{"a":1}', b"[[]]", b"[null]", b'"\\ud800"'),
    *(b"-1", b"0", b"1e999", b"1e308", b"NaN", b"9" * 30, b"9" * 5000, b"0.0000001", b"99", b"\xc2\xb2"),
    *(b"\x00", b"\xff", b"\n", b"|", b",", b" ", b"[" * 2000, b"n[1-9999999]"),
]
TOKEN = re.compile(rb'"[^"\n]*"|\[[^\[\]\n]*\]|\{[^{}\n]*\}|[\w.]+')


def test_every_format_has_a_sample_and_is_documented():
    docs = Path(__file__).parents[3] / "docs"
    manual = (docs / "evidence.md").read_text() + (docs / "tools.md").read_text()
    assert {form.name for form in FORMATS} == set(SAMPLES)
    assert [form.name for form in FORMATS if f"| {form.name} |" not in manual] == []


@pytest.mark.parametrize("name", sorted(SAMPLES))
def test_a_format_is_recognised_by_content_gzipped_or_not(name):
    plain = read(SAMPLES[name])
    assert format_of(InputFile.of_bytes("x.txt", SAMPLES[name])).name == name
    assert plain.results and not plain.errors
    assert read(gzip.compress(SAMPLES[name])).results == plain.results


@pytest.mark.parametrize("name", TEXTS)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_gives_the_same_results(name, encoding):
    saved = SAMPLES[name].decode().replace("\n", "\r\n").encode(encoding)
    assert read(saved).results == read(SAMPLES[name]).results


@pytest.mark.parametrize("name", TEXTS)
def test_supplying_another_time_cannot_make_a_result_new(name):
    first, second = (read(SAMPLES[name], time=datetime(2027, 3, day, tzinfo=UTC)) for day in (9, 20))
    assert first.results == second.results


@pytest.mark.parametrize(
    "name",
    ["nccl-tests", "nccl-tests JSON", "dcgmi diag", "nvbandwidth", "MLPerf log", "OCP Test and Validation"],
)
def test_a_run_cut_off_anywhere_before_its_verdict_is_never_green(name):
    whole = SAMPLES[name]
    for length in range(1, len(whole) - 8, 7):
        try:
            assert read(whole[:length]).green == []
        except InputError as error:
            assert "not in a known evidence format" in str(error)


def test_supplied_values_fill_only_what_the_file_lacks():
    result = read(lines(typed(health_check())), node="other", group="ads", stack="prod", gpus=8).results[0]
    assert (result.node, result.group, result.stack, result.gpus) == ("n01", "ads", "prod", 8)


def test_a_log_is_recognised_behind_any_amount_of_other_text():
    assert read("launcher: waiting for nodes\n" * 20_000 + nccl_log()).statuses("nccl run") == ["pass"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"", "is empty"), (b"Dear team,\n", "not in a known"), (b'{"train/loss": 1}', "not in a known")],
)
def test_a_file_that_is_not_evidence_is_refused(content, cause):
    with pytest.raises(InputError, match=cause):
        read(content)


def test_an_endless_line_is_refused():
    with pytest.raises(InputError, match="line is over"):
        read(gzip.compress(SAMPLES["GCM file sink"] + b"x" * MAX_LINE_CHARACTERS, 1))


def test_appended_lines_are_read_alone_and_keep_their_numbers():
    form = format_of(InputFile.of_bytes("log", SAMPLES["GCM file sink"]))
    appended = InputFile.of_bytes("log", b"garbage\n" + lines(typed(health_check())).encode())
    bad, good = read_results(appended, form=form, first_line=41)
    assert (form.by_line, bad.line, good.origin) == (True, 41, "log:42")


def mutated(data, chance):
    for _ in range(chance.choice((1, 1, 2, 4))):
        start = chance.randrange(len(data) + 1)
        end = min(len(data), start + chance.choice((1, 5, 80)))
        token = TOKEN.search(data, start)
        rows = data.split(b"\n")
        chance.shuffle(rows)
        replaced = data[: token.start()] + chance.choice(ODD_VALUES) + data[token.end() :] if token else data
        edits = (data[:start], data[:start] + data[end:], data[:end] + data[start:], b"\n".join(rows))
        data = chance.choice((*edits, *[replaced] * 6))
    return data


@pytest.mark.parametrize("name", sorted(SAMPLES))
def test_a_damaged_file_gives_sound_results_or_a_message(name):
    chance = random.Random(name)
    for _ in range(ROUNDS):
        try:
            got = read(mutated(SAMPLES[name], chance))
        except InputError:
            continue
        assert got.results or got.diagnostics
        for result in got.results:
            assert_sound(result)


def assert_sound(result):
    assert bool(result.check) != bool(result.metric)
    assert result.status or (result.metric and result.value is not None)
    assert result.value is None or (type(result.value) is float and math.isfinite(result.value))
    assert result.time is None or result.time.tzinfo is not None
    assert result.gpus is None or 0 < result.gpus < 2**31
    named = ("check", "metric", "unit", "node", "device", "job", "workload", "run_by", "build", "message")
    texts = [*(getattr(result, name) for name in named), *result.labels, *result.labels.values()]
    assert "".join(text for text in texts if text is not None).encode()


@pytest.mark.parametrize("name", ["kernel log", "nccl-tests", "torchtitan or Megatron log"])
def test_a_log_pasted_with_no_break_spaces_gives_the_same_results(name):
    assert read(SAMPLES[name].replace(b" ", "\u00a0".encode())).results == read(SAMPLES[name]).results
