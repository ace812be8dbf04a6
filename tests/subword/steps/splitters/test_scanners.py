import functools
import random
import shutil
import subprocess
from pathlib import Path

import pytest
import regex
import tiktoken
from tiktoken_ext import openai_public

from leantok.subword.steps.expressions.matcher import Matcher
from leantok.subword.steps.splitters.patterns import Splitter, with_marks
from leantok.subword.steps.splitters.scanners.table import PATTERNS, SCANNERS
from tests.conftest import ROOT
from tests.subword.oracles import BYTES
from tests.subword.steps.expressions.peers import hugging_face_spans
from tests.subword.steps.splitters.texts import random_texts

EXPRESSIONS = pytest.mark.parametrize("expression", SCANNERS, ids=range(len(SCANNERS)))


@functools.cache
def references(expression):
    """Random texts, and their chunks by the regex engine."""
    matcher = Matcher(expression)
    texts = random_texts(0, 1200 if expression in PATTERNS.values() else 300)
    return [(text, [text[start:end] for start, end in matcher.spans(text)]) for text in texts]


@EXPRESSIONS
def test_a_scanner_finds_the_matches_of_its_expression(expression, simd):
    splitter = Splitter(expression)
    for text, chunks in references(expression):
        assert splitter.split(text) == chunks, text


@pytest.mark.parametrize("name", PATTERNS)
def test_a_scanner_finds_them_in_real_text(name, simd, corpus_lines):
    text = "".join(line for lang in ("th", "zh", "ja", "ko", "en", "hi") for line in corpus_lines(lang, 10_000))
    assert Splitter(name).spans(text) == Matcher(PATTERNS[name]).spans(text)


def openai_pattern(name):
    """What tiktoken itself passes as `pat_str`. Its loaders, which would download the ranks, give none."""
    with pytest.MonkeyPatch.context() as patch:
        for loader in "load_tiktoken_bpe", "data_gym_to_mergeable_bpe_ranks":
            patch.setattr(openai_public, loader, lambda *_, **__: {})
        return openai_public.ENCODING_CONSTRUCTORS[name]()["pat_str"]


OPENAI = {"gpt2": "gpt2", "cl100k": "cl100k_base", "o200k": "o200k_base"}


@pytest.mark.parametrize("name", OPENAI.values())
def test_each_of_tiktokens_own_patterns_has_a_scanner(name):
    assert Splitter(openai_pattern(name)).scanner is not None


@pytest.fixture(scope="module")
def every_character():
    """Each character between neighbours that bring out its class. Of the long uniform ranges, a part is enough."""
    parts, is_unassigned = [], regex.compile(r"[\p{Cn}\p{Co}]").match
    for code_point in *range(0xD800), *range(0xE000, 0x110000):
        c = chr(code_point)
        uniform = code_point > 0x33500 or 0x20000 < code_point < 0x2A600 or 0x5000 < code_point < 0x9F00
        if not uniform and not is_unassigned(c):
            parts.append(f"a{c}A1{c}!{c} {c}b'{c}" if code_point < 0x3400 else f"a{c}A!{c}中{c}")
        elif code_point % 64 == 0 or (code_point < 0x20000 and not uniform):
            parts.append(f"a{c}")
    return "".join(parts)


@pytest.mark.parametrize("name", [*OPENAI, "marks", "kimi", "deepseek", "bloom"])
def test_a_scanner_equals_tiktoken_on_every_kind_of_character(name, every_character, monkeypatch):
    """tiktoken gives a chunk that is a token as one ID. With tokens for our chunks alone, any other split shows."""
    chunks = Splitter(name).split(every_character)
    monkeypatch.setenv("LEANTOK_SIMD", "portable")
    assert Splitter(name).split(every_character) == chunks
    ranks = {token: rank for rank, token in enumerate(BYTES)}
    ids = [ranks.setdefault(chunk.encode(), len(ranks)) for chunk in chunks]
    pattern = openai_pattern(OPENAI[name]) if name in OPENAI else PATTERNS[name]
    peer = tiktoken.Encoding(name, pat_str=pattern, mergeable_ranks=ranks, special_tokens={})
    assert peer.encode_ordinary(every_character) == ids


@EXPRESSIONS
def test_a_cut_changes_no_chunk_whatever_follows(expression):
    rng, splitter, cuts = random.Random(1), Splitter(expression), 0
    for text in random_texts(1, 2000, sizes=[12]):
        data = text.encode()
        cut = splitter.cut(data[: rng.randint(0, len(data))])
        cuts += cut > 0
        assert splitter.split(data[:cut].decode()) + splitter.split(data[cut:].decode()) == splitter.split(text)
    assert cuts > 400


@pytest.mark.parametrize("name", ["gpt4", "kimi", "deepseek"])
@pytest.mark.parametrize("text", ["word " * 100, "7" * 500, ".\n" * 250, "กิน " * 80, "中文，" * 50], ids=range(5))
def test_a_cut_comes_late(name, text):
    assert Splitter(name).cut(text.encode()) > len(text.encode()) - 20


@EXPRESSIONS
def test_hugging_face_finds_the_same_chunks_with_the_saved_expression(expression):
    splitter, texts = Splitter(expression), [*random_texts(2, 100), "a \n1234567x \n"]
    saved = splitter.hugging_face_expression
    assert hugging_face_spans(saved, texts) == [splitter.spans(text) for text in texts]
    assert Splitter.from_hugging_face(saved).expression == expression


def test_cl100k_as_it_stands_means_something_else_to_hugging_face():
    assert Splitter.from_hugging_face(PATTERNS["cl100k"]).split("1234567") == ["1234567"]


@pytest.mark.parametrize("pattern", [*PATTERNS, r" ?\p{L}+|\d|[^\p{L}\d]"])
def test_a_pattern_with_marks_differs_only_at_marks(pattern):
    plain, marked = Splitter(pattern), Splitter(with_marks(pattern))
    assert marked.split("น้ำตาล हिन्दी") == ["น้ำตาล", " हिन्दी"]
    assert (marked.scanner is None) == (plain.scanner is None)
    for text in random_texts(3, 100):
        text = regex.sub(r"\p{M}", "", text)
        assert marked.split(text) == plain.split(text)


@pytest.mark.parametrize("pattern", ["gpt2", "gpt4", "cl100k", "qwen", r" ?\p{L}+|\d|[^\p{L}\d]"])
def test_chosen_marks_alone_count_as_letters(pattern, simd):
    expression = with_marks(with_marks(pattern, "\u0e31\u0e49"), "\u0e34\u0e48")
    plain, marked, matcher = Splitter(pattern), Splitter(expression), Matcher(expression)
    assert marked.split("น้ำตาล हिन्दी") == ["น้ำตาล", *plain.split(" हिन्दी")]
    for text in random_texts(4, 300):
        assert marked.spans(text) == matcher.spans(text)
    if plain.scanner is not None:
        assert Splitter.from_hugging_face(marked.hugging_face_expression).scanner is not None


def test_a_pattern_that_cannot_keep_marks_is_named():
    with pytest.raises(ValueError, match="cannot be made to keep marks"):
        with_marks("[a-z]+|.")


@pytest.mark.parametrize(
    ("pattern", "message"),
    [("gpt-4", "unknown pattern 'gpt-4'"), ("", "unknown pattern"), ("(a", "not a valid"), ("a|" * 6000, "the limit")],
    ids=lambda value: value[:12],
)
def test_a_bad_pattern_is_named(pattern, message):
    with pytest.raises(ValueError, match=message):
        Splitter(pattern)


def test_a_window_is_classified_as_plain_loops_would(tmp_path):
    """On this processor, and on Arm too where there are a cross compiler and an emulator."""
    machines = [("cc", [])]
    if shutil.which("aarch64-linux-gnu-gcc") and shutil.which("qemu-aarch64"):
        machines.append(("aarch64-linux-gnu-gcc", ["qemu-aarch64"]))
    for compiler, emulator in machines:
        source, program = Path(__file__).with_name("window_check.c"), tmp_path / compiler
        subprocess.run([compiler, "-O1", *["-static"] * bool(emulator), f"-I{ROOT}", source, "-o", program], check=True)
        result = subprocess.run([*emulator, program], capture_output=True, text=True, check=False)
        assert result.stdout.strip() in ("agreed", "no windows")


@EXPRESSIONS
def test_a_chunk_that_fills_several_windows_ends_where_it_should(expression, simd, monkeypatch):
    splitter, rng = Splitter(expression), random.Random(5)
    monkeypatch.setenv("LEANTOK_SIMD", "portable")
    portable = Splitter(expression)
    for before, after in zip(*[iter(random_texts(5, 400, sizes=[1, 2, 4]))] * 2, strict=True):
        letters = rng.choice(["ก", "กิ", "中", "中あ", "한", "กกกกa", "กกกกกกกกกA", "א"])
        text = before + "".join(rng.choices(letters, k=rng.randint(18, 70))) + after
        assert splitter.split(text) == portable.split(text), text
