"""A model, a normaliser, a splitter and a format that live in this file, each plugged in by one row of a table."""

import json
import pickle
import re

import pytest

import leantok
from leantok import Tokenizer
from leantok.subword.description import Description
from leantok.subword.formats import files
from leantok.subword.models import table as models
from leantok.subword.models.members import Members, items_of
from leantok.subword.models.model import Model
from leantok.subword.steps.chain import read_steps
from leantok.subword.steps.description import Row, Step
from leantok.subword.steps.normalizers.table import NORMALIZERS
from leantok.subword.steps.splitters.table import SPLITTERS
from leantok.subword.steps.stage import Divider, Rewriter
from leantok.subword.vocab.token_table import TokenTable
from leantok.subword.vocab.vocabulary import TokenKind, Vocabulary
from tests.subword.oracles import added_token, document


class Pairs(Model):
    """Each two letters are a token if the vocabulary has them, and else two."""

    name = "pairs"

    def tokenize(self, chunk):
        for pair in re.findall(b"..?", chunk):
            whole = self.vocabulary.find(pair, TokenKind.TEXT)
            yield from [self.vocabulary.find(bytes([b]), TokenKind.TEXT) for b in pair] if whole is None else [whole]


def read_json(entry, alphabet, special):
    table = TokenTable(alphabet)
    table.add_spellings(items_of(entry, "vocab", dict))
    table.seal()
    return Pairs(Vocabulary(table.sections, alphabet))


def write_json(model, tokens):
    return {"vocab": Members(dict, tokens)}


class Respell(Rewriter):
    """Each ß becomes the step's expression."""

    def __init__(self, step):
        self.spelling = step.expression

    def edits(self, text):
        return [(i, i + 1, self.spelling) for i, letter in enumerate(text) if letter == "ß"]


class Fields(Divider):
    def spans(self, text):
        return [match.span() for match in re.finditer("[^;]+", text)]


def read(path, pattern):
    """A first line `letters`, and then a token on each."""
    with open(path, encoding="utf-8") as file:
        vocab = {token: number for number, token in enumerate(file.read().split()[1:])}
    steps, alphabet = read_steps({"pre_tokenizer": {"type": "WhitespaceSplit"}})
    return Description(steps, read_json({"vocab": vocab}, alphabet, ()))


def write(path, description):
    with open(path, "w", encoding="utf-8") as file:
        file.write("\n".join(["letters", *dict(description.model.vocabulary.spellings())]))


@pytest.fixture(autouse=True)
def rows(monkeypatch):
    monkeypatch.setitem(models.MODELS, "pairs", models.Row(f"{__name__}:Pairs", "Pairs", __name__))
    respell = Row(f"{__name__}:Respell", "Respell", lambda entry, reading: [Step("respell", entry["as"])])
    monkeypatch.setitem(NORMALIZERS, "respell", respell)
    monkeypatch.setitem(SPLITTERS, "fields", Row(f"{__name__}:Fields", "Fields"))
    letters = files.Format(__name__, ".letters", lambda head, name: head.startswith(b"letters\n"))
    monkeypatch.setattr(files, "FORMATS", [letters, *files.FORMATS])


def stored_forms(tok, folder):
    yield tok
    yield pickle.loads(pickle.dumps(tok))
    for name in "tok.json", "tok.leantok":
        tok.save(folder / name)
        yield Tokenizer.load(folder / name, verify=True)


PAIRS = {
    "added_tokens": [added_token("<s>", special=True)],
    "normalizer": {"type": "Lowercase"},
    "pre_tokenizer": {"type": "WhitespaceSplit"},
    "decoder": {"type": "Fuse"},
    "model": {"type": "Pairs", "vocab": {"a": 0, "b": 1, "ab": 2}},
}


def test_a_new_model_gets_steps_added_tokens_offsets_and_files(tmp_path):
    for tok in stored_forms(Tokenizer.from_json(PAIRS), tmp_path):
        ids, spans = tok.encode_with_offsets("ABba <s>aba", allowed_special="all")
        assert (ids, spans) == ([2, 1, 0, 3, 2, 0], [(0, 2), (2, 3), (3, 4), (5, 8), (8, 10), (10, 11)])
        assert (tok.model_type, tok.decode(ids)) == ("pairs", "abba<s>aba")
        assert tok.encode_batch(["ab ab", "b"] * 5000, threads=2) == [[2, 2], [1]] * 5000
    leantok.encode_texts(tok, ["ab", "ba"], tmp_path / "tokens.bin", separator="<s>")
    assert (tmp_path / "tokens.bin").read_bytes()[::2] == bytes([2, 3, 1, 0, 3])


def test_new_steps_work_before_any_model_and_keep_offsets(tmp_path):
    steps = {"normalizer": {"type": "Respell", "as": "ss"}, "pre_tokenizer": {"type": "Fields"}}
    bpe = document([(b"s", b"s"), (b"a", b"a")], [b"a", b"s"], **steps)
    unigram = steps | {"model": {"type": "Unigram", "vocab": [[piece, -1.0] for piece in ("a", "s", "ss", "aa")]}}
    for source in bpe, unigram:
        for tok in stored_forms(Tokenizer.from_json(source), tmp_path):
            assert tok.encode_with_offsets("aßa;a") == ([0, 2, 0, 0], [(0, 1), (1, 2), (2, 3), (4, 5)])
        assert json.loads((tmp_path / "tok.json").read_bytes())["normalizer"] == steps["normalizer"]


def test_a_new_format_is_saved_by_its_suffix_and_found_by_its_contents(tmp_path):
    Tokenizer.from_json(PAIRS).save(tmp_path / "tok.letters")
    assert Tokenizer.load((tmp_path / "tok.letters").rename(tmp_path / "unnamed")).encode("ab ba") == [2, 1, 0]


def test_a_model_cannot_give_an_id_that_it_lacks(monkeypatch):
    monkeypatch.setattr(Pairs, "tokenize", lambda self, chunk: [3])
    with pytest.raises(ValueError, match="not in its vocabulary"):
        Tokenizer.from_json(PAIRS).encode("a")
