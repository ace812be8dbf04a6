import itertools
from array import array

import pytest
from hypothesis import given
from hypothesis import strategies as st

from leantok.corpus.readers.lines import check_utf8, decode_documents

EDGES = [
    0x0A,
    0x7F,
    0x80,
    0x8F,
    0x90,
    0x9F,
    0xA0,
    0xBF,
    0xC0,
    0xC1,
    0xC2,
    0xDF,
    0xE0,
    0xE1,
    0xED,
    0xEF,
    0xF0,
    0xF4,
    0xF5,
]


def expected(data):
    try:
        return data.decode().count("\n")
    except UnicodeDecodeError:
        return -1


@pytest.mark.parametrize("padding", [0, 124, 126, 254])
def test_every_sequence_of_edge_bytes_is_judged_as_python_judges_it(padding):
    samples = [b"a" * padding + bytes(edges) for edges in itertools.product(EDGES, repeat=4)]
    assert [data for data in samples if check_utf8(data) != expected(data)] == []


@given(st.text(max_size=200), st.integers(0, 2000), st.binary(max_size=2))
def test_damage_anywhere_in_a_long_text_is_found(text, position, damage):
    data = ("ไทย\n" * 40 + text).encode()
    data = data[: position % len(data)] + damage + data[position % len(data) + 1 :]
    assert check_utf8(data) == expected(data)


def test_line_feeds_are_counted_past_a_byte():
    assert check_utf8(b"\n" * 1000) == 1000


@pytest.mark.parametrize("ends", [[9], [2, 1], [-1]])
def test_ends_outside_the_data_are_refused(ends):
    with pytest.raises(ValueError, match="a document ends at"):
        decode_documents(b"abc", array("q", ends))
