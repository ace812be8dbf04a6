from itertools import accumulate, product

import pytest
from pythainlp.tokenize import tcc as classic
from pythainlp.tokenize import tcc_p

import leantok
from leantok.compat import pythainlp as compat
from tests.words.nasty import THAI_LETTERS, THAI_PIECES, texts

RULE_PARTS = [*THAI_LETTERS, "เก", "เกก", "แก", "แกก", "ีย", "ี่ย", "ือ", "ก์", "กก์", "กิ์", "กกุ์", "ก|์", "รร", "าะ", "\n", " "]


@pytest.mark.parametrize(("ours", "theirs"), [(leantok.tcc, tcc_p.segment), (compat.tcc.segment, classic.segment)])
def test_clusters_equal_pythainlps(ours, theirs):
    for text in [
        *map("".join, product(RULE_PARTS, repeat=2)),
        *texts(RULE_PARTS, 20_000, 8),
        *texts(THAI_PIECES, 2000),
    ]:
        assert ours(text) == theirs(text), ascii(text)


def test_a_text_that_is_scanned_from_a_space_too_has_pythainlps_clusters():
    for parts in zip(*(texts(RULE_PARTS, 3000, 10, seed) for seed in range(3)), strict=True):
        text = " ".join(parts)
        assert leantok.tcc(text) == tcc_p.segment(text), ascii(text)


def test_positions_equal_pythainlps():
    for text in ["", "\n", *texts(THAI_PIECES, 2000)]:
        assert leantok.tcc_pos(text) == tcc_p.tcc_pos(text)
        assert leantok.tcc_pos_array(text) == tcc_p.tcc_pos_array(text)
    assert type(leantok.tcc_pos_array("")) is bytearray


def test_a_long_text_is_cut_as_its_lines_are():
    line = "เปลี่ยนแปลงการ์ตูนจันทร์ "
    text, clusters = line * 50_000, tcc_p.segment(line) * 50_000
    assert leantok.tcc(text) == clusters
    assert [i for i, mark in enumerate(leantok.tcc_pos_array(text)) if mark] == list(accumulate(map(len, clusters)))


@pytest.mark.parametrize("function", [leantok.tcc, leantok.tcc_pos, leantok.tcc_pos_array])
def test_a_non_string_is_refused(function):
    with pytest.raises(TypeError, match="NoneType"):
        function(None)
