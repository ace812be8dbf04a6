"""BPE training: 32,768 tokens on two threads, a document per line. Imports count, in time and in memory."""

import os
from pathlib import Path

from benches.harness import Case, Side
from leantok.subword.steps.splitters.patterns import PATTERNS

VOCAB_SIZE = 32_768
TWO_THREADS = {"RAYON_NUM_THREADS": "2"}
FIRST_MEGABYTES = 5  # for the slower peers
HELD_OUT = 10  # one line in this many is not trained on
BASE_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


def ours(clock, path, vocab_size, options):
    with clock:
        import leantok

        tokenizer = leantok.train_bpe(leantok.read_texts(path), vocab_size, threads=2, **options)
    return map(tokenizer.token_bytes, range(tokenizer.vocab_size))


def ours_from_str(clock, path, vocab_size, options):
    with clock, open(path, encoding="utf-8", newline="\n") as lines:
        import leantok

        tokenizer = leantok.train_bpe(lines, vocab_size, threads=2, **options)
    return map(tokenizer.token_bytes, range(tokenizer.vocab_size))


def ours_merging(clock, path, vocab_size, threads):
    import leantok

    counts = leantok.count_chunks(leantok.read_texts(path), pattern="marks")
    with clock:
        tokenizer = leantok.train_bpe(counts, vocab_size, threads=threads)
    return map(tokenizer.token_bytes, range(tokenizer.vocab_size))


def rustbpe(clock, path, vocab_size, expression):
    with clock, open(path, encoding="utf-8", newline="\n") as lines:
        import rustbpe

        tokenizer = rustbpe.Tokenizer()
        tokenizer.train_from_iterator(lines, vocab_size, pattern=expression)
    return (bytes(token) for token, _ in tokenizer.get_mergeable_ranks())


def tokenizers(clock, path, vocab_size):
    with clock:
        from tokenizers import Tokenizer, models, pre_tokenizers, trainers

        tokenizer = Tokenizer(models.BPE())
        tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
        alphabet = pre_tokenizers.ByteLevel.alphabet()
        trainer = trainers.BpeTrainer(vocab_size=vocab_size, initial_alphabet=alphabet, show_progress=False)
        tokenizer.train([path], trainer)


def gigabpe(clock, path, vocab_size):
    with clock:
        import gigabpe

        gigabpe.train_bpe([path], vocab_size=vocab_size, pretokenizer="bytelevel", threads=2)


def gigatoken(clock, path, vocab_size):
    with clock:
        from pathlib import Path

        import gigatoken

        gigatoken.train_bpe(Path(path), vocab_size, [])


def ours_scored(clock, path, unseen_paths, vocab_size, options):
    with clock:
        import leantok

        tokenizer = leantok.train_bpe(leantok.read_texts(path), vocab_size, threads=2, **options)
    for source, unseen_path in unseen_paths.items():
        unseen = list(leantok.read_texts(unseen_path))
        tokens = sum(map(len, tokenizer.encode_batch(unseen)))
        clock.note(f"bytes per token, {source}", sum(len(line.encode()) for line in unseen) / tokens)


def ours_extended(clock, path, unseen_path, base_path, new_tokens):
    with clock:
        import leantok

        base = leantok.Tokenizer.load(base_path)
        grown = leantok.train_bpe(leantok.read_texts(path), base.vocab_size + new_tokens, base=base, threads=2)
    unseen = list(leantok.read_texts(unseen_path))
    before, after = (sum(map(len, tokenizer.encode_batch(unseen))) for tokenizer in (base, grown))
    clock.note("% of the base's tokens", 100 * after / before)


def hold_out(path, folder):
    """The lines of `path` in two files: to train on, and unseen. Those are the last, as news repeats within a day."""
    lines = Path(path).read_bytes().splitlines(keepends=True)
    cut = len(lines) - len(lines) // HELD_OUT
    seen, unseen = folder / "training-seen.txt", folder / "training-unseen.txt"
    seen.write_bytes(b"".join(lines[:cut]))
    unseen.write_bytes(b"".join(lines[cut:]))
    return str(seen), str(unseen)


def first_megabytes(path, megabytes, folder):
    """A file of the whole lines in that much of `path`."""
    target = folder / f"first-{megabytes}MB-{Path(path).name}"
    with open(path, "rb") as file:
        text = file.read(megabytes * 10**6)
    target.write_bytes(text[: text.rfind(b"\n") + 1] or text.decode(errors="ignore").encode())
    return str(target)


def against_rustbpe(path, lang, pattern):
    job = (path, VOCAB_SIZE)
    sides = [
        Side("leantok", ours, (*job, {"pattern": pattern})),
        Side("leantok, from an iterator of str", ours_from_str, (*job, {"pattern": pattern})),
        Side("rustbpe", rustbpe, (*job, PATTERNS[pattern]), env=TWO_THREADS),
    ]
    target = "10× as fast as rustbpe in 1/20 of its memory, with the same merges"
    if lang == "zh":
        sides.insert(2, Side('leantok, `memory_limit="48MB"`', ours, (*job, {"memory_limit": "48MB"}), repeats=1))
        sides.insert(3, Side('leantok, `memory_limit="24MB"`', ours, (*job, {"memory_limit": "24MB"}), repeats=1))
        target = "4× faster than rustbpe in 1/8 of its memory, with the same merges; under 48 MB, no slower than it"
    return Case(f"Train on {lang}, `{pattern}`", sides, size=os.path.getsize(path), target=target)


def against_others(path, lang):
    """With the only pattern that all of them have."""
    job, options = (path, VOCAB_SIZE), {"compared": False, "repeats": 1, "env": TWO_THREADS}
    sides = [
        Side("leantok", ours, (*job, {"pattern": "gpt2"})),
        Side("gigabpe", gigabpe, job, **options),
        Side("gigatoken", gigatoken, job, **options),
        Side("tokenizers", tokenizers, job, **options),
    ]
    return Case(f"Train on {FIRST_MEGABYTES} MB of {lang}, `gpt2`", sides, size=os.path.getsize(path))


def by_threads(path, lang):
    sides = [Side(f"threads={threads}", ours_merging, (path, VOCAB_SIZE, threads)) for threads in (2, 1)]
    return Case(f"Merging alone, {lang}, `marks`", sides, size=os.path.getsize(path), target="threads pay")


def thai_cases(path, corpora):
    from huggingface_hub import hf_hub_download

    seen, unseen = hold_out(path, corpora.scratch)
    scored = {"same source": unseen}
    if gold := sorted(corpora.data.glob("gold/th-*.txt")):
        others = corpora.scratch / "training-others.txt"
        others.write_bytes(b"".join(file.read_bytes() for file in gold).replace(b"|", b""))
        scored["other sources"] = str(others)
    options = {'`words="th"`': {"words": "th"}, "plain": {}, "`min_freq=2`": {"min_freq": 2}}
    sides = [
        Side(name, ours_scored, (seen, scored, VOCAB_SIZE, {"pattern": "marks", **more}), compared=False)
        for name, more in options.items()
    ]
    target = "with words, under 32 MiB and within 3% of plain in bytes per token on unseen text"
    yield Case("Train on th, `marks`, with less text", sides, size=os.path.getsize(seen), target=target)

    side = Side("leantok", ours_extended, (seen, unseen, hf_hub_download(BASE_MODEL, "tokenizer.json"), 4096))
    target = "at most 40% of the tokens for unseen text"
    yield Case("Add 4,096 Thai tokens to SmolLM2", [side], size=os.path.getsize(seen), target=target)


def cases(corpora):
    for lang, pattern in [("en", "gpt4"), ("th", "gpt4"), ("zh", "gpt4"), ("th", "marks")]:
        for path in corpora.each(lang):
            yield against_rustbpe(path, lang, pattern)
    for lang in ("en", "th", "zh"):
        for path in corpora.each(lang):
            yield against_others(first_megabytes(path, FIRST_MEGABYTES, corpora.scratch), lang)
    for lang in ("th", "zh"):
        for path in corpora.each(lang):
            yield by_threads(path, lang)
    for path in corpora.each("th"):
        yield from thai_cases(path, corpora)
