"""Chains of decoders beside `tokenizers`, over a vocabulary that is a plain list."""

import json

import pytest
import tokenizers
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from leantok.subword.steps.decoders import JOIN, Decoder, check_decoder
from leantok.subword.steps.decoders.chain import MAX_STEPS

BYTES = ["<0xE0>", "<0xB8>", "<0x81>", "<0x20>", "<0x41>"]
SPELLINGS = [
    *BYTES,
    "▁",
    "▁a",
    "a▁b",
    "ab",
    "b",
    "Ġa",
    "à¸",
    "ģ",
    "ก",
    "##b",
    "##",
    "a</w>",
    ".",
    "n't",
    "<0x4a>",
    "\n",
]
ADDED = {len(SPELLINGS): ("<s>", True), len(SPELLINGS) + 1: ("é▁", False), len(SPELLINGS) + 2: ("é", False)}


def replace(kind, pattern, content):
    return {"type": "Replace", "pattern": {kind: pattern}, "content": content}


def sequence(*steps):
    return {"type": "Sequence", "decoders": list(steps)}


BYTE_LEVEL = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": False}
FALLBACK, FUSE = {"type": "ByteFallback"}, {"type": "Fuse"}
STRIP = {"type": "Strip", "content": " ", "start": 1, "stop": 0}
METASPACE = {"type": "Metaspace", "replacement": "▁", "prepend_scheme": "always"}
LLAMA = sequence(replace("String", "▁", " "), FALLBACK, FUSE, STRIP)
LLM_JP = sequence(FALLBACK, replace("Regex", "▁", " "), FUSE, replace("Regex", r"(?<!\n)^ ", ""))
STEPS = [
    *(BYTE_LEVEL, FALLBACK, FUSE, STRIP, METASPACE, LLAMA, LLM_JP),
    {**METASPACE, "prepend_scheme": "never"},
    {"type": "Strip", "content": "b", "start": 2, "stop": 0},
    {"type": "WordPiece", "prefix": "##", "cleanup": True},
    {"type": "WordPiece", "prefix": "##", "cleanup": False},
    {"type": "BPEDecoder", "suffix": "</w>"},
    *(replace("String", "ab", "<0x41>"), replace("String", "a", ""), replace("Regex", "b*?", "-")),
]
chains = st.none() | st.sampled_from(STEPS) | st.lists(st.sampled_from(STEPS), max_size=3).map(lambda s: sequence(*s))
id_lists = st.lists(st.integers(0, max(ADDED)), min_size=1, max_size=7)


def stored(spelling, alphabet):
    """The bytes that the tables hold for a token."""
    if alphabet == "marks":
        return bytes([int(spelling[3:5], 16)]) if spelling in BYTES else spelling.replace("▁", " ").encode()
    known = {"Ġa": b" a", "à¸": b"\xe0\xb8", "ģ": b"\x81"} if alphabet == "bytes" else {}
    return known.get(spelling, spelling.encode())


def decoder(description, alphabet, added=ADDED):
    table = {number: stored(spelling, alphabet) for number, spelling in enumerate(SPELLINGS)}

    def join(ids, added):
        return b"".join(table[number] if number in table else added[number] for number in ids)

    return Decoder(description, alphabet, join, SPELLINGS.__getitem__, added)


def reference(description, ids, skip):
    vocab = {spelling: number for number, spelling in enumerate(SPELLINGS)}
    document = {"model": {"type": "WordLevel", "vocab": vocab, "unk_token": "b"}, "decoder": description}
    peer = tokenizers.Tokenizer.from_str(json.dumps(document))
    peer.add_tokens([tokenizers.AddedToken(text, special=special) for text, special in ADDED.values()])
    return peer.decode(ids, skip_special_tokens=skip)


@settings(max_examples=500)
@given(chains, st.sampled_from(["bytes", "marks", "text"]), id_lists, st.booleans())
def test_any_chain_gives_the_text_of_tokenizers(description, alphabet, ids, skip):
    assume(set(ids) != {len(SPELLINGS)})  # its BPEDecoder fails on no tokens
    assert decoder(description, alphabet).decode(ids, skip) == reference(description, ids, skip)


@settings(max_examples=500)
@given(chains, st.sampled_from(["bytes", "marks"]), id_lists, st.booleans())
def test_a_stream_joins_to_the_whole_text(description, alphabet, ids, skip):
    if "ByteFallback" in str(description):  # a stream gives a run of bytes in parts, and before it may break
        assume(str(description).count("ByteFallback") == 1 and "<0x" not in str(description))
        assume(description in (LLAMA, LLM_JP, FALLBACK) or not {*range(len(BYTES)), SPELLINGS.index("<0x4a>")} & {*ids})
        assume("\ufffd" not in decoder(FALLBACK, alphabet).decode(ids, skip))
    ours = decoder(description, alphabet)
    stream = ours.stream(skip)
    assert "".join(map(stream.step, ids)) + stream.finish() == ours.decode(ids, skip)


@pytest.mark.parametrize("description", [LLAMA, LLM_JP], ids=["llama", "llm-jp"])
def test_a_stream_gives_each_character_as_soon_as_it_is_whole(description):
    stream = decoder(description, "marks").stream()
    ids = map(SPELLINGS.index, ["▁a", "<0xE0>", "<0xB8>", "<0x81>", "▁a", "<0xE0>", "<0xB8>"])
    assert [*map(stream.step, ids), stream.finish()] == ["a", "", "", "ก", " a", "", "", "\ufffd\ufffd"]


@given(st.text("ab ", max_size=6), st.integers(0, 2), st.integers(0, 2))
def test_strip_takes_no_more_than_its_counts_off_each_end(text, start, stop):
    added = {len(SPELLINGS) + i: (character, False) for i, character in enumerate(text)}
    ours = decoder(sequence(FUSE, {**STRIP, "start": start, "stop": stop}), "text", added)
    for _ in range(start):
        text = text.removeprefix(" ")
    for _ in range(stop):
        text = text.removesuffix(" ")
    stream = ours.stream()
    assert ours.decode(added) == "".join(map(stream.step, added)) + stream.finish() == text


@pytest.mark.parametrize(("description", "alphabet", "token"), [(LLAMA, "marks", "<0xE0>"), (BYTE_LEVEL, "bytes", "ģ")])
def test_bytes_that_are_not_utf8_can_be_kept_dropped_or_refused(description, alphabet, token):
    ours, ids = decoder(description, alphabet), [SPELLINGS.index("ab"), SPELLINGS.index(token)]
    assert ours.decode_bytes(ids) == b"ab" + stored(token, alphabet)
    assert ours.decode(ids, errors="ignore") == "ab"
    with pytest.raises(UnicodeDecodeError):
        ours.decode(ids, errors="strict")


def test_an_added_spelling_wins_over_the_tables():
    number = SPELLINGS.index("b")
    assert decoder(LLAMA, "marks", {number: ("▁b", False)}).decode([SPELLINGS.index("ab"), number]) == "ab b"


def test_joining_leaves_an_added_token_as_it_is_spelt():
    assert decoder(JOIN, "bytes").decode([SPELLINGS.index("Ġa"), max(ADDED)]) == " aé"


@pytest.mark.parametrize(
    ("description", "message"),
    [
        (sequence(FUSE, {"type": "CTC"}), "CTC is not supported"),
        ({**STRIP, "content": "ab"}, "one character"),
        ({**STRIP, "start": -1}, "-1 characters"),
        ({**METASPACE, "prepend_scheme": "twice"}, "'twice'"),
        ({"type": "WordPiece"}, "prefix"),
        (replace("Glob", "*", ""), "String or a Regex"),
        (sequence("Fuse"), "an object with a type"),
        (sequence(*[FUSE] * MAX_STEPS), "more than"),
    ],
)
def test_what_cannot_be_followed_is_refused_by_name(description, message):
    with pytest.raises(ValueError, match=message):
        check_decoder(description)
