"""`SentencePieceTrainer`: sentencepiece's flags, turned into a call of one of our trainers."""

from __future__ import annotations

import csv
import os

from leantok._runtime.files import atomic_write
from leantok.subword.tokenizer import Tokenizer

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator
    from typing import Any

# The flags that are followed, besides those of UnigramOptions, with sentencepiece's defaults.
_FOLLOWED = {
    "input": (),
    "model_prefix": "",
    "model_type": "unigram",
    "vocab_size": 8000,
    "character_coverage": 0.9995,
    "byte_fallback": False,
    "normalization_rule_name": "nmt_nfkc",
    "max_sentencepiece_length": 16,
    "max_sentence_length": 0,  # sentencepiece leaves out lines of over 4,192 bytes; we do only if asked to
    "num_threads": 16,
    "vocabulary_output_piece_score": True,
    "unk_surface": " \u2047 ",
    "allow_whitespace_only_pieces": False,  # only where runs of spaces are removed, so that it changes nothing
}
# Flags that are met at any value: all the text is used, in any order, of any size, with no chance and no log.
_ALWAYS_MET = ("shuffle_input_sentence", "train_extremely_large_corpus", "random_seed", "minloglevel")
# Flags for what leantok lacks, and the values at which they ask for nothing.
_ONLY = {
    "input_format": ("", "text"),
    "input_sentence_size": (0,),
    "self_test_sample_size": (0,),
    "split_by_whitespace": (True,),
    "treat_whitespace_as_suffix": (False,),
    "use_all_vocab": (False,),
    "enable_differential_privacy": (False,),
}
_TRUTH = {"": True, "true": True, "1": True, "t": True, "yes": True, "y": True}
_TRUTH |= dict.fromkeys(("false", "0", "f", "no", "n"), False)


class SentencePieceTrainer:
    """Trains a Unigram or BPE model. The pieces are leantok's own choice, and sentencepiece reads the result."""

    @staticmethod
    def train(
        arg: str | None = None,
        logstream: Any = None,
        *,
        sentence_iterator: Iterable[str | bytes] | None = None,
        sentence_reader: Iterable[str | bytes] | None = None,
        model_writer: Any = None,
        **flags: Any,
    ) -> None:
        """Write `model_prefix`.model and .vocab, or the model to `model_writer`.

        The flags are keywords, or one string of `--name=value`. One that leantok lacks is a `ValueError` that names it.
        """
        from leantok.subword.formats.sentencepiece import serialize
        from leantok.subword.training.unigram.options import UnigramOptions

        defaults: dict[str, Any] = _FOLLOWED | UnigramOptions()._asdict() | {"hard_vocab_limit": True}
        chosen = defaults | _read_flags(_split_flags(arg or "") | flags, defaults)
        sentences = sentence_reader if sentence_iterator is None else sentence_iterator
        if (sentences is None) == (not chosen["input"]):
            raise ValueError("give one of input and sentence_iterator")
        if model_writer is None and not chosen["model_prefix"]:
            raise ValueError("give model_prefix or model_writer")
        _check_files(chosen["input"], "" if model_writer else chosen["model_prefix"])

        lines = _lines(chosen["input"]) if sentences is None else sentences
        tokenizer = _train(_sentences(lines, chosen["max_sentence_length"]), chosen)
        if model_writer is not None:
            model_writer.write(serialize(tokenizer.describe()))
            return
        tokenizer.save(chosen["model_prefix"] + ".model")
        line = "{0}\t{1:g}\n" if chosen["vocabulary_output_piece_score"] else "{0}\n"
        with atomic_write(chosen["model_prefix"] + ".vocab") as file:
            file.writelines(line.format(*piece).encode() for piece in tokenizer.model.pieces())

    Train = train


def _train(sentences: Iterable[str], chosen: dict[str, Any]) -> Tokenizer:
    from leantok._runtime.threads import thread_count
    from leantok.compat.sentencepiece.merged_pieces import train_merged_pieces
    from leantok.subword.formats.sentencepiece import describe, spec_of
    from leantok.subword.training.unigram.options import UnigramOptions
    from leantok.subword.training.unigram.train import train_unigram

    trainers: dict[str, Callable[..., Tokenizer]] = {"unigram": train_unigram, "bpe": train_merged_pieces}
    model_type = chosen["model_type"].lower()
    if model_type not in trainers:
        raise ValueError(f"the flag model_type={model_type!r} is not supported; leantok has {' and '.join(trainers)}")
    if chosen["allow_whitespace_only_pieces"] and not chosen["remove_extra_whitespaces"]:
        raise ValueError("the flag allow_whitespace_only_pieces is not supported: no piece has two spaces")
    trained = trainers[model_type](
        sentences,
        chosen["vocab_size"],
        character_coverage=chosen["character_coverage"],
        byte_fallback=chosen["byte_fallback"],
        normalization=chosen["normalization_rule_name"],
        max_token_length=chosen["max_sentencepiece_length"],
        threads=min(chosen["num_threads"], thread_count(None)),
        options=UnigramOptions(*(chosen[name] for name in UnigramOptions._fields)),
    )
    spec: Any = spec_of(trained.describe())
    wanted = spec._replace(model_type=model_type, unk_surface=chosen["unk_surface"])
    return trained if wanted == spec else Tokenizer(describe(list(trained.model.pieces()), wanted))


def _split_flags(text: str) -> dict[str, str]:
    return dict(flag.removeprefix("--").partition("=")[::2] for flag in text.split(" ") if flag)


def _read_flags(flags: dict[str, Any], defaults: dict[str, Any]) -> dict[str, Any]:
    chosen = {}
    for name, value in flags.items():
        if name in defaults:
            chosen[name] = _convert(name, value, type(defaults[name]))
        elif name in _ONLY:
            given = _convert(name, value, type(_ONLY[name][0]))
            if (given.lower() if isinstance(given, str) else given) not in _ONLY[name]:
                raise ValueError(f"the flag {name}={value!r} is not supported; leantok has only {_ONLY[name][-1]!r}")
        elif name not in _ALWAYS_MET:
            raise ValueError(f"the flag {name} is not supported")
    return chosen


def _convert(name: str, value: Any, kind: type) -> Any:
    """A flag's value, from itself or from the text that stands for it on a command line."""
    try:
        if kind is tuple:
            return tuple(map(str, value if isinstance(value, list | tuple) else next(csv.reader([str(value)]))))
        return _TRUTH[str(value).lower()] if kind is bool else kind(str(value))
    except (KeyError, ValueError, csv.Error):
        raise ValueError(f"the flag {name} cannot have the value {value!r}") from None


def _check_files(inputs: Iterable[str], prefix: str) -> None:
    """Fail now, and not when the work is done."""
    for path in (*inputs, os.path.dirname(prefix) or os.curdir):
        os.stat(path)


def _lines(paths: Iterable[str]) -> Iterator[str]:
    for path in paths:
        with open(path, encoding="utf-8-sig", newline="\n") as file:
            try:
                yield from file
            except UnicodeDecodeError as error:
                raise ValueError(f"{path}: the text is not UTF-8: {error.reason}") from None


def _sentences(lines: Iterable[str | bytes], max_bytes: int) -> Iterator[str]:
    for line in lines:
        sentence = (line.decode() if isinstance(line, bytes) else line).rstrip("\r\n")
        if not max_bytes or len(sentence.encode()) <= max_bytes:
            yield sentence
