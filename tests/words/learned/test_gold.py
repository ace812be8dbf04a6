import pytest

from leantok.words.learned.gold import checked_sentences, parse_gold


def row(number, form, misc="_"):
    return "\t".join([number, form, *"_" * 7, misc]) + "\n"


def test_lines_are_split_at_the_bar_whatever_their_ends():
    lines = ["#tag|ฉัน| |รัก \r\n", "\n", "a||b|\r", "c|d"]
    assert parse_gold(lines, "g") == [["#tag", "ฉัน", " ", "รัก"], ["a", "b"], ["c", "d"]]


SENTENCES = [["2004", "年", *"我们在北京大学读书", "。"], ["他", "说", '"', "A", "|", "B", '"', ",", "好"]]


@pytest.mark.parametrize("space", [" ", "  ", "\t", "\u3000", "\u00a0"])
@pytest.mark.parametrize("end", ["\n", "  \r\n"])
def test_words_between_spaces_of_any_kind_are_read(space, end):
    lines = ["\ufeff" + space.join(words) + end for words in SENTENCES]
    assert parse_gold([*lines, end], "g") == SENTENCES


def test_the_quotes_of_a_spreadsheet_are_no_text_but_those_of_a_sentence_are():
    assert parse_gold(['"他 说 "" 好 "" , 走"', "她 来"], "g") == [
        ["他", "说", '"', "好", '"', ",", "走"],
        ["她", "来"],
    ]
    assert parse_gold(['"|好|"'], "g") == parse_gold(['" 好 "'], "g") == [['"', "好", '"']]


def test_a_format_that_is_named_is_not_doubted():
    assert parse_gold(["a/b c|d"], "g", "spaces") == [["a/b", "c|d"]]
    assert parse_gold(["a b"], "g", "bars") == [["a b"]]
    with pytest.raises(ValueError, match="no gold format 'x'"):
        parse_gold(["a b"], "g", "x")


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
        (["一行没有空格\n"], r"g: no line has a \| or a space"),
        (["迈向/v  充满/v  希望/n\n"], "g: its words, such as '迈向/v', have tags"),
        (["北\tB\n", "京\tE\n"], "g: its lines, .* with tags"),
        (["猫\t名詞,一般,*\n", "EOS\n"], "g: its lines, .* with tags"),
        (["เด็กนักเรียนอ่านหนังสือในห้องสมุด วันนี้ฉันไปโรงเรียนทุกวันเลย\n"], "running text.*--gold-format"),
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
