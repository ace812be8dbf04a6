"""The subword models: a row for each, by its name."""

from __future__ import annotations

from collections import namedtuple

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType

    from leantok.subword.models.model import Model
    from leantok.subword.vocab.vocabulary import Vocabulary

# `model` is "module:class". `definition` is a module with the model's JSON form, which a compiled file does without:
#   read_json(entry, alphabet, special) -> Model, where `special` has the spellings of the special tokens;
#     only the first row of a `json_type` needs it
#   write_json(model, tokens) -> dict, where `tokens` gives each spelling and ID, and a large value is Members
Row = namedtuple("Row", "model json_type definition")

MODELS = {
    "bpe": Row("leantok.subword.models.bpe.model:Bpe", "BPE", "leantok.subword.models.bpe.definition"),
    "unigram": Row(
        "leantok.subword.models.unigram.model:Unigram", "Unigram", "leantok.subword.models.unigram.definition"
    ),
    "wordpiece": Row(
        "leantok.subword.models.wordpiece.model:WordPiece", "WordPiece", "leantok.subword.models.wordpiece.definition"
    ),
    "scored_bpe": Row("leantok.subword.models.bpe.scored:ScoredBpe", "BPE", "leantok.subword.models.bpe.by_score"),
}


def open_model(name: str, vocabulary: Vocabulary) -> Model:
    if name not in MODELS:
        raise ValueError(f"unknown model {name!r}")
    module, _, class_name = MODELS[name].model.partition(":")
    return getattr(__import__(module, fromlist=[class_name]), class_name)(vocabulary)


def definition_of(name: str) -> ModuleType:
    return __import__(MODELS[name].definition, fromlist=["read_json"])
