import os

import pytest

from npi.connectors.allowlist import allowed_folders
from npi.connectors.files import finding
from npi.connectors.files.finding import Search
from npi.model.diagnostics import InputError
from tests.connectors.pulling import put
from tests.support.people import result_line

NAMES = ["a1.log", "a2.log", "a2.log.1", "a2.log.bak", "b (1).log", ".a3.log", "x/a4.log", "x/y/a5.log"]


@pytest.mark.parametrize(
    ("pattern", "found"),
    [
        ("a?.log", ["a1.log", "a2.log", "a2.log.1"]),
        ("a[!2-9].log", ["a1.log"]),
        ("*[1].log", ["a1.log"]),
        ("b (1).*", ["b (1).log"]),
        (".*", [".a3.log"]),
        ("*/*.log", ["x/a4.log"]),
        ("**/**/a[3-5].log", ["x/a4.log", "x/y/a5.log"]),
    ],
)
def test_a_pattern_matches_as_in_a_shell_with_rotated_copies(folder, pattern, found):
    for name in NAMES:
        put(folder / name, "")
    files = Search(allowed_folders()).files(f"{folder}/{pattern}")
    assert sorted(str(each.path.relative_to(folder)) for each in files) == found


def test_a_pattern_through_too_many_files_is_refused(folder, monkeypatch):
    monkeypatch.setattr(finding, "MAX_ENTRIES", 3)
    for name in NAMES:
        put(folder / name, "")
    with pytest.raises(InputError, match="over 3 files"):
        Search(allowed_folders()).files(f"{folder}/**/*")


def test_a_pattern_of_any_depth_counts_each_file_and_folder_once(folder, monkeypatch):
    monkeypatch.setattr(finding, "MAX_ENTRIES", len([*NAMES, "x", "x/y"]))
    for name in NAMES:
        put(folder / name, "")
    assert len(Search(allowed_folders()).files(f"{folder}/**/a5.log")) == 1


def test_with_no_setting_no_folder_is_read_and_the_message_names_it(atlas, tmp_path):
    atlas.connect({"kind": "files", "path": str(put(tmp_path / "r.jsonl", result_line()))})
    assert "add a folder to NPI_SOURCE_FOLDERS" in atlas.failure()
    assert atlas.stored("xid errors") == []


@pytest.mark.parametrize(
    "pattern",
    ["allowed-not/*", "*/r.jsonl", "allowed/door/r.jsonl", "allowed/d*/r.jsonl", "allowed/link.jsonl"],
)
def test_nothing_outside_the_allowed_folders_is_read(atlas, folder, tmp_path, pattern):
    outside = put(tmp_path / "allowed-not/r.jsonl", result_line())
    (folder / "door").symlink_to(outside.parent)
    (folder / "link.jsonl").symlink_to(outside)
    atlas.connect({"kind": "files", "path": f"{tmp_path}/{pattern}"})
    assert "outside the allowed folders" in atlas.failure()
    assert atlas.stored("xid errors") == []


def test_links_within_the_folders_are_followed_and_loops_and_pipes_do_not_hang(atlas, folder):
    (folder / "latest.jsonl").symlink_to(put(folder / "runs/1.txt", result_line()))
    (folder / "runs/loop").symlink_to(folder)
    os.mkfifo(folder / "pipe.jsonl")
    atlas.connect({"kind": "files", "path": f"{folder}/**/*.jsonl"})
    assert atlas.counts() == (1, 0, 0)


@pytest.mark.parametrize(
    ("pattern", "cause"),
    [("*.jsonl", "No file matches"), ("gone/*", "No such file"), ("[9-0]", "is not a pattern")],
)
def test_a_pattern_that_finds_nothing_is_a_failure(atlas, folder, pattern, cause):
    atlas.connect({"kind": "files", "path": f"{folder}/{pattern}"})
    assert cause in atlas.failure()


def test_a_name_that_is_not_text_can_be_stored_and_reported(atlas, folder):
    put(folder / os.fsdecode(b"caf\xe9.jsonl"), result_line() + b"{oops\n")
    atlas.connect({"kind": "files", "path": f"{folder}/*"})
    assert atlas.counts() == (1, 0, 1)
    assert "caf\ufffd.jsonl:2" in atlas.health.last_error
