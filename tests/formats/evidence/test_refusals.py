"""Files in no known format."""

import pytest

from npi.model.diagnostics import InputError
from tests.formats.evidence import tool_samples as tools
from tests.formats.evidence.reading import read


@pytest.mark.parametrize(
    ("content", "look", "remedy"),
    [
        (b"| NVIDIA-SMI 570.10  Driver Version: 570.10 |\n", "summary table of nvidia-smi", "nvidia-smi -q"),
        (b"0, NVIDIA H100, 61, 81559 MiB\n", "CSV with no header", "noheader"),
        (b"GPU: 0\n    PROCESS_INFO:\n        USAGE:\n", "other output of amd-smi", "amd-smi metric"),
        (b'[{"gpu": 0, "bdf": "0:1", "links": []}]', "other output of amd-smi", "amd-smi metric"),
        (b"===== test session starts =====\n", "pytest's console output", "--junitxml"),
        (b"<!DOCTYPE html><title>Sign in</title>", "a web page", "raw file"),
        (b"\x7fELF\n" + tools.HPL.encode(), "a program", "what it printed"),
        (b"%PDF-1.7\n", "a PDF", "tool itself wrote"),
        (b"\x00" * 257 + b"ustar" + b"\x00" * 250, "a tar archive", "Unpack"),
        (b"rack;flow\nr1;2,5\n", "a table with the columns rack, flow", "check and status"),
        (b'[{"rack": "r1", "flow": 2.5}]', "JSON with the keys rack, flow", "docs/readers.md"),
        (b'{"rack": "r1", "flow', "damaged JSON with the keys rack", "whole"),
        (b'<?xml version="1.0"?><report/>', "XML whose root is <report>", "JUnit"),
        (b"\n\x1b[1mflowtest 1.2\x1b[0m\n", 'text that begins "flowtest 1.2"', "docs/readers.md"),
    ],
)
def test_a_refusal_says_what_the_file_looks_like_and_what_to_do(content, look, remedy):
    with pytest.raises(InputError) as refused:
        read(content)
    (found,) = refused.value.diagnostics
    assert look in found.message and remedy in found.remedy
