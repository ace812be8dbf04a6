"""Encoding with published vocabularies: whole files, one line a call, and loading.

Each side loads its vocabulary and makes one tiny call before the clock starts. A second pass over a file, with
whatever the first left in a cache, is noted apart. The peers that take seconds to load run once.
"""

import os

import pytest

import leantok
from benches.harness import Case, Side
from tests import vocabularies

MODELS = {"gpt2": "GPT-2", "qwen": "Qwen", "llama4": "Llama 4"}
WITH_SLOW_PEERS = {("gpt2", "en"), ("qwen", "th")}
THREADS = 2
ON_THREADS = {"RAYON_NUM_THREADS": str(THREADS)}
SLICE = 4_000_000  # bytes, for a call on each line and for the slow peers


def encode_file(clock, library, vocabulary, path, threads):
    """The file is one document. leantok also writes and hashes its IDs; the peers keep theirs in memory."""
    import os
    import time

    if library == "leantok":
        import leantok

        tokenizer = leantok.Tokenizer.load(vocabulary)

        def encode(path):
            return leantok.encode_files(tokenizer, path, f"{time.time_ns()}.bin", threads=threads)

    elif library == "gigatoken":
        import gigatoken

        encode = gigatoken.Tokenizer(vocabulary).encode_files
    else:
        import fastokens

        tokenizer = fastokens.Tokenizer.from_file(vocabulary)

        def encode(path):
            with open(path, encoding="utf-8", newline="") as file:
                return tokenizer.encode_batch_flat([file.read()])[0]

    with open("tiny.txt", "w") as file:
        file.write("hello")
    encode("tiny.txt")
    with clock:
        encode(path)
    start = time.perf_counter()
    result = encode(path)
    clock.note("warm MB/s", round(os.path.getsize(path) / (time.perf_counter() - start) / 1e6))

    import numpy as np

    if library == "leantok":
        result = np.fromfile(max(name for name in os.listdir() if name.endswith(".bin")), result["dtype"])
    else:
        result = result[0].to_numpy() if library == "gigatoken" else np.frombuffer(result, np.uint32)
    return [result.astype(np.uint32).tobytes()]


def encode_lines(clock, library, vocabulary, path, pattern, threads):
    """A call for each line; or, with `threads`, one call for them all."""
    with open(path, encoding="utf-8", newline="") as file:
        lines = file.readlines()
    if library.startswith("leantok"):
        import leantok

        tokenizer = leantok.Tokenizer.load(vocabulary)
        one = tokenizer.encode if library == "leantok, lists" else tokenizer.encode_array
        many = lambda lines: tokenizer.encode_batch(lines, threads=threads)  # noqa: E731
    elif library == "gigatoken":
        import gigatoken

        tokenizer = gigatoken.Tokenizer(vocabulary)
        one, many = tokenizer.encode, tokenizer.encode_batch_list
    elif library == "tiktoken":
        import tiktoken.load

        ranks = tiktoken.load.load_tiktoken_bpe(vocabulary)
        tokenizer = tiktoken.Encoding("bench", pat_str=pattern, mergeable_ranks=ranks, special_tokens={})
        one = tokenizer.encode_ordinary
        many = lambda lines: tokenizer.encode_ordinary_batch(lines, num_threads=threads)  # noqa: E731
    else:
        tokenizer = __import__(library).Tokenizer.from_file(vocabulary)
        batch = getattr(tokenizer, "encode_batch_fast", tokenizer.encode_batch)
        one = lambda line: tokenizer.encode(line).ids  # noqa: E731
        many = lambda lines: [encoding.ids for encoding in batch(lines)]  # noqa: E731
    if threads:
        many(["hello"])
        with clock:
            return many(lines)
    one("hello")
    with clock:
        for line in lines:
            one(line)
    return ([int(token) for token in one(line)] for line in lines[::20])


def load(clock, library, vocabulary):
    """Import, load and encode one sentence."""
    with clock:
        kind = __import__(library).Tokenizer
        tokenizer = (kind if library == "gigatoken" else getattr(kind, "load", None) or kind.from_file)(vocabulary)
        ids = tokenizer.encode("Hello, ภาษาไทย 中文")
    return [[int(token) for token in getattr(ids, "ids", ids)]]


def prepare(name, scratch):
    """The vocabulary as tokenizer.json, .leantok and .tiktoken; None if it is out of reach."""
    try:
        source = vocabularies.json_path(name)
    except pytest.skip.Exception as reason:
        print(f"skipped {MODELS[name]}: {reason}")
        return None
    tokenizer, mapped, ranks = leantok.Tokenizer.load(source), scratch / f"{name}.leantok", scratch / f"{name}.tiktoken"
    tokenizer.save(mapped)
    if name in vocabularies.RANKS:
        ranks = vocabularies.path(name)
    else:
        tokenizer.save(ranks)
    return str(source), str(mapped), str(ranks)


def first_lines(path, scratch):
    target = scratch / f"first-{os.path.basename(path)}"
    with open(path, "rb") as file:
        target.write_bytes(b"".join(file.readlines(SLICE)))
    return str(target)


def cases(corpora):
    files = {name: paths for name in MODELS if (paths := prepare(name, corpora.scratch))}
    texts = {lang: path for lang in ("en", "th", "zh") if (path := corpora.get(lang))}
    for name, (source, mapped, _) in files.items():
        for lang, path in texts.items():
            sides = [
                Side("leantok", encode_file, ("leantok", mapped, path, THREADS)),
                Side("gigatoken", encode_file, ("gigatoken", source, path, THREADS), env=ON_THREADS),
                Side("fastokens", encode_file, ("fastokens", source, path, THREADS), repeats=1, env=ON_THREADS),
            ]
            if lang == "th":
                sides.append(Side("leantok, from JSON", encode_file, ("leantok", source, path, THREADS), repeats=1))
            target = f"{1.5 if lang == 'en' else 2}× the fastest, in 1/5 of its memory"
            yield Case(f"Files to IDs: {lang}, {MODELS[name]}", sides, os.path.getsize(path), target)

    for name, (source, mapped, ranks) in files.items():
        pattern = vocabularies.published_pattern(name)
        for lang, path in texts.items():
            path = first_lines(path, corpora.scratch)
            opens = {"leantok": mapped, "leantok, lists": mapped, "gigatoken": source, "fastokens": source}
            slow = {"tiktoken": ranks, "tokenizers": source} if (name, lang) in WITH_SLOW_PEERS else {}
            for threads in (0, THREADS) if slow else (0,):
                sides = [
                    Side(
                        library,
                        encode_lines,
                        (library, file, path, pattern, threads),
                        compared=not (library == "tiktoken" and name == "qwen"),  # it has no NFC
                        repeats=1 if library in (*slow, "fastokens") or threads else None,
                        env={**ON_THREADS, "TIKTOKEN_CACHE_DIR": ""},
                    )
                    for library, file in (opens | slow).items()
                    if not (threads and library == "leantok, lists")
                ]
                title, target = (
                    ("A batch of lines to lists", "") if threads else ("One line a call", "1.5× the fastest")
                )
                yield Case(f"{title}: {lang}, {MODELS[name]}", sides, os.path.getsize(path), target)

    if "qwen" in files:
        source, mapped, _ = files["qwen"]
        peers = [
            Side(library, load, (library, source), repeats=1) for library in ("gigatoken", "fastokens", "tokenizers")
        ]
        sides = [Side("leantok", load, ("leantok", mapped)), Side("leantok, from JSON", load, ("leantok", source))]
        target = "from .leantok, 1/100 of the time and 1/10 of the memory; from JSON, no slower"
        yield Case("Load Qwen's 151,646 tokens", sides + peers, target=target)
