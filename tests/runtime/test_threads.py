import itertools
import threading

import pytest

from leantok._runtime.threads import ordered_map, thread_count


@pytest.mark.parametrize("threads", [1, 3])
def test_results_keep_their_order_and_little_is_read_ahead(threads):
    items = itertools.count()
    results = ordered_map(str, items, threads)
    assert list(itertools.islice(results, 50)) == [str(i) for i in range(50)]
    results.close()
    assert next(items) <= 50 + 2 * threads


def test_an_error_reaches_the_caller_and_leaves_no_thread():
    with pytest.raises(ZeroDivisionError):
        list(ordered_map(lambda n: 1 / (n - 5), range(100), 2))
    assert [thread for thread in threading.enumerate() if thread.name.startswith("leantok")] == []


@pytest.mark.parametrize("threads", [0, -1, 10**6])
def test_a_bad_thread_count_is_named(threads):
    with pytest.raises(ValueError, match=f"not {threads}"):
        thread_count(threads)
