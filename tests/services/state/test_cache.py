import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext

import pytest

from npi.services.state.cache import Cache


def test_those_who_ask_at_the_same_time_share_one_computation():
    memo, all_waiting = Cache(1), threading.Barrier(8, timeout=30)

    def waiting():
        all_waiting.wait()
        return nullcontext()

    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(lambda _: memo.get_or_compute("key", object, waiting=waiting), range(8)))
    assert len(set(answers)) == 1


def test_nobody_is_told_to_wait_for_a_value_that_is_there():
    memo = Cache(1)
    assert memo.get_or_compute("key", object) is memo.get_or_compute("key", object, waiting=pytest.fail)


def test_a_new_version_replaces_the_old():
    memo = Cache(10)
    first = memo.get_or_compute("key", object, version=1)
    assert memo.get_or_compute("key", object, version=2) is not first
    assert memo.get_or_compute("key", object, version=1) is not first


def test_heavy_values_push_out_the_least_recently_used():
    memo = Cache(10)
    old, recent = (memo.get_or_compute(key, object, weight=4) for key in ("old", "recent"))
    memo.get_or_compute("new", object, weight=4)
    assert memo.get_or_compute("recent", object) is recent
    assert memo.get_or_compute("old", object) is not old


def test_a_value_heavier_than_the_whole_is_kept_alone():
    memo = Cache(10)
    assert memo.get_or_compute("key", object, weight=11) is memo.get_or_compute("key", object, weight=11)


def test_a_failure_is_not_remembered():
    memo = Cache(1)
    with pytest.raises(ZeroDivisionError):
        memo.get_or_compute("key", lambda: 1 / 0)
    assert memo.get_or_compute("key", lambda: 1) == 1
