"""Thai and Chinese words: speed and memory over a corpus, repair, tags, start-up, threads and one very long line."""

import os
from importlib.metadata import distribution
from pathlib import Path

from benches.harness import Case, Side

THAI_WORDS = str(distribution("pythainlp").locate_file("pythainlp/corpus/words_th.txt"))
SENTENCES = {"th": "วันนี้อากาศดีมากเราจึงออกไปเดินเล่นที่สวน", "zh": "今天天气很好，我们去公园散步。"}

SEPARATOR = "\x1f"
SAMPLE = 10  # every tenth line's output is compared
GOLD_SETS = "zh-gsd-test", "zh-hant-gsd-test", "th-tud-test", "th-wisesight-test", "ja-gsd-test"

# Each makes `cut`, a function from a line to its list of words.
SETUPS = {
    "leantok": "import leantok; cut = leantok.Segmenter(lang).segment",
    "PyThaiNLP": "from pythainlp import word_tokenize as cut",
    "nlpo3": f"import nlpo3; nlpo3.load_dict({THAI_WORDS!r}, 'th'); cut = lambda line: nlpo3.segment(line, 'th')",
    "jieba": "import jieba; cut = jieba.lcut",
    "rjieba": "import rjieba; cut = rjieba.cut",
    "repair=True": "import leantok; cut = leantok.Segmenter(lang, repair=True).segment",
    "str.split of the answer": f"from operator import methodcaller; cut = methodcaller('split', {SEPARATOR!r})",
    "reading the file": "cut = len",
}
PEERS = {"th": ("Thai", "PyThaiNLP", "nlpo3"), "zh": ("Chinese", "jieba", "rjieba")}  # the reference, the fastest


def line_by_line(clock, setup, lang, path, sample):
    """Reading and decoding the file are timed too. Every `sample`th line is compared."""
    from itertools import islice

    names = {"lang": lang}
    exec(setup, names)
    cut = names["cut"]
    cut("ก中")
    with clock, open(path, encoding="utf-8") as lines:
        for line in lines:
            cut(line)
    return map(cut, islice(open(path, encoding="utf-8"), 0, None, sample)) if sample else None


def start_up(clock, setup, lang, sentence):
    names = {"lang": lang}
    with clock:
        exec(setup, names)
        words = names["cut"](sentence)
    return words


def trie(clock, module, path):
    with open(path, encoding="utf-8-sig") as file:
        words = file.read().splitlines()
    make = __import__(module, fromlist=["Trie"]).Trie
    clock.count_memory_from_here()
    with clock:
        built = make(words)
    return sorted(built)


def batch(clock, lang, path, threads):
    import leantok

    segmenter = leantok.Segmenter(lang)
    with open(path, encoding="utf-8") as file:
        lines = file.readlines()
    with clock:
        words = segmenter.segment_batch(lines, threads=threads)
    return words[::10]


def one_line(clock, lang, path, megabytes):
    import leantok

    with open(path, "rb") as file:
        piece = file.read(1_000_000).replace(b"\n", b" ").decode(errors="ignore")
    text = piece * (megabytes * 1_000_000 // len(piece.encode()))
    boundaries = leantok.Segmenter(lang).boundaries
    clock.count_memory_from_here()
    with clock:
        ends = boundaries(text)
    clock.note("answer MiB", round(len(ends) * ends.itemsize / 2**20))


def tagged(clock, package, path):
    posseg = __import__(f"{package}.posseg", fromlist=["lcut"])
    posseg.lcut("中文")
    with clock, open(path, encoding="utf-8") as lines:
        for line in lines:
            posseg.lcut(line)
    return map(posseg.lcut, open(path, encoding="utf-8"))


def keywords(clock, package, path):
    """Twenty lines are a document."""
    from itertools import islice

    extract_tags = __import__(f"{package}.analyse", fromlist=["extract_tags"]).extract_tags

    def answers():
        with open(path, encoding="utf-8") as lines:
            while document := "".join(islice(lines, 20)):
                yield extract_tags(document, withWeight=True)

    extract_tags("中文")
    with clock:
        for _ in answers():
            pass
    return answers()


def accuracy(clock, lang, path):
    import leantok
    from leantok.words.learned.gold import parse_gold
    from leantok.words.learned.score import score

    with open(path, encoding="utf-8") as lines:
        gold = parse_gold(lines, path)
    with clock:
        for name, repair in ("F1", False), ("F1, repair=True", True):
            clock.note(name, f"{100 * score(leantok.Segmenter(lang, repair=repair).segment, gold).f1:.2f}")


def with_separators(corpora, lang, path):
    """A copy of the text that is cut already. Splitting it makes the same strings, so it shows what is left to gain."""
    import leantok

    target, segment = corpora.scratch / f"{lang}-words.txt", leantok.Segmenter(lang).segment
    with open(path, encoding="utf-8") as lines, open(target, "w", encoding="utf-8") as out:
        out.writelines(SEPARATOR.join(segment(line)) for line in lines)
    return str(target)


def excerpt(corpora, path, size):
    """About `size` bytes of lines from all over the text, for a peer that is too slow for all of it."""
    lines = Path(path).read_bytes().splitlines(keepends=True)
    target = corpora.scratch / f"{Path(path).stem}-{size}.txt"
    target.write_bytes(b"".join(lines[:: max(os.path.getsize(path) // size, 1)]))
    return str(target)


def speed_cases(corpora, lang, path):
    name, reference, fastest = PEERS[lang]
    size = os.path.getsize(path)

    def side(tool, text=path, sample=0, **options):
        return Side(tool, line_by_line, (SETUPS[tool], lang, text, sample), **options)

    sides = [side("leantok", sample=SAMPLE), side(fastest), side(reference, sample=SAMPLE, repeats=1)]
    sides += [side("str.split of the answer", with_separators(corpora, lang, path), SAMPLE), side("reading the file")]
    yield Case(f"{name} words", sides, size, {"th": "12× nlpo3; 4 MiB", "zh": "4× rjieba; 10 MiB"}[lang])
    if lang == "th":
        ours = Side("leantok", line_by_line, (SETUPS["leantok"].replace(".segment", ".boundaries"), lang, path, 0))
        yield Case("Thai word boundaries", [ours, side(fastest, repeats=1)], size, "15× nlpo3")
    sides = [Side("leantok, 2 threads", batch, (lang, path, 2)), Side("1 thread", batch, (lang, path, 1))]
    yield Case(f"{name} segment_batch", sides, size, "1.5× one thread")
    sides = [Side(f"{mb} MB", one_line, (lang, path, mb), repeats=1) for mb in (10, 100)]
    yield Case(f"{name} boundaries of one line", sides, target="time in proportion; memory near the answer's")


def repair_cases(corpora):
    for lang, name in ("th", "Thai"), ("zh", "Chinese"), ("ja", "Japanese"), ("ko", "Korean"):
        for path in corpora.each(lang):
            setups = {"repair=True": SETUPS["repair=True"], "without": SETUPS["leantok"]}
            sides = [Side(label, line_by_line, (setup, lang, path, 0)) for label, setup in setups.items()]
            yield Case(f"{name} with repair", sides, os.path.getsize(path), "70% of the speed without")
    gold = {name: corpora.data / "gold" / f"{name}.txt" for name in GOLD_SETS}
    sides = [Side(name, accuracy, (name[:2], str(path)), repeats=1) for name, path in gold.items() if path.exists()]
    if sides:
        yield Case("F1 with repair", sides, target="never lower; traditional Chinese within 0.7 of simplified")


def tag_cases(corpora, path):
    for title, function, size, speed in ("posseg.lcut", tagged, 400_000, 20), ("extract_tags", keywords, 2_000_000, 10):
        text = excerpt(corpora, path, size)
        sides = [Side("leantok", function, ("leantok.compat.jieba", text))]
        sides += [Side("jieba", function, ("jieba", text), repeats=1)]
        yield Case(f"Chinese {title}", sides, os.path.getsize(text), f"{speed}× jieba, in 1/5 of its memory")


def cases(corpora):
    for lang, (name, reference, fastest) in PEERS.items():
        for path in corpora.each(lang):
            yield from speed_cases(corpora, lang, path)
        sides = [
            Side(tool, start_up, (SETUPS[tool], lang, SENTENCES[lang]), compared=tool != fastest)
            for tool in ("leantok", fastest, reference)
        ]
        target = "1/8 of the fastest peer's time" + ("; 5 MiB" if lang == "th" else "")
        yield Case(f"{name} start-up and one sentence", sides, target=target)
    yield from repair_cases(corpora)
    for path in corpora.each("zh"):
        yield from tag_cases(corpora, path)
    sides = [Side("leantok", trie, ("leantok", THAI_WORDS)), Side("PyThaiNLP", trie, ("pythainlp.util", THAI_WORDS))]
    yield Case("Trie of the Thai word list", sides, target="1/10 of PyThaiNLP's memory")
