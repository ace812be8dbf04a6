"""A WordPiece model from its JSON form or from its tokens, and its JSON form."""

from __future__ import annotations

from array import array

from leantok.subword.models.members import Members, items_of
from leantok.subword.models.packed_tokens import as_in_chunks, pack_texts
from leantok.subword.models.wordpiece.model import WordPiece
from leantok.subword.steps.description import TEXT, unsupported
from leantok.subword.vocab.token_table import TokenTable
from leantok.subword.vocab.vocabulary import Vocabulary

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Container, Iterable
    from typing import Any

    Json = dict[str, Any]

PREFIX = "##"
LONGEST_WORD = 100  # characters, unless a file says otherwise
MAX_TOKENS = 1_000_000
MAX_TOKEN = 1024  # characters; so no walk is longer, and the time for a word is linear
_NO_ID = (1 << 21) - 1  # NOTHING in tokens.pxd
_ANY_LENGTH = (1 << 32) - 1


def read_json(entry: Json, alphabet: str, special: Container[str]) -> WordPiece:
    for key in "unk_token", "continuing_subword_prefix":
        if not isinstance(entry[key], str):
            raise TypeError(f"the model's {key} is not a string")
    longest_word = entry["max_input_chars_per_word"]
    if type(longest_word) is not int or longest_word < 0:
        raise ValueError(f"max_input_chars_per_word is {longest_word!r:.40}, not a whole number from 0 up")
    return from_tokens(
        items_of(entry, "vocab", dict),
        alphabet,
        unknown=entry["unk_token"],
        prefix=entry["continuing_subword_prefix"],
        longest_word=min(longest_word, _ANY_LENGTH),
        special=special,
    )


def write_json(model: WordPiece, tokens: Iterable[tuple[str, int]]) -> Json:
    return {
        "unk_token": model.unknown_spelling,
        "continuing_subword_prefix": model.prefix,
        "max_input_chars_per_word": model.longest_word,
        "vocab": Members(dict, tokens),
    }


def from_tokens(
    tokens: Iterable[tuple[str, int]],
    alphabet: str = TEXT,
    *,
    unknown: str,
    prefix: str = PREFIX,
    longest_word: int = LONGEST_WORD,
    special: Container[str] = (),
) -> WordPiece:
    """`tokens` gives spellings and their IDs. Of equal spellings, text gets the highest ID, as in tokenizers.

    Those in `special` are found in text only where special tokens are allowed.
    """
    prefix_text = as_in_chunks(prefix, alphabet)
    if prefix_text is None:
        raise unsupported(f"WordPiece with the prefix {prefix!r}, which its pre-tokenizer cannot give,")
    table = TokenTable(alphabet)
    table.add_spellings(tokens)
    table.seal("last")
    automaton, root_base, plain_ranks, ids = _pack(Vocabulary(table.sections, alphabet), special)
    unknown_id = table.find_spelling(unknown)
    ids[0] = _NO_ID if unknown_id is None else unknown_id
    sections = {
        "piece_numbers": bytearray(array("I", [longest_word, root_base, plain_ranks])),
        "rank_ids": bytearray(ids),
        "unknown": bytearray(unknown.encode()),
        "prefix": bytearray(prefix.encode()),
        "prefix_text": bytearray(prefix_text.encode()),
    }
    return WordPiece(Vocabulary(table.sections | automaton | sections, alphabet))


def _pack(vocabulary: Vocabulary, special: Container[str]) -> tuple[dict[str, bytearray], int, int, array[int]]:
    """The automaton's sections, the base of its root, the first rank of a special token, and the ID of each rank."""
    if len(vocabulary) > MAX_TOKENS:
        raise ValueError(f"a WordPiece model has at most {MAX_TOKENS:,} IDs, not {len(vocabulary):,}")
    plain: dict[str, int] = {}
    barred: dict[str, int] = {}
    for spelling, number in vocabulary.spellings():
        if len(spelling) > MAX_TOKEN:
            raise ValueError(f"token {number} has {len(spelling):,} characters; the limit is {MAX_TOKEN:,}")
        if text := as_in_chunks(spelling, vocabulary.alphabet):
            (barred if spelling in special else plain)[text] = number
    # In the order of their texts, the tokens of one script lie together, and a language reads few pages of the tables.
    texts = sorted(plain)
    automaton, root_base, first_rank = pack_texts([*texts, *barred])
    ids = array("I", [_NO_ID] * first_rank + [plain[text] for text in texts] + [*barred.values()])
    return automaton, root_base, first_rank + len(plain), ids
