"""Reading text, and memory that stays flat as a corpus or a dump grows."""

import bz2
import os
import random

from benches.harness import Case, Side


def read_batches(clock, path):
    import leantok

    texts = leantok.read_texts(path)
    with clock:
        count = sum(len(batch.ends) for batch in texts.batches(1 << 18, lambda _: 0))
    return [count]


def read_strings(clock, path):
    import leantok

    texts = leantok.read_texts(path)
    with clock:
        count = sum(1 for _ in texts)
    return [count]


def python_lines(clock, path):
    with clock, open(path, encoding="utf-8", newline="\n") as file:
        count = sum(1 for _ in file)
    return [count]


def encode_files(clock, tokenizer, path):
    import os

    import leantok

    with clock:
        leantok.encode_files(leantok.Tokenizer.load(tokenizer), path, "tokens.bin", threads=2)
    clock.note("input MB", round(os.path.getsize(path) / 1e6))


def extend(clock, path, base_path, options):
    """Trains on all but the last twentieth of the lines, and is scored on those."""
    import leantok

    lines = list(leantok.read_texts(path))
    seen, unseen = lines[: len(lines) * 19 // 20], lines[len(lines) * 19 // 20 :]
    base = leantok.Tokenizer.load(base_path)
    clock.count_memory_from_here()
    with clock:
        grown = leantok.train_bpe(seen, base.vocab_size + 4096, base=base, threads=2, **options)
    size = sum(len(line.encode()) for line in unseen)
    clock.note("bytes per token", size / sum(map(len, grown.encode_batch(unseen))))


def clean_wiki(clock, dump):
    import leantok

    with clock:
        articles = leantok.clean_wiki(dump, "clean.jsonl")
    clock.note("articles", articles)


def novel_text(corpora, megabytes):
    """One line of random Thai words, so that chunks keep being new and no line end helps the reader."""
    path = corpora.scratch / f"novel-{megabytes}.txt"
    if not path.exists():
        letters = bytes(0x20 if byte % 16 == 0 else 0xA1 + byte % 46 for byte in range(256))
        draw = random.Random(0).randbytes
        with open(path.with_suffix(".part"), "wb") as file:
            while file.tell() < megabytes * 1_000_000:
                file.write(draw(1 << 16).translate(letters).decode("tis-620").encode())
        path.with_suffix(".part").rename(path)
    return str(path)


def repeated_dump(corpora, source, times):
    """A multistream dump with the first pages of `source`, about a megabyte of them, `times` over."""
    with bz2.open(source) as file:
        xml = file.read(1 << 20)
    first, last = xml.index(b"<page>"), xml.rindex(b"</page>") + len(b"</page>")
    path = corpora.scratch / f"dump-{times}.xml.bz2"
    path.write_bytes(bz2.compress(xml[:first]) + bz2.compress(xml[first:last]) * times + bz2.compress(b"</mediawiki>"))
    return str(path)


def thai_tokenizer(corpora, thai):
    import leantok

    path = corpora.scratch / "corpus-th.leantok"
    with open(thai, encoding="utf-8") as file:
        leantok.train_bpe(file.readlines(1 << 20), 8192).save(path)
    return str(path)


def cases(corpora):
    for path in corpora.each("en", "th"):
        sides = [
            Side("leantok", read_batches, (path,)),
            Side("leantok, as str", read_strings, (path,)),
            Side("Python's open", python_lines, (path,)),
        ]
        yield Case(f"Checked lines of {os.path.basename(path)}", sides, size=os.path.getsize(path))

    for thai in corpora.each("th"):
        tokenizer = thai_tokenizer(corpora, thai)
        sides = [
            Side(name, encode_files, (tokenizer, novel_text(corpora, size)), compared=False)
            for name, size in (("leantok", 40), ("ten times the text", 400))
        ]
        yield Case("Token file from one line that never repeats", sides, target="flat memory")

        from huggingface_hub import hf_hub_download

        base = hf_hub_download("HuggingFaceTB/SmolLM2-135M", "tokenizer.json")
        options = {'`pattern="marks"`': {"pattern": "marks"}, "the base's pattern": {}}
        sides = [Side(name, extend, (thai, base, given), compared=False, repeats=1) for name, given in options.items()]
        yield Case("Unseen Thai after 4,096 new tokens in SmolLM2", sides, target="8.5 bytes per token with marks")

    if (source := corpora.data / "wiki" / "enwiki-206-pages.xml.bz2").exists():
        sides = [
            Side(name, clean_wiki, (repeated_dump(corpora, source, times),), compared=False, repeats=1)
            for name, times in (("leantok", 2), ("ten times the dump", 20))
        ]
        yield Case("Wiki dump to clean text, one process", sides, target="flat memory")
