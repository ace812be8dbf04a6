import logging
import os
import random
import signal
import subprocess
import sys
import threading
import time
from collections import Counter

import pytest
import rustbpe

import leantok
from leantok import ChunkCounts, count_chunks, train_bpe
from leantok.subword.steps.splitters.patterns import PATTERNS
from leantok.subword.training.counting import chunker
from tests.subword.training.oracle import counts_of, learned

pytestmark = pytest.mark.filterwarnings("ignore:the text ran out of pairs")


def rustbpe_tokens(texts, vocab_size, pattern="gpt4"):
    peer = rustbpe.Tokenizer()
    peer.train_from_iterator(iter(texts), vocab_size, pattern=PATTERNS.get(pattern, pattern))
    return [bytes(token) for token, _ in peer.get_mergeable_ranks()][256:]


@pytest.mark.parametrize("pattern", [*PATTERNS, r"\p{L}+|\d"])
def test_merges_are_rustbpes_for_every_pattern(sample_lines, pattern):
    assert learned(train_bpe(sample_lines, 1500, pattern=pattern)) == rustbpe_tokens(sample_lines, 1500, pattern)


@pytest.mark.parametrize(("lang", "pattern"), [("en", "gpt4"), ("th", "marks"), ("zh", "gpt4"), ("ko", "o200k")])
def test_merges_are_rustbpes_on_real_text(corpus_lines, lang, pattern):
    lines = corpus_lines(lang, 150_000)
    assert learned(train_bpe(lines, 4096, pattern=pattern)) == rustbpe_tokens(lines, 4096, pattern)


@pytest.mark.parametrize("vocab_size", [65_536, 66_000])
def test_vocabularies_around_65536(vocab_size):
    rng = random.Random(0)
    texts = [" ".join("".join(rng.choices("abcdefghijklmnop", k=9)) for _ in range(25_000))]
    tokens = learned(train_bpe(texts, vocab_size))
    assert len(tokens) == vocab_size - 256
    assert tokens == rustbpe_tokens(texts, vocab_size)


@pytest.mark.parametrize("text", ["aaaa aaa", "a" * 1000, "ab" * 777 + "a", "aabaab aaab" * 3])
def test_overlapping_pairs_count(text):
    assert learned(train_bpe([text], 300)) == rustbpe_tokens([text], 300)


def test_threads_order_and_document_size_change_nothing(sample_lines):
    lines = sample_lines * 40
    expected = learned(train_bpe(lines, 900, threads=1))
    assert learned(train_bpe(reversed(lines), 900, threads=5)) == expected
    whole = "".join(lines)
    assert len(whole.encode()) > 2 * chunker.BATCH_SIZE
    assert learned(train_bpe([whole], 900)) == rustbpe_tokens([whole], 900)


def test_a_reader_trains_as_its_texts_do(sample_path):
    texts = leantok.read_texts(sample_path)
    assert learned(train_bpe(texts, 700)) == learned(train_bpe(list(texts), 700))


def test_counts_past_32_bits_merge_first_also_after_loading(tmp_path):
    counts = counts_of({b"ab": 3_000_000_000, b"cd": 5, b"ef": 2**32 + 1, b"gh": 2**62})
    counts.save(tmp_path / "counts")
    for source in (counts, ChunkCounts.load(tmp_path / "counts")):
        assert learned(train_bpe(source, 260)) == [b"gh", b"ef", b"ab", b"cd"]


def test_pair_counts_that_could_wrap_are_refused():
    with pytest.raises(OverflowError, match="scale them down"):
        train_bpe(counts_of({b"abc": 2**63, b"abd": 2**63}), 260)


def test_running_out_of_pairs_warns_and_keeps_the_special_tokens_last():
    with pytest.warns(UserWarning, match="260 tokens, not 300"):
        tokenizer = train_bpe(["abab abab"], 300, special_tokens=["<|end|>"])
    assert learned(tokenizer) == [b"ab", b"abab", b" abab"]
    assert tokenizer.special_tokens == {"<|end|>": 259}


def test_vocab_size_includes_the_special_tokens(sample_lines):
    tokenizer = train_bpe(sample_lines, 300, special_tokens=iter(["<|a|>", "<|b|>"]))
    assert (tokenizer.vocab_size, tokenizer.special_tokens) == (300, {"<|a|>": 298, "<|b|>": 299})
    assert train_bpe(sample_lines, 256).vocab_size == 256


def test_one_chunk_of_five_million_letters():
    assert learned(train_bpe(["a" * 5_000_000], 266)) == [b"a" * 2**n for n in range(1, 11)]


def test_min_freq_drops_chunks_and_logs_their_share(caplog):
    with caplog.at_level(logging.INFO, "leantok"):
        assert learned(train_bpe(["ab", "ab", "cdcdcdcdcdcd"], 300, min_freq=2)) == [b"ab"]
    assert "kept 1 distinct chunks and dropped 1 (75.0% of the text)" in caplog.text


def test_counts_bring_their_pattern_and_are_not_used_up(sample_lines):
    counts = count_chunks(sample_lines, pattern="marks")
    for size in (400, 600):
        tokenizer = train_bpe(counts, size)
        assert tokenizer.pattern == PATTERNS["marks"]
        assert learned(tokenizer) == learned(train_bpe(sample_lines, size, pattern="marks"))
    with pytest.raises(ValueError, match="not the counts' own"):
        train_bpe(counts, 400, pattern="gpt4")


@pytest.mark.parametrize(
    ("texts", "options", "error", "message"),
    [
        ([], {}, ValueError, "empty"),
        (["", ""], {}, ValueError, "empty"),
        (ChunkCounts(), {}, ValueError, "empty"),
        (["a a a"], {"min_freq": 3}, ValueError, "min_freq=3 drops every chunk: the highest count is 2"),
        (["ab"], {"min_freq": 0}, ValueError, "min_freq"),
        ("one text", {}, TypeError, "single text in a list"),
        (["ab", b"cd"], {}, TypeError, "text 1 must be a str"),
        (["ab"], {"vocab_size": 255}, ValueError, "at least 256"),
        (["ab"], {"vocab_size": 256, "special_tokens": ["<s>"]}, ValueError, "at least 257"),
        (["ab"], {"vocab_size": 2**40}, ValueError, "at most"),
        (["ab"], {"vocab_size": 300.0}, TypeError, "integer"),
        (["ab"], {"special_tokens": "<s>"}, TypeError, "single token in a list"),
        (["ab"], {"special_tokens": ["<s>", "<s>"]}, ValueError, "given twice"),
        (["ab"], {"pattern": "gpt5"}, ValueError, "unknown pattern"),
        (["ab"], {"words": 3}, TypeError, "language code"),
        (ChunkCounts(), {"words": "th"}, ValueError, "count_chunks"),
        (["ab"], {"base": "gpt2"}, TypeError, "Tokenizer.load"),
        (["ab"], {"executor": "tcp://host"}, TypeError, "Executor"),
    ],
)
def test_mistakes_are_named(texts, options, error, message):
    with pytest.raises(error, match=message):
        train_bpe(texts, **{"vocab_size": 300, **options})


def test_an_iterators_error_arrives_and_leaves_no_thread(sample_lines):
    def texts():
        yield from sample_lines * 50
        raise KeyError("mine")

    before = threading.enumerate()
    with pytest.raises(KeyError, match="mine"):
        train_bpe(texts(), 300, threads=3)
    assert threading.enumerate() == before


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_training_again_after_a_fork(python, sample_path):
    code = f"""
import os, leantok
train = lambda: leantok.train_bpe(leantok.read_texts({str(sample_path)!r}), 500, threads=2).mergeable_ranks()
first = train()
if os.fork() == 0:
    os._exit(0 if train() == first else 1)
print(os.wait()[1])
"""
    assert python("-c", code).stdout == "0\n"


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
@pytest.mark.parametrize("source", ["itertools.repeat('ab cd ' * 999)", "counts"])
def test_ctrl_c_stops_counting_and_merging(source):
    code = f"""
import itertools, random, leantok
counts = leantok.ChunkCounts()
counts.add(random.randbytes(20_000_000))
train_bpe = leantok.train_bpe
print(flush=True)
train_bpe({source}, 2_000_000, threads=2)
"""
    with subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        try:
            process.stdout.readline()
            time.sleep(0.5)
            process.send_signal(signal.SIGINT)
            assert b"KeyboardInterrupt" in process.communicate(timeout=120)[1]
        finally:
            process.kill()


def cut_by_words(texts, pattern, segmenter):
    chunks, splitter = Counter(), chunker.Splitter(pattern)
    for text in texts:
        ends = {end for end in segmenter.boundaries(text) if text[end - 1] != " "}
        ends = sorted(ends | {end for _, end in splitter.spans(text)})
        chunks.update(text[start:end].encode() for start, end in zip([0, *ends], ends, strict=False))
    return chunks


def test_words_may_be_a_segmenter_learned_for_any_language():
    segmenter = leantok.Segmenter(model=leantok.train_segmenter([["ພາສາ", "ລາວ"]] * 20, "lo"))
    counts = count_chunks(["ພາສາລາວ"], words=segmenter)
    assert dict(counts.items()) == {"ພາສາ".encode(): 1, "ລາວ".encode(): 1}


@pytest.mark.parametrize("pattern", ["gpt4", "marks", r"\s?\S+|\s"])
def test_words_cut_the_patterns_chunks_further(pattern):
    texts = ["ฉันกินข้าวที่บ้าน ทุกวัน and the cat\n", "", "น้ำตาล🙂ราคา 1,234.5 บาท"]
    expected = cut_by_words(texts, pattern, leantok.Segmenter("th"))
    assert expected[b" the"] == expected["ราคา".encode()] == 1
    assert dict(count_chunks(texts, pattern=pattern, words="th").items()) == expected


def test_a_tokenizer_trained_on_words_needs_no_dictionary():
    segmenter = leantok.Segmenter("th", dictionary=["ตาก", "ลม"])
    tokenizer = train_bpe(["ตากลม"] * 9, 400, pattern="marks", words=segmenter)
    assert [tokenizer.decode([id]) for id in tokenizer.encode("ตากลม")] == ["ตาก", "ลม"]


def test_words_in_a_long_document_do_not_depend_on_the_batches(sample_lines, tmp_path, monkeypatch):
    monkeypatch.setattr(chunker, "PASSAGE_SIZE", 1000)
    text = "".join(sample_lines) * 3
    (tmp_path / "a.txt").write_bytes(text.encode())
    expected = count_chunks([text], words="th")
    monkeypatch.setattr("leantok.subword.training.counting.counter.BATCH_SIZE", 3000)
    assert count_chunks([text], words="th") == expected
    assert count_chunks(leantok.read_texts(tmp_path / "a.txt", documents="file"), words="th") == expected


def test_a_vocabulary_that_no_tokenizer_could_hold_is_refused_before_reading():
    with pytest.raises(ValueError, match="at most 2,000,000, not 2,000,001"):
        train_bpe(iter(pytest.fail, None), 2_000_001)
