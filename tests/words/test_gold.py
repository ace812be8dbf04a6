import pytest

from leantok.words.gold import checked_sentences, parse_gold


def row(number, form, misc="_"):
    return "\t".join([number, form, *"_" * 7, misc]) + "\n"


def test_lines_are_split_at_the_bar_whatever_their_ends():
    lines = ["#tag|ฉัน| |รัก \r\n", "\n", "a||b|\r", "c|d"]
    assert parse_gold(lines, "g") == [["#tag", "ฉัน", " ", "รัก"], ["a", "b"], ["c", "d"]]


def test_conllu_gives_the_text_as_it_is_written():
    lines = [
        "# text = a|b\n",
        *[row("1-2", "du"), row("1", "de"), row("2", "le"), row("2.1", "ghost")],
        *[row("3", "pain", "Gloss=x|SpaceAfter=No"), row("4", "|"), "\n"],
        *[row("1", "học sinh"), row("2", "#")],
    ]
    assert parse_gold(lines, "g") == [["du", " ", "pain", "|"], ["học sinh", " ", "#"]]


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["\n"], "g: the file has no sentences"),
        (["words between spaces\n"], r"g: no line has a \|"),
        ([row("1", "a"), "2\tb\n"], "g:2: expected a CoNLL-U word"),
        ([row("1", "a", "A=1|B=2").replace("\t", " ")], "g:1: .* between tabs"),
    ],
)
def test_what_is_no_gold_file_is_refused(lines, message):
    with pytest.raises(ValueError, match=message):
        parse_gold(lines, "g")


@pytest.mark.parametrize("gold", ["a|b", ["a|b"], [["a", 1]]])
def test_a_sentence_is_a_list_of_strings(gold):
    with pytest.raises(TypeError, match="str"):
        list(checked_sentences(gold))
