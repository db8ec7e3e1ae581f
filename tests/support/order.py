"""Starts the slow files first, so that no core is idle while the last one ends."""

SLOWEST_FIRST = (
    "tests/faults/test_kills.py",  # these fork, which costs least while the process is small
    "tests/worker/test_kills.py",
    "tests/connectors/test_real_slurm.py",  # mostly waits, while the start-up checks use the cores
    "tests/dashboard/test_pages.py",  # these make the samples' stores, for which other files would wait
    "tests/test_samples.py",
    "tests/services/state/",
    "tests/store/",
    "tests/dashboard/",
    "tests/rehearsal/",
    "tests/reports/",
    "tests/docs/",
    "tests/worker/",
    "tests/api/",
    "tests/cli/",
    "tests/faults/",
    "tests/connectors/",
    "tests/limits/",
    "tests/access/",
    "tests/services/",
    "tests/schedule/",
)


def pytest_collection_modifyitems(items):
    def rank(item):
        return [*map(item.nodeid.startswith, SLOWEST_FIRST), True].index(True)

    items.sort(key=rank)
