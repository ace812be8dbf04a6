"""fugashi, MeCab, mecab_ko and KoNLPy, each beside its original."""

import pickle
import random
import shlex
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import fugashi
import konlpy.tag
import MeCab
import mecab_ko
import pytest

from leantok import compat
from tests.words.mecab.peers import DICTIONARIES, PIECES, arguments, compile_rows

NODE = "surface feature length rlength posid char_type stat"
EVERY_DIRECTIVE = r"%m %M %H %h %c %t %s %% %L %pS %ps %pe %pc %pn %pC %pw %pl %pL %pb %phl %phr %F\s[0,2,1] %f[0,1]\n"


@pytest.fixture(scope="module")
def texts(corpus_lines):
    odd = ["".join(random.Random(seed).choices([*PIECES, "\u2028"], k=seed % 12)) for seed in range(60)]
    return {lang: [*odd, *corpus_lines(lang, 5000)] for lang in ("ja", "ko")}


def values(thing, names):
    return [getattr(thing, name) for name in names.split()]


def chain(link):
    while link:
        yield link
        link = link.next


def bindings(name):
    return (compat.mecab_ko, mecab_ko) if name == "ko" else (compat.MeCab, MeCab)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        *((name, options) for name in DICTIONARIES for options in ("", "-Owakati")),
        *(("ipadic", f"-O {style}") for style in ("chasen", "chasen2", "yomi", "simple", "none")),
        ("unidic", "--output-format-type=chamame"),
        ("unidic", '-O ""'),
        ("ipadic", "-M 3 -x 未知語 -E ''"),
        ("ipadic", r"-F '%f[6]\s' -U '%m?' -B '<%S>' -E '%pc %ps %H\n'"),
        ("ipadic", f"-F {shlex.quote(EVERY_DIRECTIVE)}"),
        ("ko", f"-F {shlex.quote(EVERY_DIRECTIVE)}"),
    ],
)
def test_parse_gives_mecabs_text(texts, name, options):
    ours, theirs = (binding.Tagger(arguments(name, options)) for binding in bindings(name))
    for text in texts[DICTIONARIES[name][0]]:
        assert ours.parse(text) == theirs.parse(text)


@pytest.mark.parametrize("name", DICTIONARIES)
def test_nodes_equal_mecabs(texts, name):
    ours, theirs = (binding.Tagger(arguments(name)) for binding in bindings(name))
    names = f"{NODE} lcAttr rcAttr wcost cost isbest prob"
    for text in texts[DICTIONARIES[name][0]]:
        expected = [values(node, names) for node in chain(theirs.parseToNode(text))]
        nodes = list(chain(ours.parseToNode(text)))
        assert [values(node, names) for node in nodes] == expected
        assert [node.prev for node in nodes] == [None, *nodes[:-1]]
    assert ours.version() == theirs.version()


def test_user_dictionaries_are_used_and_listed(tmp_path):
    compile_rows("ipadic", tmp_path / "a.dic", ["猫が,1285,1285,-9000,名詞,甲", "走る犬,1285,1285,0,名詞,甲"])
    compile_rows("ipadic", tmp_path / "b.dic", ["猫が,1285,1285,-9000,名詞,乙"])
    (tmp_path / "rc").write_text(f"dicdir = {DICTIONARIES['ipadic'][1]}\nuserdic = {tmp_path}/b.dic,{tmp_path}/a.dic\n")
    for options in arguments("ipadic", f"-u {tmp_path}/a.dic,{tmp_path}/b.dic"), f"-r {tmp_path}/rc":
        ours, theirs = compat.fugashi.GenericTagger(options), fugashi.GenericTagger(options)
        assert ours.parse("猫が走る犬") == theirs.parse("猫が走る犬")
        assert ours.dictionary_info == theirs.dictionary_info
    options, names = arguments("ipadic", f"-u {tmp_path}/a.dic"), "filename charset size type lsize rsize version"
    ours, theirs = compat.MeCab.Tagger(options), MeCab.Tagger(options)
    listed = [[values(info, names) for info in chain(tagger.dictionary_info())] for tagger in (ours, theirs)]
    assert listed[0] == listed[1]


@pytest.mark.parametrize(
    ("make", "names"),
    [
        (lambda module: module.Tagger(), "pos"),
        (lambda module: module.Tagger("-Owakati"), "pos"),
        (lambda module: module.GenericTagger(arguments("ipadic")), ""),
        (
            lambda module: module.GenericTagger(
                arguments("ipadic"), module.create_feature_wrapper("F", [*"abcdefghi"])
            ),
            "",
        ),
    ],
)
def test_fugashis_nodes_and_text(texts, make, names):
    ours, theirs = make(compat.fugashi), make(fugashi)

    def described(node):
        return values(node, f"{NODE} feature_raw is_unk white_space {names}"), repr(node), repr(node.feature)

    for text in texts["ja"]:
        assert list(map(described, ours(text))) == list(map(described, theirs(text)))
        assert ours.parse(text) == theirs.parse(text)


def test_unidics_columns_have_fugashis_names():
    for name in "UnidicFeatures17", "UnidicFeatures26", "UnidicFeatures29":
        assert getattr(compat.fugashi, name)._fields == getattr(fugashi, name)._fields


def test_konlpys_mecab(texts, monkeypatch):
    monkeypatch.setattr(konlpy.tag._mecab, "Tagger", mecab_ko.Tagger)  # its manual has mecab-ko installed as `MeCab`
    ours, theirs = pickle.loads(pickle.dumps(compat.konlpy.tag.Mecab())), konlpy.tag.Mecab(DICTIONARIES["ko"][1])
    for text in texts["ko"]:
        assert (ours.morphs(text), ours.nouns(text)) == (theirs.morphs(text), theirs.nouns(text))
        for options in {}, {"join": True}, {"flatten": False}:
            assert ours.pos(text, **options) == theirs.pos(text, **options)
    assert ours.tagset.keys() == theirs.tagset.keys()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("-d /no/such/folder", "not the folder of a compiled MeCab dictionary"),
        ("-r /no/such/file", "No such file"),
        ("-u /no/such/file", "No such file"),
        ("-Ochasen", "no output format 'chasen'"),
        ("-O '' -F %pi", "has %pi"),
        ("--partial", "partial: leantok gives only the one best path"),
        ("-N 2", "only the one best path"),
        ("-Z", "-Z not recognized"),
    ],
)
def test_what_is_not_followed_is_refused(options, message):
    with pytest.raises(RuntimeError, match=message):
        compat.MeCab.Tagger(options)


def test_other_refusals():
    with pytest.raises(NotImplementedError, match="N-best"):
        compat.fugashi.Tagger().nbest("猫", 2)
    with pytest.raises(RuntimeError, match="use GenericTagger"):
        compat.fugashi.Tagger(arguments("ipadic"))
    with pytest.raises(RuntimeError, match="feature 8, which 'xyz' lacks"):
        compat.MeCab.Tagger(arguments("ipadic", "-F %f[8]")).parse("xyz")
    with pytest.raises(TypeError):
        compat.MeCab.Tagger().parse(b"bytes")


def test_a_long_chain_is_freed_without_recursion():
    assert sum(1 for _ in chain(compat.MeCab.Tagger().parseToNode("猫。" * 50_000))) == 100_002


@pytest.mark.parametrize("options", ["", "-Ochasen", "-F %m%pc"])
def test_threads_share_a_tagger(texts, options):
    shared, alone = (compat.fugashi.GenericTagger(arguments("ipadic", options)) for _ in range(2))

    def results(tagger, text):
        return tagger.parse(text), [node.feature for node in tagger(text)]

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(partial(results, shared), texts["ja"])) == [results(alone, text) for text in texts["ja"]]
