import copy
import multiprocessing
import pickle
import random
import sys
import tracemalloc
from array import array
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import numpy as np
import pytest
import tiktoken
from hypothesis import given
from hypothesis import strategies as st

import leantok
from leantok import Tokenizer
from leantok._runtime.batch import Batch
from leantok.subword.tokenizer import LONG_TEXT
from tests.subword.oracles import LLAMA_DECODER, byte_level, document, sentencepiece_document

END, PAD = 598, 599


@pytest.fixture(scope="module")
def tok(sample_lines):
    return leantok.train_bpe(sample_lines, 600, special_tokens=["<|end|>", "<|pad|>"])


@pytest.fixture(scope="module")
def peer(tok):
    ranks = tok.mergeable_ranks()
    return tiktoken.Encoding("peer", pat_str=tok.pattern, mergeable_ranks=ranks, special_tokens=tok.special_tokens)


@given(st.text(st.characters(exclude_categories=())) | st.text("the ภาษา中文\n\ud83d\ude42é'"))
def test_every_way_to_encode_gives_the_ids_of_tiktoken(tok, peer, text):
    ids = peer.encode_ordinary(text)
    assert tok.encode(text) == tok.encode_array(text).tolist() == tok.encode_with_offsets(text)[0] == ids
    assert tok.encode_batch([text, "", text]) == [ids, [], ids]


def test_a_lone_surrogate_encodes_as_the_replacement_character(tok):
    assert tok.encode("ok\ud83d") == tok.encode("ok\ufffd")
    assert tok.encode_with_offsets("\ud83d\ude42x")[1][-2:] == [(1, 2), (2, 3)]


def test_special_tokens_are_plain_text_unless_allowed(tok):
    text = "a<|end|><|pad|>"
    assert max(tok.encode(text)) < END
    assert tok.encode(text, allowed_special="all") == [97, END, PAD]
    assert tok.encode(text, allowed_special={"<|end|>"}) == [97, END, *tok.encode("<|pad|>")]
    assert tok.decode([97, END]) == "a<|end|>"
    assert tok.decode([97, END], skip_special_tokens=True) == "a"
    for allowed in ("<|end|>", ["<|ned|>"]):
        with pytest.raises(ValueError, match="allowed_special"):
            tok.encode(text, allowed_special=allowed)


def test_a_special_token_in_the_vocabulary_is_not_reached_as_a_whole_chunk():
    source = document([], [b"a", b"b", b"ab"], model={"ignore_merges": True})
    source["added_tokens"] = [{"id": 2, "content": "ab", "special": True}]
    tokenizer = Tokenizer.from_json(source)
    assert (tokenizer.encode("ab"), tokenizer.encode("ab", allowed_special="all")) == ([0, 1], [2])


def test_added_special_tokens_belong_to_one_tokenizer(tok):
    other = copy.copy(tok)
    assert other.add_special_tokens(["<a>", "<|end|>", "<a>"]) == [600, END, 600]
    assert other.add_special_tokens({"<far>": 70_000}) == [70_000]
    assert other.encode("x<a><far>", allowed_special="all") == [120, 600, 70_000]
    assert (other.vocab_size, tok.vocab_size) == (70_001, 600)
    assert "<a>" not in tok.special_tokens


def test_eight_threads_add_special_tokens_and_use_them_at_once(tok):
    shared = copy.copy(tok)

    def add(thread):
        for text in (f"<{thread}-{i}>" for i in range(100)):
            ids = shared.add_special_tokens([text])
            assert text[-2] != "0" or shared.encode(text, allowed_special="all") == ids

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    try:
        with ThreadPoolExecutor(8) as pool:
            list(pool.map(add, range(8)))
    finally:
        sys.setswitchinterval(interval)
    assert sorted(shared.special_tokens.values()) == list(range(END, 1400))


def test_adding_a_token_copies_none_of_the_others(tok):
    grown = copy.copy(tok)
    grown.add_special_tokens(f"<{i}>" for i in range(12_000))
    tracemalloc.start()
    try:
        assert grown.add_special_tokens(["<last>"]) == [12_600]
        assert tracemalloc.get_traced_memory()[1] < 12_000
    finally:
        tracemalloc.stop()


def test_the_digest_tells_apart_all_that_decides_the_ids(tok):
    extensions = [Tokenizer.from_merges(pair, pattern=tok.pattern, base=tok) for pair in ([1, 2], [2, 1])]
    others = [Tokenizer.from_json(tok.to_json() | {"normalizer": {"type": "NFC"}}), copy.copy(tok), copy.copy(tok)]
    others[1].add_special_tokens(["<a>"])
    others[2].add_special_tokens(["<b>"])
    assert len({each.digest() for each in [tok, *extensions, *others]}) == 6
    assert Tokenizer.from_json(tok.to_json()).digest() == tok.digest()


@pytest.mark.parametrize(
    "tokens", ["<a>", [""], [1], ["\ud83d"], {"<a>": 5}, {"<a>": -1}, {"<|end|>": 700}, {"<a>": 2**40}]
)
def test_bad_special_tokens_change_nothing(tok, tokens):
    with pytest.raises((ValueError, TypeError), match=r"token|surrogate"):
        tok.add_special_tokens(tokens)
    assert tok.special_tokens == {"<|end|>": END, "<|pad|>": PAD}


@pytest.mark.parametrize("token", [-1, 600, 2**70])
def test_decoding_an_unknown_id_names_it(tok, token):
    with pytest.raises(ValueError, match=f"ID {token} "):
        tok.decode([97, token])


def test_what_is_not_text_is_refused(tok):
    for call in (tok.encode, tok.encode_array, tok.encode_with_offsets, lambda value: tok.encode_batch(["a", value])):
        for value in (b"a", None, ["a"]):
            with pytest.raises(TypeError, match="str"):
                call(value)
    with pytest.raises(TypeError, match="in a list"):
        tok.encode_batch("abc")
    with pytest.raises(TypeError):
        tok.decode([1.0])


def test_arrays_are_decoded(tok):
    ids = tok.encode_array("น้ำ")
    assert ids.dtype == np.uint32
    assert tok.decode(ids) == tok.decode(list(ids)) == tok.decode_stream().step(ids) == "น้ำ"


def test_a_stream_never_gives_half_a_character(tok):
    stream = tok.decode_stream()
    pieces = [stream.step(token) for token in tok.encode("น้ำ🙂")]
    assert "".join(pieces) == "น้ำ🙂"
    assert "" in pieces
    assert (stream.finish(), stream.step(0xE0), stream.finish()) == ("", "", "\ufffd")


def test_a_stream_drops_only_the_first_space_of_sentencepiece():
    step = {"type": "Metaspace", "replacement": "▁", "prepend_scheme": "first", "split": False}
    tokenizer = Tokenizer.from_json(sentencepiece_document(pre_tokenizer=step, decoder=LLAMA_DECODER))
    ids = tokenizer.encode("ab ก  ab")
    assert "".join(map(tokenizer.decode_stream().step, ids)) == tokenizer.decode(ids) == "ab ก  ab"


@pytest.mark.parametrize("threads", [1, 3])
def test_a_long_text_and_a_large_batch_give_the_same_ids_on_any_threads(tok, peer, sample_lines, threads):
    lines = [*sample_lines, "<|end|> "] * (LONG_TEXT // len("".join(sample_lines)) + 1)
    text = "".join(lines)
    expected = peer.encode(text, allowed_special="all")
    assert tok.encode(text, allowed_special="all", threads=threads) == expected
    assert tok.encode_array(text, allowed_special="all", threads=threads).tolist() == expected
    assert tok.encode_batch(iter(lines), threads=threads) == [tok.encode(line) for line in lines]


def test_a_block_has_a_separator_after_each_finished_document(tok):
    ids, ends = tok.encode_block(Batch(b"qz", array("q", [1, 1, 2]), unfinished=True), 4, END)
    assert (array("I", ids).tolist(), ends.tolist()) == ([113, END, END, 122], [2, 3, 4])


def test_ids_past_16_bits_do_not_wrap():
    ranks = {bytes([byte]): byte for byte in range(256)} | {b"ab": 69_999}
    tokenizer = Tokenizer.from_ranks(ranks, pattern="gpt4")
    assert tokenizer.encode("ab ab ab") == [69_999, 32, 69_999, 32, 69_999]
    with pytest.raises(ValueError, match="2 bytes"):
        tokenizer.encode_block(Batch(b"ab", array("q", [2])), 2, None)


def test_memory_stays_flat_on_text_that_never_repeats(tok):
    rng, letters = random.Random(0), bytes(b" abcdefg"[i % 8] for i in range(256))
    tracemalloc.start()
    try:
        held = []
        for _ in range(12):
            tok.encode_array(rng.randbytes(200_000).translate(letters).decode())
            held.append(tracemalloc.get_traced_memory()[0])
    finally:
        tracemalloc.stop()
    assert held[-1] - held[2] < 100_000


def test_eight_threads_share_one_tokenizer_from_its_first_call(tok, peer, sample_lines):
    samples = [*sample_lines, "".join(sample_lines)]
    expected = list(map(peer.encode_ordinary, samples))
    fresh, together = pickle.loads(pickle.dumps(tok)), Barrier(8)

    def use(thread):
        together.wait(60)
        encode = fresh.encode if thread % 2 else lambda text: fresh.encode_array(text).tolist()
        ids = list(map(encode, samples))
        return ids, list(map(fresh.decode, ids)), fresh.digest()

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(use, range(8))) == [(expected, samples, tok.digest())] * 8


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_another_process_gives_the_same_ids(tok, sample_lines, method):
    if method not in multiprocessing.get_all_start_methods():
        pytest.skip(f"no {method} on this system")
    expected = tok.encode_batch(sample_lines, threads=2)
    with multiprocessing.get_context(method).Pool(1) as pool:
        assert pool.apply_async(tok.encode_batch, (sample_lines,)).get(120) == expected


def test_an_extension_keeps_its_base_and_says_what_its_tokens_are_made_of(tmp_path):
    base = Tokenizer.from_json(document([(b"a", b"b")], pre_tokenizer=byte_level(), normalizer={"type": "NFC"}))
    base.add_special_tokens(["<s>"])
    extended = Tokenizer.from_merges([0xC3, 0xA9, 256, 258], pattern=base.pattern, special_tokens=["<t>"], base=base)
    for name in ("extended.leantok", "extended.json"):
        extended.save(tmp_path / name)
        loaded = Tokenizer.load(tmp_path / name)
        assert loaded.encode("abe\u0301<s>ab<t>", allowed_special="all") == [259, 257, 256, 260]
    for kept in (extended, pickle.loads(pickle.dumps(extended)), Tokenizer.load(tmp_path / "extended.leantok")):
        assert kept.recipe == {258: [0xC3, 0xA9], 259: [256, 0xC3, 0xA9]}


@pytest.mark.parametrize(("merges", "cause"), [([1], "length"), ([1, 256], "ID 256")])
def test_impossible_merges_are_refused(merges, cause):
    with pytest.raises(ValueError, match=cause):
        Tokenizer.from_merges(merges, pattern="gpt4")


def test_tokens_are_found_by_spelling_and_by_id(tok):
    vocabulary = tok.get_vocab()
    assert sorted(vocabulary.values()) == list(range(600))
    assert all(tok.token_to_id(text) == n and tok.id_to_token(n) == text for text, n in vocabulary.items())
    assert (tok.token_to_id("Ġ"), tok.token_to_id("no such"), tok.id_to_token(600), tok.id_to_token(-1)) == (
        32,
        None,
        None,
        None,
    )
