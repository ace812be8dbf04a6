"""Write the text of a token file to standard output, after checking the file against its manifest."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Iterable

from leantok.cli import options
from leantok.corpus.token_files.reading import BLOCK_TOKENS, TokenFile
from leantok.subword.tokenizer import Tokenizer

TYPE_CHECKING = False
if TYPE_CHECKING:
    import numpy as np


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("tokenizer", metavar="TOKENIZER", help="the tokenizer that wrote the file")
    parser.add_argument("tokens", metavar="tokens.bin", help="a token file; its manifest may be absent")
    parser.add_argument("--document", type=int, metavar="N", help="decode only this document, counted from 0")
    options.add_pattern_option(parser)


def run(args: argparse.Namespace) -> None:
    tok = Tokenizer.load(args.tokenizer, pattern=args.pattern, verify=True)
    tokens = TokenFile.open(args.tokens, vocab_size=tok.vocab_size, verify=True)
    tokens.check_tokenizer(tok)
    if args.document is None and tok.alphabet == "bytes":  # its documents join with nothing added or taken off
        _write(tok, tokens.blocks())
        return
    count = len(tokens.offsets) - 1
    if args.document is not None and not 0 <= args.document < count:
        raise ValueError(f"there is no document {args.document}: {args.tokens} has {count:,}, counted from 0")
    # Documents would run together where the tokenizer keeps no line end, as BERT's and XLM-R's keep none.
    end = b"" if tok.alphabet == "bytes" or "\n" in tok.decode(tok.encode("a\nb")) else b"\n"
    for index in range(count) if args.document is None else [args.document]:
        ids = tokens.document(index)
        _write(tok, (ids[start : start + BLOCK_TOKENS] for start in range(0, len(ids), BLOCK_TOKENS)))
        sys.stdout.buffer.write(end)


def _write(tok: Tokenizer, blocks: Iterable[np.ndarray]) -> None:
    """Write one text. Bytes that are not UTF-8 go out as they are."""
    stream = tok.decode_stream(errors="surrogateescape")
    for block in blocks:
        sys.stdout.buffer.write(stream.step(block).encode(errors="surrogateescape"))
    sys.stdout.buffer.write(stream.finish().encode(errors="surrogateescape"))
