import gc
import multiprocessing
import os
import pickle
import sys
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import pytest

import leantok
from leantok import Dictionary, Entry, Segmenter, Word
from tests.words.nasty import CHINESE_PIECES, THAI_PIECES, texts

LANGS = ["th", "zh", "auto"]
TEXTS = ["", "前半\0後半です", "ok\ud83d", "\ufeffตา", "\u3000 ", *texts(THAI_PIECES + CHINESE_PIECES, 300)]


@pytest.mark.parametrize("lang", LANGS)
@pytest.mark.parametrize("keep_whitespace", [True, False])
def test_every_form_of_the_answer_agrees(lang, keep_whitespace):
    segmenter = Segmenter(lang, keep_whitespace=keep_whitespace)
    for text in [*TEXTS, "".join(TEXTS) * 10]:
        tokens, spans = segmenter.segment(text), segmenter.spans(text)
        assert tokens == [text[start:end] for start, end in spans]
        assert list(segmenter.boundaries(text)) == [end for _, end in spans]
        assert [word[:3] for word in segmenter.analyze(text)] == [(text[a:b], a, b) for a, b in spans]
        assert all(tokens)
        assert "".join(tokens) == text or not keep_whitespace


@pytest.mark.parametrize("lang", LANGS)
@pytest.mark.parametrize("threads", [1, 3, None])
def test_a_batch_equals_its_texts_one_by_one(lang, threads):
    segmenter = Segmenter(lang)
    assert segmenter.segment_batch(iter(TEXTS * 40), threads=threads) == [*map(segmenter.segment, TEXTS)] * 40
    assert segmenter.segment_batch([], threads=threads) == []


def test_a_batch_of_chinese_texts_of_every_size_and_width_equals_them_one_by_one():
    segmenter = Segmenter("zh", words=["国人民"])
    batch = ["中", "国", "a", "\r", "\n", "é中\U00014e2d国", *("中国人民" * 512 + "中国"[:n] for n in range(3))]
    batch += [("中国人" * 700)[:size] for size in (2045, 1, 2046, 0, 2047, 1023, 1023, 1)]
    assert segmenter.segment_batch(batch) == [*map(segmenter.segment, batch)]


def test_a_subclass_of_str_gives_plain_tokens():
    class Line(str):
        pass

    segmenter = Segmenter("zh")
    for tokens in (
        segmenter.segment(Line("我来到北京")),
        [word.surface for word in segmenter.analyze(Line("我来到北京"))],
    ):
        assert [(type(token), token) for token in tokens] == [(str, "我"), (str, "来到"), (str, "北京")]


def test_the_lists_of_a_batch_are_known_to_the_cycle_collector():
    assert all(map(gc.is_tracked, Segmenter("th").segment_batch(TEXTS)))


def test_tokens_leave_the_references_to_their_text_as_they_were():
    text = " ".join(map(str, range(300)))
    before = sys.getrefcount(text)
    tokens = Segmenter("th").segment(text)
    assert "".join(tokens) == text and sys.getrefcount(text) == before


def test_the_token_cache_tells_apart_what_its_keys_pad_or_cut():
    words = [
        "a",
        "a\0",
        "a\0\0",
        "\0",
        "\0\0",
        "abcdefgh",
        "abcdefghi",
        "zbcdefghi",
        "abcdefghijklmnop",
        "yabcdefghijklmnop",
        "zabcdefghijklmnop",
        "\u6161",
        "aa",
        "\uf600",
        "\U0001f600",
        "\x01\uf600",
        "\uf600\x01",
    ]
    segmenter = Segmenter("th", dictionary=[*words, " "])
    for chosen in words[:11], [word for word in words if word != "\U0001f600"], words:
        assert segmenter.segment(" ".join(chosen * 3))[::2] == chosen * 3


def test_whitespace_is_dropped_as_each_tool_would():
    assert leantok.segment("ตา \tลม\n", "th", keep_whitespace=False) == ["ตา", "\t", "ลม", "\n"]
    assert leantok.segment("中国 \t人\u3000\r\n", "zh", keep_whitespace=False) == ["中国", "人"]


def test_a_result_of_analyze_outlives_the_next():
    segmenter = Segmenter("th")
    first = segmenter.analyze("แมวกิน")
    segmenter.analyze("ปลาทอง")
    assert first == [Word("แมว", 0, 3, ()), Word("กิน", 3, 6, ())]


def test_user_words_come_in_any_form_and_change_no_other_segmenter(tmp_path):
    (tmp_path / "list").write_text("แมวกิน\n", encoding="utf-8")
    Dictionary.build(["แมวกิน"]).save(tmp_path / "compiled")
    trie = leantok.Trie(["แมวกิน"])
    forms = [["แมวกิน"], {"แมวกิน": 5}, trie, Dictionary.build(trie), tmp_path / "list", str(tmp_path / "compiled")]
    segmenters = [Segmenter("th", **{option: form}) for form in forms for option in ("words", "dictionary")]
    trie.remove("แมวกิน")
    assert [segmenter.segment("แมวกินปลา") for segmenter in segmenters] == [["แมวกิน", "ปลา"]] * 12
    assert leantok.segment("แมวกินปลา", "th") == ["แมว", "กิน", "ปลา"]


def test_columns_and_arrays_give_their_words():
    import numpy as np
    import pandas as pd

    table = pd.DataFrame({"word": ["แมวกิน", "ปลาทู"], "count": [5, 2]}, index=[7, 9])
    counts = table.set_index("word")["count"]
    for form in table["word"], table["word"].astype("category"), counts, np.array(["แมวกิน"]), table.to_numpy():
        for option in "words", "dictionary":
            assert Segmenter("th", **{option: form}).segment("แมวกินปลา") == ["แมวกิน", "ปลา"]
    with pytest.raises(TypeError, match="give a column"):
        Segmenter("th", words=table)


def test_an_entry_gives_its_tags_back_through_a_pickle():
    segmenter = pickle.loads(pickle.dumps(Segmenter(words=[Entry("แมวกิน", None, "N", "แมว", "maeo")], repair=True)))
    first, second = pickle.loads(pickle.dumps(segmenter.analyze("แมวกินปลา")))
    assert (first, first.pos, first.lemma, first.reading) == (("แมวกิน", 0, 6, ()), "N", "แมว", "maeo")
    assert (second.pos, second.lemma, second.reading) == (None, None, None)


@pytest.mark.parametrize("lang", ["th", "zh"])
def test_a_hundred_segmenters_with_user_words_take_kilobytes_each(lang):
    Segmenter(lang, words=["新词"])
    tracemalloc.start()
    segmenters = [Segmenter(lang, words=[f"新词{i}x{j}" for j in range(10)]) for i in range(100)]
    used, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert used < 4000 * len(segmenters)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("method", sorted({"fork", "spawn"} & {*multiprocessing.get_all_start_methods()}))
def test_another_process_gives_the_same_tokens(method):
    segmenters = [Segmenter("zh", words=["来到了"]), Segmenter("th", dictionary=["แมวกิน"], keep_whitespace=False)]
    lines = ["他来到了北京", "แมวกิน ปลา"]
    with multiprocessing.get_context(method).Pool(1) as pool:
        for segmenter in segmenters:
            expected = segmenter.segment_batch(lines * 20_000, threads=2)[:2]
            assert pool.map(segmenter.segment, lines) == pool.apply(segmenter.segment_batch, (lines,)) == expected
    assert len(pickle.dumps(segmenters[0])) < 300


@pytest.mark.parametrize("lang", LANGS)
def test_eight_threads_share_one_segmenter(lang):
    segmenter = Segmenter(lang, words=["中国人"] if lang == "zh" else ["ตากลม", "中国人"])
    long_texts = ["".join(TEXTS[start:]) for start in range(32)]
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(segmenter.segment, long_texts)) == [*map(segmenter.segment, long_texts)]


def test_nothing_is_written_to_disk(python, tmp_path):
    places = dict.fromkeys(["HOME", "TMPDIR", "XDG_CACHE_HOME"], str(tmp_path))
    code = "import leantok.compat.jieba as jieba, leantok; jieba.lcut('中国'); leantok.segment('ตา中国')"
    assert python("-c", code, cwd=tmp_path, env={**os.environ, **places}).returncode == 0
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"lang": "thai"}, ValueError, "'thai'; choose from th"),
        ({"lang": "th", "engine": "attacut"}, ValueError, "'attacut'"),
        ({"lang": "th", "engine": "jieba"}, ValueError, "does not cut 'th'"),
        ({"dictionary": ["ตา"]}, ValueError, "name it with lang"),
        ({"lang": "th", "words": "ตากลม"}, TypeError, "names no file"),
        ({"lang": "th", "words": [5]}, TypeError, "not 5"),
        ({"lang": "th", "dictionary": "absent.txt"}, FileNotFoundError, "absent.txt"),
    ],
)
def test_wrong_options_are_refused(options, error, message):
    with pytest.raises(error, match=message):
        Segmenter(**options)


def test_a_non_string_is_refused():
    segmenter = Segmenter("th")
    for method in segmenter.segment, segmenter.spans, segmenter.boundaries, segmenter.analyze:
        with pytest.raises(TypeError, match="bytes"):
            method(b"text")
    with pytest.raises(TypeError, match="NoneType"):
        segmenter.segment_batch(["ตา", None])
    with pytest.raises(TypeError, match="one str"):
        segmenter.segment_batch("ตา")
