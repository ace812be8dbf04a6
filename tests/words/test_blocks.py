import json
from array import array
from itertools import accumulate

import pytest

from leantok import Segmenter
from leantok.words.blocks import LineWriter, word_ends

ODD_LINES = [
    *[
        "",
        "\r\n",
        " ",
        "a",
        "é",
        "ก",
        "🙂",
        "กิน🙂 ข้าว 我们\r\n",
        "แมว\nกิน\r ปลา \n\n",
        'say "\\hi"\t\x00\x1f\x7f\u2028',
    ],
    *["x" * 31, "x" * 32, "x" * 33 + " y", "".join(map(chr, range(0x30))), "แมวกินปลา 我们 " * 4000],
]


def block(texts):
    data = [text.encode() for text in texts]
    return b"".join(data), array("q", accumulate(map(len, data)))


@pytest.mark.parametrize("keep_whitespace", [True, False])
@pytest.mark.parametrize(("lang", "repair"), [("th", False), ("zh", False), ("auto", True)])
def test_lines_hold_the_tokens_of_segment(sample_lines, lang, repair, keep_whitespace):
    segmenter = Segmenter(lang, keep_whitespace=keep_whitespace, repair=repair)
    texts = [*ODD_LINES, *sample_lines, "ปลา"]
    tokens = [segmenter.segment(text.rstrip("\r\n")) for text in texts]
    for separator in "|", "", "▁" * 20, None:
        lines = [json.dumps(line, ensure_ascii=False) if separator is None else separator.join(line) for line in tokens]
        writer = LineWriter(segmenter.engine, keep_whitespace, None if separator is None else separator.encode())
        assert writer.write(*block(texts)).decode() == "".join(line + "\n" for line in lines)


def test_word_ends_are_the_inner_cuts_that_follow_no_space(sample_lines):
    segmenter, texts = Segmenter("th"), [*ODD_LINES, *sample_lines]
    expected, end = [], 0
    for tokens in map(segmenter.segment, texts):
        for number, token in enumerate(tokens, 1):
            end += len(token.encode())
            expected += [end] * (number < len(tokens) and not token.endswith(" "))
    assert word_ends(segmenter.engine, *block(texts)).tolist() == expected


@pytest.mark.parametrize("ends", [[2, 1], [4], [-1]])
def test_ends_outside_the_block_are_refused(ends):
    with pytest.raises(ValueError, match="a document ends at"):
        LineWriter(Segmenter("th").engine, True, b"|").write(b"abc", array("q", ends))
