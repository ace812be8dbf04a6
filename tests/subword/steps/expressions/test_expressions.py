import json
import pickle
import random
import re

import pytest
import rustbpe
import tiktoken
import tokenizers

from leantok import Tokenizer, train_bpe
from leantok.subword.steps.expressions.properties import NAMED, cased_characters
from leantok.subword.steps.expressions.tree import Property
from leantok.subword.steps.expressions.unassigned import characters
from leantok.subword.steps.splitters.patterns import Splitter
from tests.subword.oracles import BYTES
from tests.subword.steps.expressions.peers import hugging_face_spans, random_expression, random_text, tiktoken_chunks

RANKS = {token: rank for rank, token in enumerate(BYTES)}
TEXTS = ["Hello ไทย 你好", "aB1 ²ß ss ſt\n\n", "x\r\nf-g&h]\x1cก้ำ\n", "a\u088fb\U000323b0ʕ"]
EXAMPLES = [
    r"[\p{L}&&[^\p{Han}]]+|\p{Han}+|\s+",
    r" ?[^(\s|[.,!?…。，、।۔،])]+|x",
    r"\h+|[[:alpha:]]+|\x{0E01}",
    r"\w+|\d|\s",
    r"\b\w|\B.",
    r"^.|.$|.\Z",
    r"(?m)^.+",
    r"a(?i)b|ss|ST",
    r"(?i)\p{Lu}+|[^\p{Ll}]",
    r"\p{L}{1,2}+\p{L}|\p{N}{2}?",
    r"\p{L}*|\s",
    r"|a",
    r"(\p{L})\1*|\R",
    r"(?x) \p{L}+ # a word",
    r"\p{Ll}+|\p{Lo}+|\p{Cn}",
]


def random_cases(seed, count):
    rng = random.Random(seed)
    for _ in range(count):
        expression = "(?i)" * (rng.random() < 0.15) + random_expression(rng, rng.choice([0, 1, 1, 2]))
        if len(expression) < 80:
            yield expression, [random_text(rng) for _ in range(10)]


def accepted(make, *arguments):
    try:
        return make(*arguments)
    except ValueError:
        return None


def check_fancy(expression, texts):
    """Whether tiktoken and leantok both take it. If so they agree, and so does `tokenizers` on what is saved."""
    expected = tiktoken_chunks(expression, texts)
    splitter = accepted(Splitter, expression) if expected is not None else None
    if splitter is None:
        return False
    assert [splitter.split(text) for text in texts] == expected, (expression, texts)
    if (saved := accepted(getattr, splitter, "hugging_face_expression")) is not None:
        assert [splitter.spans(text) for text in texts] == hugging_face_spans(saved, texts), (expression, saved, texts)
    return True


def check_oniguruma(expression, texts):
    """The same the other way round. With its matches removed, an empty one shows too."""
    expected = hugging_face_spans(expression, texts)
    splitter = accepted(Splitter.from_hugging_face, expression) if expected is not None else None
    if splitter is None:
        return False
    assert [splitter.spans(text) for text in texts] == expected, (expression, texts)
    for text, gaps in zip(texts, hugging_face_spans(expression, texts, invert=False), strict=True):
        edges = [0, *(edge for span in splitter.spans(text, empty=True) for edge in span), len(text)]
        assert [gap for gap in zip(edges[::2], edges[1::2], strict=True) if gap[0] < gap[1]] == gaps, (expression, text)
    assert [splitter.split(text) for text in texts] == tiktoken_chunks(splitter.expression, texts), (expression, texts)
    return True


@pytest.mark.parametrize("check", [check_fancy, check_oniguruma])
@pytest.mark.parametrize("expression", EXAMPLES)
def test_an_expression_means_what_it_means_to_its_library(check, expression):
    assert check(expression, TEXTS)


@pytest.mark.parametrize("check", [check_fancy, check_oniguruma])
def test_no_random_expression_is_accepted_and_misread(check):
    assert sum(check(expression, texts) for expression, texts in random_cases(0, 500)) > 300


def test_an_intersection_loses_no_text():
    tokenizer = Tokenizer.from_ranks(RANKS, pattern=EXAMPLES[0])
    assert tokenizer.decode(tokenizer.encode(TEXTS[0])) == TEXTS[0]
    saved = tokenizers.Tokenizer.from_str(json.dumps(tokenizer.to_json()))
    assert saved.encode(TEXTS[0]).ids == tokenizer.encode(TEXTS[0])


def test_training_reads_a_pattern_as_rustbpe_does():
    pattern = r"[\p{L}&&[^\p{Han}]]+|\p{Han}|[[:digit:]]\h|\s+$"
    peer = rustbpe.Tokenizer()
    peer.train_from_iterator(iter(TEXTS * 3), 280, pattern=pattern)
    expected = {bytes(token): rank for token, rank in peer.get_mergeable_ranks()}
    assert train_bpe(TEXTS * 3, 280, pattern=pattern).mergeable_ranks() == expected


@pytest.fixture(scope="module")
def many_characters():
    """All the small scripts, symbols and emoji with the gaps among them, and the edges of the large blocks."""
    spans = [
        (0, 0x3410),
        (0xA4C0, 0xAC10),
        (0xFB00, 0x11000),
        (0x1F000, 0x1FC10),
        (0x323A0, 0x323C0),
        (0xE0000, 0xE0200),
    ]
    return "".join(characters(*span, assigned=assigned) for span in spans for assigned in (True, False))


def test_properties_are_those_of_unicode_16(many_characters):
    names = sorted({found.name for found in NAMED.values() if isinstance(found, Property)})
    for name in [*names[::4], "Ll", "Lo", "Cn", "Diacritic", "Extended_Pictographic", "Han", "scx=Latin", "scx=Han"]:
        expression = rf"\p{{{name}}}+"
        peer = tiktoken.Encoding(name, pat_str=expression, mergeable_ranks=RANKS, special_tokens={})
        assert "".join(Splitter(expression).split(many_characters)) == peer.decode(peer.encode(many_characters)), name


def test_case_is_ignored_as_the_peers_ignore_it():
    cased = cased_characters()
    for start in range(3):
        some = "".join(character for character in cased[start::3] if len(character.casefold()) == 1)
        peer = tiktoken.Encoding("case", pat_str=f"(?i)[{some}]", mergeable_ranks=RANKS, special_tokens={})
        assert "".join(Splitter(f"(?i)[{some}]").split(cased)) == peer.decode(peer.encode(cased))
    rng = random.Random(0)
    for _ in range(60):
        letters = rng.choice(["sSſßẞt\ufb05\ufb06", "fFil\ufb00\ufb01\ufb03\ufb04", "iI\u0130\u0131\u0307"])
        word, *texts = ("".join(rng.choices(letters, k=size)) for size in (rng.randint(1, 4), 40, 40, 40))
        assert check_oniguruma(rng.choice(["(?i){}", "(?i)[{}]+"]).format(word), texts)


@pytest.mark.parametrize(
    ("expression", "name"),
    [
        (r"a\Kb", r"\K"),
        (r"\Ga", r"\G"),
        (r"(a)?(?(1)b|c)", "a conditional group"),
        (r"(?~ab)", "the absent operator"),
        (r"(a\g<1>?b)", "subroutine call"),
        (r"(?i)(a)\1", "a backreference that ignores case"),
        (r"(?:|a)+", "would rather match no text"),
        (r"x(?:(?<!A)B?){2,}", "matches no text only in some places"),
        (r"\p{Changes_When_Uppercased}", "Changes_When_Uppercased"),
        ("(" * 99 + "a" + ")" * 99, "nesting more than 60 deep"),
        ("[" * 99 + "a" + "]" * 99, "nesting more than 60 deep"),
        ("((a{999}){999}){999}", "more than 200,000 parts"),
    ],
    ids=lambda value: value[:12],
)
@pytest.mark.parametrize("make", [Splitter, Splitter.from_hugging_face])
def test_what_cannot_be_followed_is_refused_by_name(make, expression, name):
    with pytest.raises(ValueError, match=re.escape(name) + ".* is not supported"):
        make(expression)


@pytest.mark.parametrize(
    ("expression", "chunks"),
    [(r"\X", ["ก้", "a", "-", "b"]), (r"\p{InThai}+|[\w-.]+", ["ก้", "a-b"]), (r"(?V0)a\K-|b$", ["-", "b"])],
)
def test_syntax_that_only_regex_has_means_what_it_means_there(expression, chunks):
    assert pickle.loads(pickle.dumps(Splitter(expression))).split("ก้a-b") == chunks


def test_what_oniguruma_cannot_say_is_not_saved_for_it():
    for expression in r"\X", r"(?<=a(?=b))b", r"[^\W[^t\p{Any}]1]":
        with pytest.raises(ValueError, match=r"a tokenizer\.json cannot hold"):
            Tokenizer.from_ranks(RANKS, pattern=expression).to_json()


def test_a_stored_expression_that_is_now_refused_runs_as_it_did():
    assert Splitter.stored(r"a\K-|b").split("a-b") == ["-", "b"]


def test_an_expression_that_both_libraries_read_alike_keeps_its_spelling():
    expression = r"(?:\p{Thai}+)|\s+(?!\S)|\d{1,3}"
    assert Splitter.from_hugging_face(expression).expression == expression
    assert Splitter(expression).hugging_face_expression == expression
