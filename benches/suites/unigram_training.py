"""Unigram training: 32,000 pieces on two threads, with byte fallback. Imports and writing the model count."""

import os
from pathlib import Path

from benches.harness import Case, Side
from benches.suites.training import TWO_THREADS, first_megabytes

VOCAB_SIZE = 32_000
FIRST_MEGABYTES = 10
SPEED_UPS = {"th": 5, "zh": 10}
SMALL_MEGABYTES, SMALL_VOCAB_SIZE = 2, 8000  # for the slowest peer


def ours(clock, path, vocab_size, unseen_paths, options):
    with clock:
        import leantok

        tokenizer = leantok.train_unigram(leantok.read_texts(path), vocab_size, threads=2, **options)
        tokenizer.save("t.model")
    import sentencepiece

    processor = sentencepiece.SentencePieceProcessor("t.model")
    for source, unseen_path in unseen_paths.items():
        with open(unseen_path, encoding="utf-8") as lines:
            clock.note(f"tokens, {source}", sum(map(len, processor.encode(list(lines)))))
    with open("t.model", "rb") as file:
        return [file.read()]


def sentencepiece(clock, path, vocab_size, unseen_paths):
    with clock:
        import sentencepiece

        settings = {"byte_fallback": True, "max_sentence_length": 1 << 30, "num_threads": 2, "minloglevel": 2}
        sentencepiece.SentencePieceTrainer.train(input=path, model_prefix="t", vocab_size=vocab_size, **settings)
    processor = sentencepiece.SentencePieceProcessor("t.model")
    for source, unseen_path in unseen_paths.items():
        with open(unseen_path, encoding="utf-8") as lines:
            clock.note(f"tokens, {source}", sum(map(len, processor.encode(list(lines)))))


def tokenizers(clock, path, vocab_size):
    with clock:
        from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, trainers

        tokenizer = Tokenizer(models.Unigram())
        tokenizer.normalizer = normalizers.Sequence([normalizers.Nmt(), normalizers.NFKC()])
        tokenizer.pre_tokenizer = pre_tokenizers.Sequence([pre_tokenizers.Metaspace(), pre_tokenizers.UnicodeScripts()])
        tokenizer.train([path], trainers.UnigramTrainer(vocab_size=vocab_size, show_progress=False))
        tokenizer.save("t.json")


def other_sources(lang, corpora):
    """The text of each set of gold data, by its name."""
    sets = {}
    for file in sorted(corpora.data.glob(f"gold/{lang}-*.txt")):
        sets.setdefault(file.stem.rpartition("-")[0], []).append(file.read_bytes().replace(b"|", b""))
    paths = {name: str(corpora.scratch / f"unigram-{name}.txt") for name in sets}
    for name, texts in sets.items():
        Path(paths[name]).write_bytes(b"".join(texts))
    return paths


def cases(corpora):
    for lang, speed_up in SPEED_UPS.items():
        for whole in corpora.each(lang):
            path = first_megabytes(whole, FIRST_MEGABYTES, corpora.scratch)
            job = (path, VOCAB_SIZE, other_sources(lang, corpora))
            sides = [Side("leantok", ours, (*job, {})), Side("sentencepiece", sentencepiece, job)]
            target = f"{speed_up}× as fast, in 1/5 of the memory; at most 1% more tokens for text from other sources"
            yield Case(f"Unigram on {FIRST_MEGABYTES} MB of {lang}", sides, size=os.path.getsize(path), target=target)
    for whole in corpora.each("th"):
        limits = {"leantok": {}, 'leantok, `memory_limit="64MB"`': {"memory_limit": "64MB"}}
        sides = [Side(name, ours, (whole, VOCAB_SIZE, {}, options), repeats=1) for name, options in limits.items()]
        yield Case("Unigram on all of th", sides, size=os.path.getsize(whole), target="the same model under the limit")

        path = first_megabytes(whole, SMALL_MEGABYTES, corpora.scratch)
        sides = [
            Side("leantok", ours, (path, SMALL_VOCAB_SIZE, {}, {})),
            Side("tokenizers", tokenizers, (path, SMALL_VOCAB_SIZE), repeats=1, env=TWO_THREADS),
        ]
        yield Case(f"Unigram, {SMALL_VOCAB_SIZE:,} pieces on {SMALL_MEGABYTES} MB of th", sides, os.path.getsize(path))
