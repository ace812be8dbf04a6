"""BPE training: 32,768 tokens on two threads, a document per line. Imports count, in time and in memory."""

import os
import random
import re
from pathlib import Path

from benches.harness import Case, Side
from leantok.bpe.patterns import PATTERNS

VOCAB_SIZE = 32_768
TWO_THREADS = {"RAYON_NUM_THREADS": "2"}
GROWTH_MEGABYTES = (40, 100, 200, 400)
GROWTH_LIMIT = "64MB"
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


def rustbpe(clock, path, vocab_size, expression):
    with clock, open(path, encoding="utf-8", newline="\n") as lines:
        import rustbpe

        tokenizer = rustbpe.Tokenizer()
        tokenizer.train_from_iterator(lines, vocab_size, pattern=expression)
    return (bytes(token) for token, _ in tokenizer.get_mergeable_ranks())


def tokenizers(clock, path, vocab_size, expression):
    with clock:
        from tokenizers import Regex, Tokenizer, models, pre_tokenizers, trainers

        tokenizer = Tokenizer(models.BPE())
        byte_level = pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False)
        tokenizer.pre_tokenizer = pre_tokenizers.Sequence(
            [pre_tokenizers.Split(Regex(expression), "isolated"), byte_level]
        )
        alphabet = pre_tokenizers.ByteLevel.alphabet()
        tokenizer.train(
            [path], trainers.BpeTrainer(vocab_size=vocab_size, initial_alphabet=alphabet, show_progress=False)
        )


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


def ever_new(path, size, folder):
    """A file of `size` bytes whose chunks keep being new: the text of `path` in pieces, shuffled again and again."""
    target = folder / f"training-new-{os.path.getsize(path)}-{size}.txt"
    if not target.exists():
        pieces = [piece.encode() for piece in re.findall(r"(?s).{1,12}", Path(path).read_text(encoding="utf-8"))]
        rng = random.Random(0)
        with open(target.with_suffix(".part"), "wb") as file:
            while file.tell() < size:
                rng.shuffle(pieces)
                file.write(b"".join(pieces)[: size - file.tell()].decode(errors="ignore").encode() + b"\n")
        target.with_suffix(".part").rename(target)
    return str(target)


def against_peers(path, lang, pattern):
    job, expression = (path, VOCAB_SIZE), PATTERNS[pattern]
    sides = [
        Side("leantok", ours, (*job, {"pattern": pattern})),
        Side("leantok, from an iterator of str", ours_from_str, (*job, {"pattern": pattern})),
        Side("rustbpe", rustbpe, (*job, expression), env=TWO_THREADS),
        Side("tokenizers", tokenizers, (*job, expression), compared=False, repeats=1, env=TWO_THREADS),
    ]
    target = "4× faster than rustbpe in 1/8 of its memory, with the same merges"
    if lang == "zh":
        sides.insert(2, Side('leantok, `memory_limit="48MB"`', ours, (*job, {"memory_limit": "48MB"})))
        sides.insert(3, Side('leantok, `memory_limit="24MB"`', ours, (*job, {"memory_limit": "24MB"}), repeats=1))
        target += "; under 48 MB, no slower than rustbpe"
    return Case(f"Train on {lang}, `{pattern}`", sides, size=os.path.getsize(path), target=target)


def against_gigatoken(path, lang):
    sides = [
        Side("leantok", ours, (path, VOCAB_SIZE, {"pattern": "gpt2"})),
        Side("gigatoken", gigatoken, (path, VOCAB_SIZE), compared=False, repeats=1, env=TWO_THREADS),
    ]
    return Case(f"Train on {lang}, `gpt2` (gigatoken's only pattern)", sides, size=os.path.getsize(path))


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


def growth_cases(path, folder):
    for megabytes in GROWTH_MEGABYTES:
        size = os.path.getsize(path) * megabytes // GROWTH_MEGABYTES[0]
        job = (ever_new(path, size, folder), VOCAB_SIZE)
        sides = [
            Side("leantok", ours, (*job, {"pattern": "marks"}), repeats=1),
            Side(
                f"leantok, {GROWTH_LIMIT} limit",
                ours,
                (*job, {"pattern": "marks", "memory_limit": GROWTH_LIMIT}),
                repeats=1,
            ),
        ]
        if megabytes == GROWTH_MEGABYTES[0]:  # it would need some 10 GiB for the largest
            sides.append(Side("rustbpe", rustbpe, (*job, PATTERNS["marks"]), repeats=1, env=TWO_THREADS))
        yield Case(f"Growth: {size / 1e6:.0f} MB of new Thai chunks, `marks`", sides, size=size)


def cases(corpora):
    for lang, pattern in [("en", "gpt4"), ("th", "gpt4"), ("zh", "gpt4"), ("th", "marks")]:
        for path in corpora.each(lang):
            yield against_peers(path, lang, pattern)
    for lang in ("en", "th", "zh"):
        for path in corpora.each(lang):
            yield against_gigatoken(path, lang)
    for path in corpora.each("th"):
        yield from thai_cases(path, corpora)
        yield from growth_cases(path, corpora.scratch)


def plot(results, folder):
    from matplotlib.figure import Figure

    lines = {}
    for title, sides in results.items():
        if match := re.match(r"Growth: (\d+) MB", title):
            for name, result in sides.items():
                lines.setdefault(name, []).append((int(match[1]), result.seconds, result.peak / 2**20))
    figure = Figure(figsize=(9, 3.4), layout="constrained")
    for axes, column, label in zip(figure.subplots(1, 2), (1, 2), ("seconds", "peak MiB"), strict=True):
        for name, points in lines.items():
            axes.plot([point[0] for point in points], [point[column] for point in points], "o-", label=name)
        axes.set(xlabel="MB of text whose chunks keep being new", ylabel=label, xlim=(0, None), ylim=(0, None))
        axes.grid(alpha=0.3)
    axes.legend()
    folder.mkdir(exist_ok=True)
    figure.savefig(folder / "training-growth.png", dpi=110)
