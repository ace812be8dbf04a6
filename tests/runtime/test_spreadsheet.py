import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from leantok._runtime.spreadsheet import read_rows


def rows_of(text, delimiter=None):
    return list(read_rows(io.StringIO(text, newline=""), "a.csv", delimiter))


@pytest.mark.filterwarnings("ignore:.*look like rows")
@given(st.lists(st.lists(st.text('ก,;\t"\r\n ', max_size=4), min_size=2, max_size=3)), st.sampled_from(",;\t"))
def test_what_csv_writes_is_read_back(table, delimiter):
    file = io.StringIO(newline="")
    csv.writer(file, delimiter=delimiter).writerows(table)
    assert [cells for _, cells in rows_of(file.getvalue(), delimiter)] == table


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("a;1,5\r\nb;2\r\n", [(1, ["a", "1,5"]), (2, ["b", "2"])]),
        ("sep=|\na,b|c\n", [(2, ["a,b", "c"])]),
        ('"a;\nb;",1\nc,2', [(1, ["a;\nb;", "1"]), (3, ["c", "2"])]),
        ('"a,b"\nc\n', [(1, ["a,b"]), (2, ["c"])]),
        ('1\t2\n"a" b\t1\n"c\t2\nd\t3\n', [(1, ["1", "2"]), (2, ['"a" b', "1"]), (3, ['"c', "2"]), (4, ["d", "3"])]),
    ],
)
def test_the_delimiter_is_found_and_rows_know_their_line(text, rows):
    assert rows_of(text) == rows


def test_bad_quoting_names_its_line():
    with pytest.raises(ValueError, match=r"a\.csv:2: a quoted cell is never closed"):
        rows_of('a,b\nc,"d\ne,f\n')


def test_a_long_cell_is_read_and_the_csv_module_keeps_its_limit():
    limit = csv.field_size_limit()
    assert rows_of("a" * (limit + 1) + ",b") == [(1, ["a" * (limit + 1), "b"])]
    assert csv.field_size_limit() == limit
