"""WordPiece, and the vocabularies whose patterns have the newer scanners: one thread, a line a call, the first pass.

Lines are read between the timed stretches, a few at a time, so the peak is the tokenizer's and not the text's.
"""

import os

import pytest

import leantok
from benches.harness import Case, Side
from tests import vocabularies

SIZE = 12_000_000  # bytes of each corpus
MBERT = "google-bert/bert-base-multilingual-cased"
MBERT_TARGETS = {"th": 1.5, "zh": 2, "en": 3}
BESIDE_QWEN = {"Qwen 2": "qwen", "DeepSeek V3": "deepseek", "Qwen 3.5": "qwen35"}


def encode_lines(clock, library, vocabulary, path):
    if library == "leantok":
        import leantok

        encode = leantok.Tokenizer.load(vocabulary).encode
    else:
        import tokie

        tokenizer = tokie.Tokenizer.from_json(vocabulary)
        encode = lambda line: tokenizer.encode(line, add_special_tokens=False).ids  # noqa: E731
    encode("hello")
    with open(path, encoding="utf-8", newline="") as file:
        while lines := file.readlines(1 << 15):
            with clock:
                for line in lines:
                    encode(line)
        file.seek(0)
        return map(encode, file.readlines()[::20])


def first_lines(path, scratch):
    target = scratch / f"splitting-{os.path.basename(path)}"
    with open(path, "rb") as file:
        target.write_bytes(b"".join(file.readlines(SIZE)))
    return str(target)


def mapped(name, scratch, source, **options):
    target = scratch / f"splitting-{name}.leantok"
    leantok.Tokenizer.load(source, **options).save(target)
    return str(target)


def cases(corpora):
    scratch = corpora.scratch
    texts = {lang: first_lines(path, scratch) for lang in MBERT_TARGETS if (path := corpora.get(lang))}
    try:
        bert_json = str(vocabularies.hub_file(MBERT, "tokenizer.json"))
        files = {title: mapped(name, scratch, vocabularies.json_path(name)) for title, name in BESIDE_QWEN.items()}
    except pytest.skip.Exception as reason:
        print(f"skipped: {reason}")
        return

    bert = mapped("mbert", scratch, bert_json)
    for lang, path in texts.items():
        sides = [
            Side("leantok", encode_lines, ("leantok", bert, path)),
            Side("tokie", encode_lines, ("tokie", bert_json, path)),
        ]
        target = f"{MBERT_TARGETS[lang]}× tokie, in 1/8 of its memory"
        yield Case(f"One line a call: {lang}, mBERT", sides, os.path.getsize(path), target)

    # No package holds Kimi's vocabulary, so its pattern runs on Qwen's.
    files["Kimi's pattern on Qwen 2"] = mapped("kimi", scratch, vocabularies.path("qwen"), pattern="kimi")
    for lang, path in texts.items():
        sides = [Side(title, encode_lines, ("leantok", file, path), compared=False) for title, file in files.items()]
        yield Case(f"Beside Qwen 2: {lang}", sides, os.path.getsize(path), "within 20% of its speed")
