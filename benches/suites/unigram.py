"""XLM-R, a line a call; and a very long line with no space in each kind of model."""

import os
import re

import pytest

import leantok
from benches.harness import Case, Side
from benches.suites.encoding import first_lines
from tests import vocabularies

XLMR = vocabularies.ON_THE_HUB["xlmr"]
TIMES = {"th": 2.5, "zh": 2.5, "en": 5}
LONG_LINE = 100_000_000  # bytes
LONG_LINE_MODELS = {
    "Unigram": XLMR,
    "WordPiece": "google-bert/bert-base-multilingual-cased",
    "BPE": "openai-community/gpt2",
}


def encode_lines(clock, library, vocabulary, path):
    with open(path, encoding="utf-8", newline="") as file:
        if library == "leantok":
            import leantok

            encode = leantok.Tokenizer.load(vocabulary).encode
        elif library == "sentencepiece":
            import sentencepiece

            encode = sentencepiece.SentencePieceProcessor(model_file=vocabulary).encode
        else:
            import tokenizers

            tokenizer = tokenizers.Tokenizer.from_file(vocabulary)
            encode = lambda line: tokenizer.encode(line, add_special_tokens=False).ids  # noqa: E731
        encode("hello")
        while lines := file.readlines(50_000):  # a few at a time, so that the text is not in the peak
            with clock:
                for line in lines:
                    encode(line)
        file.seek(0)
        return map(encode, file.readlines()[::20])


def encode_line(clock, vocabulary, path):
    import leantok

    tokenizer = leantok.Tokenizer.load(vocabulary)
    with clock:
        leantok.encode_files(tokenizer, path, "tokens.bin", threads=1)


def mapped(repository, file, scratch):
    """The published file, and the same as .leantok."""
    source = vocabularies.hub_file(repository, file)
    target = scratch / f"{repository.partition('/')[2]}{source.suffix}.leantok"
    leantok.Tokenizer.load(source).save(target)
    return str(source), str(target)


def thai_letters(corpus, size, scratch):
    with open(corpus, encoding="utf-8") as file:
        letters = re.sub("[^ก-ฮะ-ูเ-์]+", "", file.read(size // 3)).encode()
    target = scratch / f"letters-{size}.txt"
    with open(target, "wb") as file:
        while file.tell() < size:
            file.write(letters[: -(-(size - file.tell()) // 3) * 3])
    return str(target)


def cases(corpora):
    try:
        files = {kind: mapped(name, "tokenizer.json", corpora.scratch) for kind, name in LONG_LINE_MODELS.items()}
        model, from_model = mapped(XLMR, "sentencepiece.bpe.model", corpora.scratch)
    except pytest.skip.Exception as reason:
        print(f"skipped: {reason}")
        return
    document, from_document = files["Unigram"]
    for lang, times in TIMES.items():
        for path in corpora.each(lang):
            path = first_lines(path, corpora.scratch)
            target = f"{times}× sentencepiece, in 1/5 of its memory"
            sentencepiece = "sentencepiece", encode_lines, ("sentencepiece", model, path)
            sides = [Side("leantok", encode_lines, ("leantok", from_model, path)), Side(*sentencepiece)]
            yield Case(f"One line a call: {lang}, XLM-R's .model", sides, os.path.getsize(path), target)
            sides = [
                Side("leantok", encode_lines, ("leantok", from_document, path)),
                Side(*sentencepiece, compared=False),  # the two files number the pieces differently
                Side("tokenizers", encode_lines, ("tokenizers", document, path), repeats=1),
            ]
            yield Case(f"One line a call: {lang}, XLM-R's tokenizer.json", sides, os.path.getsize(path), target)

    for corpus in corpora.each("th"):
        whole, tenth = (thai_letters(corpus, size, corpora.scratch) for size in (LONG_LINE, LONG_LINE // 10))
        for kind, (_, vocabulary) in files.items():
            sides = [
                Side("leantok", encode_line, (vocabulary, whole), repeats=1),
                Side("a tenth of the line", encode_line, (vocabulary, tenth), repeats=1),
            ]
            yield Case(f"A line of 100 MB of Thai letters: {kind}", sides, target="linear time, flat memory")
