"""The chunks that the real libraries find, and random expressions to ask them about."""

import tiktoken
import tokenizers

from tests.subword.oracles import BYTES

ALPHABET = (
    "aabbsSſßtfiIıﬁkKK1٣²_ \n\n\r\x1c\x85-&^]{.,éÉกั中ʕ\u200d🙂\u088f\U000323b0"  # the last two came after Unicode 16
)
LITERALS = [
    *"aabbsStfikK1 ßéก中,-&]}{#~",
    "ss",
    "st",
    "fi",
    *[r"\n", r"\r", r"\t", r"\.", r"\-", r"\]", r"\^", r"\x61", r"\x{E01}", r"\u0e31", r"\xe9", r"\e"],
]
SETS = [
    r"\d",
    r"\D",
    r"\s",
    r"\S",
    r"\w",
    r"\W",
    r"\h",
    r"\H",
    r"\p{L}",
    r"\P{L}",
    r"\p{^L}",
    r"\p{Lu}",
    r"\p{Ll}",
    r"\P{Ll}",
    r"\p{Lo}",
    r"\p{M}",
    r"\p{N}",
    r"\p{Han}",
    r"\p{Thai}",
    r"\p{Cn}",
    r"\p{P}",
    r"\pL",
    r"\p{Alpha}",
    r"\p{Alnum}",
    r"\p{Word}",
    r"\p{Punct}",
    r"\p{Upper}",
    r"\p{Emoji}",
    r"\p{sc=Latin}",
    r"\p{InThai}",
    r"\p{Graph}",
    r"\p{Print}",
    r"\p{Any}",
]
IN_BRACKETS = [
    r"a-z",
    r"A-Z",
    r"0-9",
    r"b-t",
    r"ก-ฮ",
    r"\x{4E00}-\x{9FFF}",
    r"&&",
    r"&&",
    r"--",
    r"~~",
    r"-",
    r"^",
    r"[",
    r":",
    r"\b",
    r"\A",
    r"[:alpha:]",
    r"[:^alpha:]",
    r"[:punct:]",
    r"[:space:]",
    r"[:upper:]",
    r"[:word:]",
]
ANCHORS = [
    r".",
    r".",
    r"^",
    r"$",
    r"\A",
    r"\z",
    r"\Z",
    r"\b",
    r"\B",
    r"\<",
    r"\>",
    r"\R",
    r"\N",
    r"\O",
    r"\1",
    r"\b{end}",
    r"(?i)",
    r"(?m)",
    r"(?s)",
    r"(?x)",
    r"(?U)",
    r"(?-i)",
    r"(?#c)",
]
OPENINGS = [
    "(",
    "(",
    "(?:",
    "(?:",
    "(?:",
    "(?>",
    "(?=",
    "(?!",
    "(?<=",
    "(?<!",
    "(?i:",
    "(?i:",
    "(?m:",
    "(?s:",
    "(?x:",
    "(?-i:",
    "(?<n>",
]
QUANTIFIERS = [
    "?",
    "*",
    "+",
    "+",
    "+",
    "??",
    "*?",
    "+?",
    "?+",
    "*+",
    "++",
    "{2}",
    "{1,2}",
    "{,2}",
    "{2,}",
    "{1,2}?",
    "{1,2}+",
    "{2}?",
    "{2}+",
    "{,}",
    "{0}",
    "{1}",
    "+*",
]


def random_expression(rng, depth=2):
    return "|".join(
        "".join(_random_piece(rng, depth) for _ in range(rng.choice([0, *[1, 1, 2, 2, 3] * 4])))
        for _ in range(rng.choice([1, 1, 2, 3]))
    )


def _random_piece(rng, depth):
    kind = rng.choices(["literal", "set", "bracket", "anchor", "group"], [5, 3, 3, 2, 3 * (depth > 0)])[0]
    if kind == "group":
        atom = rng.choice(OPENINGS) + random_expression(rng, depth - 1) + ")"
    elif kind == "bracket":
        atom = _random_bracket(rng)
    else:
        atom = rng.choice({"literal": LITERALS, "set": SETS, "anchor": ANCHORS}[kind])
    return atom + (rng.choice(QUANTIFIERS) if rng.random() < (0.1 if kind == "anchor" else 0.4) else "")


def _random_bracket(rng):
    members = (
        _random_bracket(rng) if rng.random() < 0.12 else rng.choice(rng.choice([LITERALS, SETS, IN_BRACKETS]))
        for _ in range(rng.randint(1, 4))
    )
    return "[" + "^" * (rng.random() < 0.3) + "".join(members) + "]"


def random_text(rng):
    return "".join(rng.choices(rng.sample(ALPHABET, rng.choice([3, 8, 20])), k=rng.randint(1, 14)))


def tiktoken_chunks(expression, texts):
    """The chunks of each text, or None if tiktoken rejects the expression. Every part of a text is made a token."""
    parts = (text[i:j].encode() for text in texts for i in range(len(text)) for j in range(i, len(text) + 1))
    tokens = list(dict.fromkeys([*BYTES, *parts]))
    ranks = {token: rank for rank, token in enumerate(tokens)}
    try:
        peer = tiktoken.Encoding("peer", pat_str=expression, mergeable_ranks=ranks, special_tokens={})
        return [[tokens[rank].decode() for rank in peer.encode(text) if tokens[rank]] for text in texts]
    except ValueError:
        return None


def hugging_face_spans(expression, texts, behavior="removed", invert=True):
    """The pieces of each text, or None if `tokenizers` rejects the expression."""
    try:
        step = tokenizers.pre_tokenizers.Split(tokenizers.Regex(expression), behavior, invert=invert)
    except Exception:  # it raises nothing narrower
        return None
    return [[span for piece, span in step.pre_tokenize_str(text) if piece] for text in texts]
