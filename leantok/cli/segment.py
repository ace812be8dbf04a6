"""Cut text into words, a line of output for each line or record of input."""

from __future__ import annotations

import argparse
import sys
import warnings
from array import array
from contextlib import closing, nullcontext

from leantok._runtime.batch import Batch, keep_pages_between_batches, to_utf8
from leantok._runtime.files import atomic_write
from leantok._runtime.threads import ordered_map, thread_count
from leantok.cli.options import add_input_options, add_threads_option, check_output, texts_from
from leantok.cli.segmenter_options import add_segmenter_options, segmenter_from
from leantok.corpus.readers.formats import PLAIN, format_by_suffix
from leantok.corpus.readers.sources import STANDARD_INPUT, split_suffixes
from leantok.words.blocks import LineWriter

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Generator, Iterable

    from leantok.corpus.readers.texts import Texts
    from leantok.words.segmenter import Segmenter

    Tagged = list[tuple[str, str | None]]  # each token, and its part of speech if that is known

BATCH_SIZE = 1 << 17
LINE_ENDS = "\r\n"
DEFAULT_SEPARATOR = "|"
DEFAULT_TOKENS_FIELD = "tokens"
POS_FIELD = "pos"
STANDARD_OUTPUT = "-"
JSON_FORMATS = ("jsonl", "json")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_options(parser, required=False)
    add_segmenter_options(parser)
    add = parser.add_argument
    add("--no-whitespace", action="store_true", help="leave out the tokens that are whitespace")
    add("-o", "--output", metavar="FILE", default=STANDARD_OUTPUT, help="write to this file; .jsonl implies --jsonl")
    form = parser.add_mutually_exclusive_group().add_argument
    form("--sep", type=_separator, metavar="S", help=r"what to write between tokens; \t is a tab (default: |)")
    form("--json", action="store_true", help="write each line's tokens as a JSON array")
    add("--jsonl", action="store_true", help="write each record, with all its fields and a new one for the tokens")
    add("--tokens-field", metavar="NAME", help="the name of that field, which may be one to replace (default: tokens)")
    add("--pos", action="store_true", help="add parts of speech: as word/TAG, as pairs in JSON, or as a field pos")
    add_threads_option(parser)


def _separator(value: str) -> str:
    """A shell passes '\\t' as two characters. A backslash before any other letter stands for itself."""
    return value.replace("\\t", "\t").replace("\\n", "\n")


def run(args: argparse.Namespace) -> None:
    texts = texts_from(args)
    if args.output != STANDARD_OUTPUT:
        _check_output_name(args.output, args.sep)
        check_output(args.output, [*texts.files, *args.words, *filter(None, [args.dictionary, args.model])])
    as_records = args.jsonl or args.tokens_field or (not args.json and format_by_suffix(args.output) in JSON_FORMATS)
    segmenter = segmenter_from(args, keep_whitespace=not args.no_whitespace)
    interactive = STANDARD_INPUT in args.files  # whoever writes a line may be waiting for its answer
    if args.threads and (as_records or args.pos):
        warnings.warn("--threads has no effect with --pos or JSONL output", stacklevel=1)
    if as_records:
        parts = _records(args, texts, segmenter)
    else:
        parts = _tagged_lines(args, texts, segmenter) if args.pos else _lines(args, texts, segmenter, interactive)
    to_stdout = args.output == STANDARD_OUTPUT
    with (
        nullcontext(sys.stdout.buffer) if to_stdout else atomic_write(args.output, sync=False) as output,
        closing(parts),
    ):
        for part in parts:
            output.write(part)
            if interactive:
                output.flush()


def _check_output_name(path: str, separator: str | None) -> None:
    """A name must not promise another format. With a separator of the user's own, it may say CSV or TSV."""
    allowed = (PLAIN, *JSON_FORMATS, *(() if separator is None else ("csv", "tsv")))
    if split_suffixes(path)[1] or format_by_suffix(path) not in allowed:
        raise ValueError(f"{path}: segment writes uncompressed text or JSONL; name the output .txt or .jsonl")


def _lines(args: argparse.Namespace, texts: Texts, segmenter: Segmenter, interactive: bool) -> Generator[bytes]:
    """The lines of a block of documents at a time. Threads work ahead, so they would hold an answer back."""
    separator = None if args.json else to_utf8(DEFAULT_SEPARATOR if args.sep is None else args.sep)
    writer = LineWriter(segmenter.engine, not args.no_whitespace, separator)
    threads = thread_count(args.threads or (1 if interactive else None))
    batches: Iterable[Batch] = texts.batches(BATCH_SIZE)
    if interactive and threads == 1 and set(texts.formats) != {PLAIN}:  # a batch of records waits until it is full
        batches = (Batch(data, array("q", [len(data)])) for data in map(to_utf8, texts))
    keep_pages_between_batches(BATCH_SIZE)
    return ordered_map(lambda batch: writer.write(batch.data, batch.ends), batches, threads)


def _tagged_lines(args: argparse.Namespace, texts: Texts, segmenter: Segmenter) -> Generator[bytes]:
    as_json = _json_writer()
    separator = DEFAULT_SEPARATOR if args.sep is None else args.sep
    tagger = _Tagger(segmenter)
    for text in texts:
        words = tagger(text.rstrip(LINE_ENDS))
        yield to_utf8(f"{as_json(words) if args.json else _joined(words, separator)}\n")
    tagger.warn_if_idle()


def _records(args: argparse.Namespace, texts: Texts, segmenter: Segmenter) -> Generator[bytes]:
    """Each record with its tokens: a list that joins back to the text, or with `--sep` one string."""
    render = _json_writer()
    field = args.tokens_field or DEFAULT_TOKENS_FIELD
    pos_field = POS_FIELD if field == DEFAULT_TOKENS_FIELD else f"{field}_{POS_FIELD}"
    tagger = _Tagger(segmenter)
    for number, (record, text) in enumerate(texts.records(), 1):
        if not args.pos:
            tokens = segmenter.segment(text)
            new: dict[str, object] = {field: tokens if args.sep is None else args.sep.join(tokens)}
        elif args.sep is None:
            words = tagger(text)
            new = {field: [surface for surface, _ in words], pos_field: [pos for _, pos in words]}
        else:
            new = {field: _joined(tagger(text), args.sep)}
        for name in new.keys() & record.keys() - {args.tokens_field}:
            raise ValueError(f'record {number} has a field "{name}" already; name the new one with --tokens-field')
        yield f"{render(record | new)}\n".encode(errors="backslashreplace")  # JSON's escape for a lone surrogate
    tagger.warn_if_idle()


class _Tagger:
    """Gives the words of a text with their parts of speech, and notes whether there ever is one."""

    def __init__(self, segmenter: Segmenter) -> None:
        self._segmenter = segmenter
        self._has_word = self._has_tag = False

    def __call__(self, text: str) -> Tagged:
        words = [(word.surface, word.pos) for word in self._segmenter.analyze(text)]
        self._has_word = self._has_word or bool(words)
        self._has_tag = self._has_tag or any(pos for _, pos in words)
        return words

    def warn_if_idle(self) -> None:
        if self._has_word and not self._has_tag:
            cause = "they come from the established engines for zh, ja and ko, and from word lists that have them"
            warnings.warn(f"--pos found no part of speech for any word: {cause}", stacklevel=1)


def _joined(words: Tagged, separator: str) -> str:
    return separator.join(f"{surface}/{pos}" if pos else surface for surface, pos in words)


def _json_writer() -> Callable[[object], str]:
    import json  # plain lines start sooner without it

    return json.JSONEncoder(ensure_ascii=False, default=_as_json).encode


def _as_json(value: object) -> str:
    """For the dates and times in a Parquet file."""
    if not hasattr(value, "isoformat"):
        raise ValueError(f"a record has a field of type {type(value).__name__}, which JSON cannot hold")
    return value.isoformat()
