import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from leantok.chat import build_active_vocab_ids, summarize_active_vocab
from leantok.chat.scripts import RANGES, ScriptSet
from tests import hub, vocabularies
from tests.small_tokenizers import in_leantok

HINDI = "भारत की राजधानी नई दिल्ली है। क्\u200dष, १२३ (Delhi)\n\n"


@pytest.fixture(scope="module")
def gpt2():
    return vocabularies.load("gpt2")


def test_gpt2_keeps_hindi_and_english_and_no_whole_han_token(gpt2):
    active = build_active_vocab_ids(gpt2, [])
    assert active == sorted(set(active)) == build_active_vocab_ids(hub.shared_tokenizer(hub.GPT2), [])
    every_character = "".join(
        f"{chr(c)} {chr(c)}" for first, last in RANGES["devanagari"] for c in range(first, last + 1)
    )
    assert set(gpt2.encode(HINDI + every_character + "def f(x): return x**2  # it's fine")) <= set(active)
    for foreign in ("的", "の", " é", " 神"):
        (token_id,) = gpt2.encode(foreign)
        assert token_id not in active


@pytest.mark.parametrize("vocabulary", ["qwen", "mistral"])
def test_all_text_of_a_kept_script_is_active(vocabulary, corpus_lines):
    tokenizer = vocabularies.load(vocabulary)
    kept = ["devanagari", "thai", "hangul"]
    active = set(build_active_vocab_ids(tokenizer, [], scripts=["ascii", *kept]))
    allowed = {chr(c) for script in kept for first, last in RANGES[script] for c in range(first, last + 1)}
    for lang in ("hi", "th", "ko", "en"):
        text = "".join(c for c in "".join(corpus_lines(lang, 30_000)) if c.isascii() or c in allowed)
        assert set(tokenizer.encode(text)) <= active
    assert tokenizer.encode("中")[-1] not in active


@given(st.text(st.sampled_from("กำ๙ a中𠀀𪛖"), min_size=1, max_size=4), st.data())
def test_every_fragment_of_kept_text_is_kept(text, data):
    encoded = text.encode()
    start = data.draw(st.integers(0, len(encoded) - 1))
    token = encoded[start : data.draw(st.integers(start + 1, len(encoded)))]
    assert token.isascii() or KEPT.script_of(token) in ("thai", "han")


KEPT = ScriptSet(["thai", "han"])


@pytest.mark.parametrize("token", [" é".encode(), "กé".encode(), b"\xe0\xa4", b" \xd0", b"\xff", b"\xb8\x81\x81\x81a"])
def test_a_token_with_a_foreign_part_is_foreign(token):
    assert KEPT.script_of(token) is None


def test_without_ascii_only_bytes_special_tokens_and_the_script_stay(make_tokenizer, tmp_path):
    oracle = in_leantok("byte_level", tmp_path)
    active = set(build_active_vocab_ids(make_tokenizer("byte_level"), [], scripts=("thai",)))
    assert set(oracle.encode("ภาษาไทย ที่ การ<|endoftext|>", allowed_special="all")) <= active
    (the,) = oracle.encode(" the")
    assert the not in active
    assert {i for i in range(oracle.vocab_size) if len(oracle.token_bytes(i)) == 1} <= active


@pytest.mark.parametrize("thai", [range(0x0E00, 0x0E80), (0x0E00, 0x0E7F), "U+0E00-0E7F"])
def test_a_range_serves_as_a_script(tmp_path, thai):
    tokenizer = in_leantok("byte_level", tmp_path)
    active = build_active_vocab_ids(tokenizer, [], scripts=[thai])
    assert active == build_active_vocab_ids(tokenizer, [], scripts="thai")
    assert summarize_active_vocab(tokenizer, [], active, 601, scripts=[thai])["u0e00_0e7f_kept"] > 0


@pytest.mark.parametrize("script", ["klingon", (9, 1), "U+110000", 0x0E00])
def test_an_unknown_script_is_refused(gpt2, script):
    with pytest.raises(ValueError, match="script"):
        build_active_vocab_ids(gpt2, [], scripts=[script])


def test_data_ids_are_kept_and_negative_ones_ignored(tmp_path):
    tokenizer = in_leantok("byte_level", tmp_path)
    base = build_active_vocab_ids(tokenizer, [], scripts=())
    for data in ([600, -100, 599], [[600], [-100, 599]], np.array([[600, -100, 599]]), iter(np.array([600, 599]))):
        assert build_active_vocab_ids(tokenizer, data, scripts=()) == [*base, 599, 600]
    assert build_active_vocab_ids(tokenizer, [607], 608)[-1] == 607
    with pytest.raises(ValueError, match="601"):
        build_active_vocab_ids(tokenizer, [601])


def test_an_empty_result_is_an_error():
    transformers, tokenizers = pytest.importorskip("transformers"), pytest.importorskip("tokenizers")
    backend = tokenizers.Tokenizer(tokenizers.models.BPE({"中": 0}, []))
    with pytest.raises(RuntimeError, match="empty"):
        build_active_vocab_ids(transformers.TokenizersBackend(tokenizer_object=backend), [-100])


def test_the_summary_puts_each_token_in_one_family(gpt2):
    data = gpt2.encode("的 the")
    active = build_active_vocab_ids(gpt2, data, 50264)
    summary = summarize_active_vocab(gpt2, data, active, 50264)
    ascii_tokens = sum(gpt2.token_bytes(i).isascii() for i in range(256, 50256))
    foreign = 50000 - ascii_tokens - summary["devanagari_kept"]
    assert summary == {
        "full_vocab_size": 50264,
        "active_vocab_size": len(active),
        "inactive_vocab_size": 50264 - len(active),
        "special_control_kept": 1,
        "byte_fallback_kept": 256,
        "english_ascii_code_math_kept": ascii_tokens,
        "devanagari_kept": len(active) - 258 - ascii_tokens,
        "dataset_only_foreign_kept": 1,
        "foreign_vocab_total": foreign,
        "foreign_vocab_pruned": foreign - 1,
    }


def test_sentencepiece_byte_tokens_are_the_fallback_ones(make_tokenizer):
    tokenizer = make_tokenizer("sentencepiece")
    active = build_active_vocab_ids(tokenizer, [], scripts=())
    assert active == list(range(259))
    assert summarize_active_vocab(tokenizer, [], active, 900)["byte_fallback_kept"] == 256
