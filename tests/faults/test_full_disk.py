"""The disk may fill at any point of a change."""

import resource
import shutil
import subprocess
from contextlib import closing, contextmanager, suppress

import pytest

from npi.store.database import Store, StoreUnavailable
from tests.faults.contents import contents, contents_at
from tests.faults.steps import add_results, load_program, run, verifies
from tests.store.processes import at_once

KB = 1024


class Disk:
    """A small file system, where one may be mounted. Elsewhere a limit on the size of files stands in."""

    def __init__(self, folder):
        self.folder, self.url, self.mounted = folder, f"sqlite:///{folder / 'npi.db'}", False
        with suppress(OSError, subprocess.CalledProcessError):
            command = ["mount", "-t", "tmpfs", "-o", "size=8m", "tmpfs", folder]
            subprocess.run(command, check=True, capture_output=True)
            self.mounted = True

    @contextmanager
    def leaving(self, room):
        """For a child process: the limit would also stop pytest's own files."""
        filler, limits = self.folder / "filler", resource.getrlimit(resource.RLIMIT_FSIZE)
        if self.mounted:
            filler.write_bytes(bytes(shutil.disk_usage(self.folder).free - room))
        else:
            resource.setrlimit(resource.RLIMIT_FSIZE, (room, limits[1]))
        try:
            yield
        finally:
            filler.unlink(missing_ok=True)
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)


@pytest.fixture
def disk(tmp_path_factory):
    made = Disk(tmp_path_factory.mktemp("disk"))
    yield made
    if made.mounted:
        subprocess.run(["umount", made.folder], check=True)


def refusals_until_it_fits(disk, step, before):
    """With a little more room each time."""
    for refusals, room in enumerate(range(0, 1000 * KB, 24 * KB)):
        with disk.leaving(room), suppress(StoreUnavailable):
            run(step, disk.url)
            return refusals
        assert contents_at(disk.url) == before
    raise AssertionError("It never fitted")


def test_a_change_that_does_not_fit_leaves_nothing_and_one_that_was_acknowledged_is_kept(disk, history):
    for name, step, before, after in history:
        assert at_once([(refusals_until_it_fits, disk, step, before)]) > [0], name
        assert contents_at(disk.url) == after, name
    with closing(Store(disk.url)) as store:
        assert verifies(store)


def fill_up_and_recover(disk):
    with closing(Store(disk.url)) as store:
        load_program(store)
        before = contents(store)
        with disk.leaving(16 * KB), pytest.raises(StoreUnavailable, match=r"disk.*Nothing was changed"):
            add_results(store, hour=9, each_node=500)
        assert contents(store) == before
        return add_results(store, hour=9, each_node=500).added


def test_a_store_that_stays_open_works_again_once_there_is_room(disk):
    assert at_once([(fill_up_and_recover, disk)]) == [2000]
