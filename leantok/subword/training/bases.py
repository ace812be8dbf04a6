"""What extending a tokenizer takes, whatever its model: its pattern, its free IDs, and its list of scored pieces."""

from __future__ import annotations

import json
from typing import cast

from leantok.subword.description import RECIPE
from leantok.subword.models.bpe.model import Bpe, MissingByte
from leantok.subword.models.pieces import CONTROL, USER_DEFINED, Piece, read_pieces
from leantok.subword.steps.chain import flatten, read_steps, write_steps
from leantok.subword.steps.description import MARK, MARKS
from leantok.subword.steps.splitters.patterns import PATTERNS, Splitter, with_marks
from leantok.subword.steps.stages import from_pattern
from leantok.subword.tokenizer import Tokenizer
from leantok.subword.training.counting.chunker import DefaultPattern

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence
    from typing import Any

    from leantok.subword.models.model import Model
    from leantok.subword.models.unigram.model import Unigram
    from leantok.subword.training.scope import Scope

    Json = dict[str, Any]

PER_PIECE = 300  # bytes, for a piece in a list


def describe_ids(base: Tokenizer) -> str:
    """The IDs that an extension cannot use, for a message."""
    reserved = base.first_free_id - base.vocab_size
    return f"the base's {base.vocab_size} tokens" + (
        f", the {reserved} IDs that its model reserves" if reserved else ""
    )


def count_new_specials(base: Tokenizer, specials: list[str]) -> int:
    return len(set(specials) - {token.content for token in base.added_tokens})


def has_scores(base: Tokenizer) -> bool:
    return "piece_scores" in base.model.vocabulary.sections


def unknown_id(base: Tokenizer) -> int | None:
    """The ID that a BPE or Unigram model gives for text that it has no token for, if there is one."""
    if not isinstance(model := base.model, Bpe):
        return cast("Unigram", model).unknown
    missing, unknown = model.missing_byte
    return unknown if missing in (MissingByte.UNKNOWN, MissingByte.FUSED_UNKNOWN) else None


def spelling_of(text: str, base: Tokenizer) -> str:
    """How `base`'s files would spell a token that is `text` in its chunks."""
    return text.replace(" ", MARK) if base.alphabet == MARKS else text


def listed_pieces(base: Tokenizer) -> list[Piece]:
    """A piece for each ID. Tokens that were added past the model's last must join its list, if it is to go on."""
    pieces = list(read_pieces(base.model.vocabulary))
    lowest = min(piece.score for piece in pieces)
    added = {token.id: token for token in base.added_tokens}
    for number in range(len(pieces), base.first_free_id):
        if number not in added:
            raise ValueError(f"the base has no token with the ID {number}, and a list of pieces can have no gap")
        pieces.append(Piece(added[number].content, lowest, CONTROL if added[number].special else USER_DEFINED))
    return pieces


def with_model(base: Tokenizer, model: Model, texts: Sequence[str], specials: list[str]) -> Tokenizer:
    """`base` with a model whose new tokens are `texts`, their recipe, and then the special tokens."""
    recipe = {number: base.encode_chunk(text.encode()) for number, text in enumerate(texts, base.first_free_id)}
    described = base.describe()
    extras = {**described.extras, RECIPE: json.dumps(recipe).encode()}
    grown = Tokenizer.from_description(described._replace(model=model, extension=(), extras=extras))
    grown.add_special_tokens(specials)
    return grown


def with_pattern(base: Tokenizer, pattern: str, scope: Scope) -> Tokenizer:
    """`base`, with the steps that its extension is to have: its own, in which "marks" makes letters of the marks."""
    if isinstance(pattern, DefaultPattern) or Splitter(pattern).expression == base.pattern:
        return base
    if Splitter(pattern).expression != PATTERNS["marks"]:
        raise ValueError(f'the pattern {pattern!r} is not the base\'s own; leave it out, or give "marks"')
    marks = scope.marks
    if base.pattern is None or marks == "":  # no pattern cuts at a mark, or the scripts have none
        return base
    expression = with_marks(base.pattern) if marks is None else with_marks(base.pattern, marks)
    if expression == base.pattern:
        return base
    steps = from_pattern(expression)
    if base.steps.json:
        document = write_steps(base.steps)
        entries = list(flatten(document["pre_tokenizer"], "pretokenizers"))
        document["pre_tokenizer"] = {"type": "Sequence", "pretokenizers": _splitting_by(expression, entries)}
        steps = read_steps(document)[0]._replace(decoder=base.steps.decoder)
    return Tokenizer.from_description(base.describe()._replace(steps=steps))


def _splitting_by(expression: str, entries: list[Json]) -> list[Json]:
    """The pre-tokenizers of a `tokenizer.json`, with `expression` in place of their last pattern."""
    pattern = {"Regex": Splitter(expression).hugging_face_expression}
    if entries[-1]["type"] == "ByteLevel" and entries[-1].get("use_regex", True):
        return [*entries[:-1], *_byte_level_in_parts(entries[-1], pattern)]
    last = max(number for number, entry in enumerate(entries) if entry["type"] == "Split")
    return [*entries[:last], entries[last] | {"pattern": pattern}, *entries[last + 1 :]]


def _byte_level_in_parts(entry: Json, pattern: Json) -> Iterator[Json]:
    """ByteLevel has GPT-2's pattern built in, and puts its space before the text first."""
    if entry["add_prefix_space"]:
        yield {"type": "Metaspace", "replacement": " ", "prepend_scheme": "always", "split": False}
    yield {"type": "Split", "pattern": pattern, "behavior": "Isolated", "invert": False}
    yield entry | {"add_prefix_space": False, "use_regex": False}
