"""Work in separate processes, released together."""

import multiprocessing
import traceback

WAIT_SECONDS = 300

forking = multiprocessing.get_context("fork")  # a fresh interpreter would spend seconds on imports


def at_once(calls):
    """Each call is a function and its arguments. Close every store first: connections must not be forked."""
    start, results = forking.Barrier(len(calls)), forking.Queue()

    def run(index, function, *arguments):
        try:
            start.wait(WAIT_SECONDS)
            results.put((index, function(*arguments), None))
        except Exception:
            results.put((index, None, traceback.format_exc()))

    processes = [forking.Process(target=run, args=(index, *call)) for index, call in enumerate(calls)]
    for process in processes:
        process.start()
    try:
        values = {}
        for _ in processes:
            index, value, failure = results.get(timeout=WAIT_SECONDS)
            values[index] = value
            assert failure is None, failure
        return [values[index] for index in range(len(calls))]
    finally:
        for process in processes:
            process.kill()
            process.join()
