import os

import pytest

from leantok._runtime.wildcards import expand_wildcards


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    os.mkdir("set [1]")
    for name in ("b.txt", "a.txt", ".hidden.txt", "c.csv", "set [1]/d.txt"):
        (tmp_path / name).touch()


@pytest.mark.parametrize(
    ("paths", "expected"),
    [
        (["c.csv", "*.txt", "-", "absent"], ["c.csv", "a.txt", "b.txt", "-", "absent"]),
        (["set [1]/?.txt"], ["set [1]/d.txt"]),
        (["**"], ["a.txt", "b.txt", "c.csv", "set [1]/d.txt"]),
    ],
)
def test_matches_come_sorted_in_the_patterns_place(paths, expected):
    assert [path.replace(os.sep, "/") for path in expand_wildcards(paths)] == expected


def test_a_pattern_that_matches_nothing_is_an_error():
    with pytest.raises(FileNotFoundError, match=r"No file matches.*\*\.jsonl"):
        expand_wildcards(["a.txt", "*.jsonl"])


@pytest.mark.skipif(os.name != "posix", reason="needs a file with * in its name")
def test_a_files_own_name_is_no_pattern(tmp_path):
    (tmp_path / "*.txt").touch()
    assert expand_wildcards(["*.txt"]) == ["*.txt"]
