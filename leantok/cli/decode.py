"""Write the text of a token file to standard output, after checking the file against its manifest."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Iterable

from leantok.bpe.tokenizer import Tokenizer
from leantok.cli import options
from leantok.corpus.token_reader import TokenFile

TYPE_CHECKING = False
if TYPE_CHECKING:
    import numpy as np

_BLOCK_TOKENS = 1 << 16


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("tokenizer", metavar="TOKENIZER", help="the tokenizer that wrote the file")
    parser.add_argument("tokens", metavar="tokens.bin", help="a token file; its manifest may be absent")
    parser.add_argument("--document", type=int, metavar="N", help="decode only this document, counted from 0")
    options.add_pattern_option(parser)


def run(args: argparse.Namespace) -> None:
    tok = Tokenizer.load(args.tokenizer, pattern=args.pattern)
    tokens = TokenFile.open(args.tokens, vocab_size=tok.vocab_size, verify=True)
    tokens.check_tokenizer(tok)
    if args.document is not None:
        if not 0 <= args.document < (count := len(tokens.offsets) - 1):
            raise ValueError(f"there is no document {args.document}: {args.tokens} has {count:,}, counted from 0")
        _write(tok, _blocks(tokens.document(args.document)))
    elif tok._steps.strips_prefix:  # SentencePiece puts a space before each document, and decoding takes it off
        for index in range(len(tokens.offsets) - 1):
            _write(tok, _blocks(tokens.document(index)))
    else:
        _write(tok, tokens._blocks())


def _blocks(ids: np.ndarray) -> Iterable[np.ndarray]:
    return (ids[start : start + _BLOCK_TOKENS] for start in range(0, len(ids), _BLOCK_TOKENS))


def _write(tok: Tokenizer, blocks: Iterable[np.ndarray]) -> None:
    """Write one text. Only its first block may begin with a space that the tokenizer added."""
    for number, block in enumerate(blocks):
        sys.stdout.buffer.write(tok._join(block, skip_special_tokens=False) if number else tok.decode_bytes(block))
