import pickle
import random
from collections import Counter

import pytest

from leantok import Entry, Segmenter, read_words
from tests.words.mecab.peers import DICTIONARIES, compile_rows, our_words, their_words

NOUNS = ("名詞", "NNG", "NNP")
FEATURES = {
    "ipadic": "名詞,固有名詞,一般,*,*,*,{0},ヨミ{1},ヨミ",
    "unidic": '名詞,固有名詞,一般,*,*,*,ヨミ,{0},{0},ヨミ,{0},ヨミ,固,*,*,*,*,ヨミ{1},ヨミ,ヨミ,ヨミ,*,*,"1,0",*,*',
    "ko": "NNP,*,T,{0},*,*,*,{1}",
}
SKYTREE = "東京スカイツリー,1288,1288,4569,名詞,固有名詞,一般,*,*,*,東京スカイツリー,ツリー,ツリー"
ASAKUSA = "浅草線直通,1285,1285,-500,名詞,一般,*,*,*,*,浅草線直通,アサクサセンチョクツウ,アサクサセンチョクツー"


def pieces_of(lines, count):
    """Stretches of real text that begin and end anywhere, so that they compete with the dictionary's words."""
    rng = random.Random(0)
    runs = [run for line in lines for run in line.replace(",", " ").replace('"', " ").split() if len(run) > 3]
    starts = ((run, rng.randrange(len(run) - 1)) for run in rng.choices(runs, k=count))
    return [run[start : start + rng.randint(1, 5)] for run, start in starts]


@pytest.mark.parametrize("name", DICTIONARIES)
def test_rows_with_ids_and_costs_give_mecabs_words_from_csv_and_compiled(name, corpus_lines, tmp_path):
    lang, folder = DICTIONARIES[name]
    lines, rng = corpus_lines(lang, 12_000), random.Random(1)
    ids = [f"{rng.randrange(1316)},{rng.randrange(1316)},{rng.randrange(-6000, 6000)}" for _ in range(30)]
    words = pieces_of(lines, 400) * 2  # each twice, and some with equal costs, so that ties are decided
    rows = [f"{word},{rng.choice(ids)},{FEATURES[name].format(word, i)}" for i, word in enumerate(words)]
    source = compile_rows(name, tmp_path / "user.dic", rows)
    expected = list(map(their_words(name, f'-u "{tmp_path / "user.dic"}"'), lines))
    assert expected != list(map(their_words(name), lines))
    for path in source, tmp_path / "user.dic":
        segmenter = pickle.loads(pickle.dumps(Segmenter(lang, dictionary=folder, words=path)))
        assert list(map(our_words(segmenter), lines)) == expected


def test_empty_korean_ids_are_filled_from_the_tag_as_mecab_does(corpus_lines, tmp_path):
    lines, rng = corpus_lines("ko", 8000), random.Random(2)
    tags = ["NNP,*,T", "NNP,인명,F", "NNP,지명,T", "NNG,*,F", "MAG,*,T", "VV,*,T"]
    rows = [f"{word},,,{rng.randrange(3000)},{rng.choice(tags)},{word},*,*,*,*" for word in pieces_of(lines, 300)]
    source = compile_rows("ko", tmp_path / "user.dic", rows)
    theirs = their_words("ko", f'-u "{tmp_path / "user.dic"}"')
    assert list(map(our_words(Segmenter("ko", words=source)), lines)) == list(map(theirs, lines))


def test_a_compiled_file_may_be_in_another_character_set(tmp_path):
    compile_rows("ipadic", tmp_path / "user.dic", [SKYTREE], "euc-jp")
    assert [entry.reading for entry in read_words(tmp_path / "user.dic")] == ["ツリー"]


@pytest.mark.parametrize(
    ("lang", "row", "text", "tags"),
    [
        ("ko", "잇팁,,,,NNP,*,T,잇팁,*,*,*,*", "잇팁은 좋다", ("잇팁", "NNP", "잇팁", "잇팁")),
        ("ja", "鬼滅の刃,,,,名詞,*,*,*,*,*,鬼滅,キメツ,*", "鬼滅の刃だ", ("鬼滅の刃", "名詞", "鬼滅", "キメツ")),
        ("ja", "かな駅,カスタム名詞,エキ", "かな駅へ", ("かな駅", "カスタム名詞", "かな駅", "エキ")),
        ("ja", "# Kuromoji\n朝青龍,朝青龍,アサ,カスタム人名", "朝青龍だ", ("朝青龍", "カスタム人名", "朝青龍", "アサ")),
        ("ja", "関西国際空港,関西 国際 空港,カン コク クウ,名詞", "関西国際空港へ", ("関西", "名詞", "関西", "カン")),
        ("ja", "word,lemma,reading\n鬼滅の刃,鬼滅,キメツ", "鬼滅の刃だ", ("鬼滅の刃", "名詞", "鬼滅", "キメツ")),
    ],
)
@pytest.mark.parametrize("options", [{}, {"lang": "auto", "repair": True}])
def test_short_rows_win_and_give_their_tags(tmp_path, lang, row, text, tags, options):
    (tmp_path / "user.csv").write_text(row, encoding="utf-8")
    word = Segmenter(**{"lang": lang, **options}, words=tmp_path / "user.csv").analyze(text)[0]
    assert (word.surface, word.pos, word.lemma, word.reading) == tags


@pytest.mark.parametrize(
    "save",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n\r\n"),
        lambda text: text.replace(",", "\t"),
        lambda text: "sep=;\n" + text.replace(",", ";"),
        lambda text: "ユーザー辞書\n表層形,左文脈ID,右文脈ID,コスト,品詞\n" + text.replace("\n", ",,\n"),
    ],
)
def test_rows_are_read_however_they_were_saved(tmp_path, save):
    clean = f"{SKYTREE}\n{ASAKUSA}\n"
    (tmp_path / "clean.csv").write_bytes(clean.encode())
    (tmp_path / "SAVED.CSV").write_bytes(save(clean).encode())
    assert [entry.cost for entry in read_words(tmp_path / "clean.csv")] == [4569, -500]
    assert read_words(tmp_path / "SAVED.CSV") == read_words(tmp_path / "clean.csv")


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("猫,1,1,4x,名詞", r"user.csv:3: the cost '4x' is not a whole number"),
        ("猫,1,1,40000,名詞", r"user.csv:3: the cost '40000'"),
        ("猫,5000,1,0,名詞", r"'猫' has the context IDs 5000 and 1, which are past"),
        ("子猫,子 犬,コ イヌ,名詞", r"user.csv:3: the parts '子 犬' do not make up"),
    ],
)
def test_a_bad_row_is_named(tmp_path, row, message):
    (tmp_path / "user.csv").write_text(f"{SKYTREE}\n{ASAKUSA}\n{row}\n", encoding="utf-8")
    with pytest.raises(ValueError, match=message):
        Segmenter("ja", words=tmp_path / "user.csv")


def test_a_compiled_file_of_another_dictionary_or_kind_is_refused(tmp_path):
    compile_rows("ipadic", tmp_path / "user.dic", [SKYTREE])
    with pytest.raises(ValueError, match="compiled for another dictionary"):
        Segmenter("ja", dictionary=DICTIONARIES["unidic"][1], words=tmp_path / "user.dic")
    with pytest.raises(ValueError, match="not a user dictionary"):
        read_words(f"{DICTIONARIES['ipadic'][1]}/unk.dic")


@pytest.mark.parametrize("lang", ["ja", "ko"])
def test_known_nouns_change_few_lines_and_new_compounds_win(lang, corpus_lines):
    lines = corpus_lines(lang, 1_000_000)[::10]
    analyses = list(map(Segmenter(lang).analyze, lines))
    nouns = Counter(word.surface for words in analyses for word in words if word.pos in NOUNS)
    cut = Segmenter(lang, words=[noun for noun, _ in nouns.most_common(2000)]).segment
    changed = sum(cut(line) != [word.surface for word in words] for line, words in zip(lines, analyses, strict=True))
    assert changed < 0.02 * len(lines)

    lines, analyses = lines[:300], analyses[:300]
    fours = (words[i : i + 4] for words in analyses for i in range(len(words) - 3))
    pairs = (four[1:3] for four in fours if [word.pos in NOUNS for word in four] == [False, True, True, False])
    compounds = Counter(first.surface + second.surface for first, second in pairs)
    cut = Segmenter(lang, words=list(compounds)).segment
    assert (Counter(token for line in lines for token in cut(line)) & compounds).total() > 0.95 * compounds.total()


@pytest.mark.parametrize(("lang", "frame"), [("ja", "今日は{}を見た"), ("ko", "오늘은 {}를 본다")])
def test_any_character_may_be_in_a_user_word(lang, frame):
    for word in (
        "C++",
        "a,b",
        '"x"',
        "🙂猫",
        "𠮷野家",
        "猫 ",
        " 猫 犬",
        "猫\n犬",
        "猫\0犬",
        "a\ud800b",
        "\uffff猫",
        "（笑）",
    ):
        assert word.lstrip() in [found.surface for found in Segmenter(lang, words=[word]).analyze(frame.format(word))]


def test_an_entrys_tags_and_cost_are_followed():
    entry = Entry("東京", pos="名詞,固有名詞,人名", lemma="とうきょう", reading="アズマキョウ")
    word = Segmenter("ja", words=[entry]).analyze("東京に行く")[0]
    assert (word.features[:3], word.lemma, word.reading) == (("名詞", "固有名詞", "人名"), "とうきょう", "アズマキョウ")
    assert Segmenter("ja", words=[Entry("猫が", cost=-20_000)]).segment("猫が走る") == ["猫が", "走る"]
    assert Segmenter("ja", words=[Entry("猫が", cost=30_000)]).segment("猫が走る") == ["猫", "が", "走る"]
