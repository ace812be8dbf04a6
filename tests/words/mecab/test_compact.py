"""Compact dictionaries. The oracle is the folder that each was made from, which the other tests hold to MeCab."""

import gzip
import pickle
import random
import shlex
import struct
import tracemalloc
from pathlib import Path

import fugashi
import pytest
from hypothesis import given
from hypothesis import strategies as st

from leantok import Dictionary, Entry, Segmenter
from leantok._runtime.mapped import Tables, write_tables
from leantok.cli import main
from leantok.words.mecab.compiling import compile_dictionary
from leantok.words.mecab.word_file import RECORD, read_header
from tests.mecab_folder import write_dictionary
from tests.words.mecab.peers import DICTIONARIES, PIECES, compile_rows, our_words

KEPT = Path(__file__).parents[2] / "formats" / "mecab-1.mecab.gz"
LETTERS = "가나무사람𠮷a"
TAGS = ["NNG", "NNP", "JKS", "VV"]
IDS = 12


@pytest.fixture(scope="module")
def ipadic_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("compact") / "ja.mecab"
    assert main(["dict", "--mecab", "ja", "-o", str(path)]) == 0
    return path


def write_sources(folder, rng):
    """A dictionary in the style of Korean's, with few different costs, equal IDs and equal rows: many ties."""
    words = {"".join(rng.choices(LETTERS, k=rng.randint(1, 4))) for _ in range(150)} | {"나무", "사람"}
    rows = []
    for word in sorted(words):
        for _ in range(rng.choice([1, 1, 2, 6, 14])):
            left, cost = rng.randrange(1, IDS), rng.randrange(5) * 100
            fields = f'{TAGS[left % 4]},*,T,{word},*,*,{len(rows)},"{word},{word}"'
            rows.append(f"{word},{left},{rng.choice([left, 3])},{cost},{fields}")
    costs = [[rng.randrange(-3, 4) * rng.choice([100, 100, 3000]) for _ in range(9)] for _ in range(10)]
    files = {
        "words.csv": rows,
        "matrix.def": [f"{IDS} {IDS}", *(f"{a} {b} {costs[a % 10][b % 9]}" for a in range(IDS) for b in range(IDS))],
        "char.def": ["DEFAULT 0 1 0", "SPACE 0 1 0", "ALPHA 1 1 2", "0x0020 SPACE", "0x0061..0x007A ALPHA"],
        "unk.def": ["DEFAULT,1,1,900,SY", "SPACE,1,1,900,SP", "ALPHA,2,2,300,SL", "ALPHA,5,6,300,NNP"],
        "pos-id.def": [f"{tag} {number}" for number, tag in enumerate(TAGS)],
        "dicrc": ["cost-factor = 800", "bos-feature = BOS/EOS", "left-space-penalty-factor = 2,300,3,-100"],
    }
    for name, lines in files.items():
        (folder / name).write_text("\n".join(lines) + "\n", encoding="utf-8")


@pytest.fixture(scope="module", params=range(3))
def made_up(request, tmp_path_factory):
    """A folder that MeCab compiled, with `full` and `bare` in it, its compact forms."""
    folder = tmp_path_factory.mktemp("made-up")
    write_sources(folder, random.Random(request.param))
    fugashi.build_dictionary(shlex.join(["index", "-f", "utf8", "-t", "utf8", "-d", str(folder), "-o", str(folder)]))
    compile_dictionary(folder, folder / "full")
    assert main(["dict", "--mecab", str(folder), "--no-features", "-o", str(folder / "bare")]) == 0
    return folder


def test_real_text_gets_the_same_words_and_features(ipadic_file, corpus_lines):
    compact, original = Segmenter("ja", dictionary=ipadic_file), Segmenter("ja")
    lines = corpus_lines("ja", 100_000)
    assert [line for line in [*lines, "".join(lines)] if compact.analyze(line) != original.analyze(line)] == []


@given(pieces=st.lists(st.sampled_from([*PIECES, "\0", "\ud800"]), max_size=20))
def test_odd_text_gets_the_same_words_and_features(ipadic_file, pieces):
    text = "".join(pieces)
    assert Segmenter("ja", dictionary=ipadic_file).analyze(text) == Segmenter("ja").analyze(text)


def test_user_dictionaries_keep_the_originals_ids(ipadic_file, tmp_path):
    rng, text = random.Random(0), "すもももももももものうち東京都に行く猫が走った"
    starts = [rng.randrange(len(text) - 3) for _ in range(40)]
    rows = [f"{text[i : i + 3]},{rng.randrange(1316)},{rng.randrange(1316)},-900,名詞,{i}" for i in starts]
    source = compile_rows("ipadic", tmp_path / "user.dic", rows)
    for words in source, tmp_path / "user.dic", ["東京都", Entry("行く", pos="名詞"), Entry("猫", reading="ニャ")]:
        compact = pickle.loads(pickle.dumps(Segmenter("ja", dictionary=ipadic_file, words=words)))
        assert compact.analyze(text) == Segmenter("ja", words=words).analyze(text) != Segmenter("ja").analyze(text)


@pytest.mark.parametrize("user_words", [0, 12])
def test_ties_and_penalties_are_decided_alike_with_features_and_without(made_up, user_words):
    rng = random.Random(user_words)
    surfaces = ["".join(rng.choices(LETTERS, k=rng.randint(1, 5))) for _ in range(user_words)]
    words = [Entry(word, pos=rng.choice([None, *TAGS]), cost=rng.choice([None, None, 100])) for word in surfaces]
    original, full, bare = (Segmenter("ko", dictionary=made_up / name, words=words) for name in ("", "full", "bare"))
    for length in *range(200), 9000:
        text = "".join(rng.choices(LETTERS + "b 。", k=length))
        expected = original.analyze(text)
        assert full.analyze(text) == expected
        assert bare.analyze(text) == [word._replace(features=()) for word in expected]


def test_made_up_dictionaries_give_mecabs_words(made_up):
    import mecab_ko

    ours = our_words(Segmenter("ko", dictionary=made_up / "full"))
    tagger = mecab_ko.Tagger(f'-r "{DICTIONARIES["ko"][1]}/mecabrc" -d "{made_up}"')
    for seed in range(200):
        text = "".join(random.Random(seed).choices(LETTERS + "b 。", k=seed))
        assert "".join(f"{word}\t{features.line()}\n" for word, features in ours(text)) + "EOS\n" == tagger.parse(text)


def test_no_extra_is_needed(ipadic_file, python):
    program = "import sys, leantok; sys.modules['ipadic'] = None; s = leantok.Segmenter('ja', dictionary=sys.argv[1])"
    result = python("-X", "utf8", "-c", f"{program}; print(s.analyze('走った')[0].lemma)", ipadic_file)
    assert result.stdout == "走る\n", result.stderr


def test_the_kept_file_opens_and_is_still_what_is_written(tmp_path):
    (tmp_path / "kept").write_bytes(gzip.decompress(KEPT.read_bytes()))
    assert our_words(Segmenter("ja", dictionary=tmp_path / "kept", words=["だが"]))("子猫が xyzw だが") == [
        ("子猫", ("名詞", "kitten, young")),
        ("が", ("助詞", "*")),
        ("x", ("名詞", "*")),
        ("yzw", ("名詞", "*")),
        ("だが", ("名詞", "*")),
    ]
    write_dictionary(tmp_path / "folder", b"max-grouping-size = 2\n")
    compile_dictionary(tmp_path / "folder", tmp_path / "new")
    assert (tmp_path / "new").read_bytes() == (tmp_path / "kept").read_bytes()


def test_a_damaged_section_is_refused_or_loses_no_text(made_up, tmp_path):
    tables, rng, text = Tables.open(made_up / "full", "mecab", 1), random.Random(0), "가나무 사람𠮷ab。" * 3
    sections = {name: bytes(section) for name, section in tables._sections.items()}
    for name in sections:
        damaged = bytearray(sections[name][: rng.choice([None, None, -1, -8, 0])])
        for _ in range(len(damaged[:4000]) // 10):
            damaged[rng.randrange(len(damaged[:4000]))] = rng.choice([0, 1, 128, 255])
        write_tables(tmp_path / name, "mecab", 1, {**sections, name: damaged})
        try:
            segmenter = Segmenter("ko", dictionary=tmp_path / name, words=[Entry("무사", pos="NNP")])
            outcome = "".join(word.surface for word in segmenter.analyze(text))
        except ValueError as error:
            outcome = str(error)
        assert outcome == text or str(tmp_path) in outcome


def test_a_double_array_that_leads_in_circles_is_refused_in_little_memory(tmp_path):
    write_dictionary(tmp_path)
    data = bytearray((tmp_path / "sys.dic").read_bytes())
    header = read_header(data, "sys.dic")
    data[header.units_at : header.records_at] = bytes(header.records_at - header.units_at)  # every byte leads to 0
    (tmp_path / "sys.dic").write_bytes(data)
    tracemalloc.start()
    try:
        with pytest.raises(ValueError, match=r"sys\.dic.*leads in circles"):
            compile_dictionary(tmp_path, tmp_path / "compact")
        assert tracemalloc.get_traced_memory()[1] < 10_000_000
    finally:
        tracemalloc.stop()


def test_a_context_past_the_matrix_is_refused_even_where_no_word_leads_to_it(tmp_path):
    write_dictionary(tmp_path)
    data = bytearray((tmp_path / "sys.dic").read_bytes())
    header = read_header(data, "sys.dic")
    first_word = struct.pack("<i", ~1)  # the one lexeme at 0
    data = data.replace(first_word, bytes(len(first_word)), 1)
    RECORD.pack_into(data, header.records_at, 999, 1, 0, 100, 0)
    (tmp_path / "sys.dic").write_bytes(data)
    with pytest.raises(ValueError, match="a context that the matrix lacks"):
        compile_dictionary(tmp_path, tmp_path / "compact")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("dict -o out", "name the word lists"),
        ("dict text --no-features -o out", "goes with --mecab"),
        ("dict text --mecab folder -o out", "takes no word lists"),
        ("dict --mecab zh -o out", "takes ja, ko or the folder"),
        ("dict --mecab . -o out", "no sys.dic"),
        ("dict --mecab folder -o folder/sys.dic", "folder/sys.dic"),
        ("segment text --lang ja --dictionary flipped -o out", "checksum"),
        ("segment text --lang ja --dictionary list -o out", "where a mecab file is needed"),
        ("segment text --lang ja --dictionary text -o out", "neither a MeCab dictionary's folder nor a compact one"),
    ],
)
def test_commands_name_what_they_refuse(tmp_path, monkeypatch, capsys, arguments, message):
    monkeypatch.chdir(tmp_path)
    write_dictionary("folder")
    Path("text").write_text("猫\n", encoding="utf-8")
    Path("flipped").write_bytes(gzip.decompress(KEPT.read_bytes()).replace(b"kitten", b"mitten"))
    Dictionary.build(["猫"]).save("list")
    assert main(arguments.split()) != 0
    assert message in capsys.readouterr().err
    assert not Path("out").exists()
    assert Segmenter("ja", dictionary="folder").segment("猫が") == ["猫", "が"]
