"""Prints a digest of each kind of result that must be the same on every platform. It needs only leantok and NumPy.

Usage: python -m tests.platforms.fingerprint [TEXT_FILE]
"""

import hashlib
import sys
import tempfile
from pathlib import Path

import leantok
import leantok_train
from leantok.subword.steps.splitters.patterns import PATTERNS, Splitter

SAMPLE = Path(__file__).parents[2] / "demo" / "sample.txt"
SEGMENTERS = [("th", {}), ("zh", {}), ("th", {"engine": "learned"}), ("th", {"repair": True})]
LLAMA = {"hidden_size": 32, "intermediate_size": 48, "num_hidden_layers": 2, "num_attention_heads": 4}
RUN = {"num_key_value_heads": 2, "steps": 6, "seq_len": 24, "batch_size": 4}


def bert(text, folder):
    """A WordPiece tokenizer that has each character of `text`, and its short words."""
    characters = sorted(set("".join(text.split())))
    words = sorted({word for word in text.split() if 1 < len(word) < 8})
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *characters, *(f"##{c}" for c in characters), *words]
    (folder / "vocab.txt").write_bytes("\n".join(tokens).encode())
    return leantok.Tokenizer.load(folder / "vocab.txt")


def results(source, folder):
    """A name, and the bytes of a file or an object, for each."""
    text = source.read_bytes().decode()
    lines = text.splitlines(keepends=True)
    for lang, options in SEGMENTERS:
        yield f"words, {lang} {options}", leantok.Segmenter(lang, **options).segment(text)
    for name in PATTERNS:
        yield f"chunks, {name}", Splitter(name).split(text)

    size = 1000 + len(set(text))
    tokenizers = {
        "wordpiece": bert(text, folder),
        "unigram": leantok.train_unigram(lines, size // 2 + len(set(text)) // 2, threads=2),
        "bpe": leantok.train_bpe(lines, size, pattern="marks", threads=2),
    }
    for name, tok in tokenizers.items():
        yield f"IDs and offsets, {name}", tok.encode_with_offsets(text)
        tok.save(folder / f"{name}.json")
        tok.save(folder / f"{name}.leantok")
        leantok.encode_files(tok, source, folder / f"{name}.bin", threads=2)
    leantok.Dictionary.build(text.split()).save(folder / "words.dict")
    for path in sorted(folder.iterdir()):
        yield path.name, path.read_bytes()

    run = leantok_train.fit(folder / "bpe.bin", folder / "bpe.leantok", folder / "run", config=LLAMA | RUN, threads=2)
    yield "weights", run.sha256


def main(source=SAMPLE):
    sys.modules["matplotlib"] = None  # no plot is compared, and drawing one takes longer than all the rest
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        for name, result in results(Path(source), Path(folder)):
            data = result if isinstance(result, bytes) else ascii(result).encode()
            sys.stdout.buffer.write(f"{hashlib.sha256(data).hexdigest()[:32]}  {name}\n".encode())


if __name__ == "__main__":
    main(*sys.argv[1:])
