import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from leantok import Segmenter, count_chunks, read_texts, train_bpe
from leantok.subword.training.counting import tasks
from tests.subword.training.oracle import learned


@pytest.fixture
def corpus(tmp_path, sample_path, monkeypatch):
    """Two files, each of several tasks."""
    monkeypatch.setattr(tasks, "LARGEST_TASK", 20_000)
    for copies in (2, 5):
        (tmp_path / f"{copies}.txt").write_bytes(sample_path.read_bytes() * copies)
    return read_texts(sorted(tmp_path.glob("*.txt")))


def test_any_executor_counts_readers_and_plain_iterables(corpus):
    with ThreadPoolExecutor(3) as executor:
        assert count_chunks(corpus, executor=executor) == count_chunks(corpus)
        texts = list(corpus) * 5
        assert count_chunks(iter(texts), executor=executor, memory_limit="20MB") == count_chunks(texts)


def test_dask_gives_the_same_merges(corpus, dask_client):
    options = {"pattern": "marks", "words": Segmenter("th", words=["แมวน้ำ"]), "min_freq": 8}
    expected = learned(train_bpe(corpus, 600, **options))
    assert learned(train_bpe(corpus, 600, executor=dask_client.get_executor(), **options)) == expected
    assert learned(train_bpe(list(corpus), 600, executor=dask_client, **options)) == expected


def test_equal_tasks_all_count(dask_client, monkeypatch):
    monkeypatch.setattr(tasks, "SENT_TASK", tasks.BATCH_SIZE)
    assert count_chunks(["ab " * 1000] * 400, executor=dask_client.get_executor())[b" ab"] == 999 * 400


def test_a_worker_that_dies_changes_nothing(corpus, dask_client, tmp_path):
    executor, marker = dask_client.get_executor(), str(tmp_path / "died")

    def die_once(function, part):
        try:
            os.mkdir(marker)
        except FileExistsError:
            return function(part)
        os._exit(1)

    class Unlucky:
        def submit(self, function, part):
            return executor.submit(die_once, function, part)

    assert count_chunks(corpus, executor=Unlucky()) == count_chunks(corpus)
    assert os.path.exists(marker)
