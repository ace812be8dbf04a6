"""Thai and Chinese words: speed and memory over a corpus, start-up, the Trie, threads and one very long line."""

import os
from importlib.metadata import distribution

from benches.harness import Case, Side

THAI_WORDS = str(distribution("pythainlp").locate_file("pythainlp/corpus/words_th.txt"))
SENTENCES = {"th": "วันนี้อากาศดีมากเราจึงออกไปเดินเล่นที่สวน", "zh": "今天天气很好，我们去公园散步。"}

# Each makes `cut`, a function from a line to its list of words.
SETUPS = {
    "leantok": "import leantok; cut = leantok.Segmenter(lang).segment",
    "PyThaiNLP": "from pythainlp import word_tokenize as cut",
    "nlpo3": f"import nlpo3; nlpo3.load_dict({THAI_WORDS!r}, 'th'); cut = lambda line: nlpo3.segment(line, 'th')",
    "jieba": "import jieba; cut = jieba.lcut",
    "rjieba": "import rjieba; cut = rjieba.cut",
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


def cases(corpora):
    targets = {"th": "8× nlpo3; 4 MiB", "zh": "3× rjieba; 10 MiB"}
    for lang, (name, reference, fastest) in PEERS.items():
        for path in corpora.each(lang):
            size = os.path.getsize(path)
            ours = Side("leantok", line_by_line, (SETUPS["leantok"], lang, path, 1))
            rival = Side(fastest, line_by_line, (SETUPS[fastest], lang, path, 0), compared=False)
            oracle = Side(reference, line_by_line, (SETUPS[reference], lang, path, 1), repeats=1)
            yield Case(f"{name} words", [ours, rival, oracle], size, targets[lang])
            if lang == "th":
                setup = SETUPS["leantok"].replace(".segment", ".boundaries")
                ours = Side("leantok", line_by_line, (setup, lang, path, 0), compared=False)
                yield Case("Thai word boundaries", [ours, rival], size, "15× nlpo3")
            sides = [Side("leantok, 2 threads", batch, (lang, path, 2)), Side("1 thread", batch, (lang, path, 1))]
            yield Case(f"{name} segment_batch", sides, size, "1.5× one thread")
            sides = [Side(f"{mb} MB", one_line, (lang, path, mb), compared=False) for mb in (10, 100)]
            yield Case(f"{name} boundaries of one line", sides, target="time in proportion; memory near the answer's")
        sides = [
            Side(tool, start_up, (SETUPS[tool], lang, SENTENCES[lang]), compared=tool != fastest)
            for tool in ("leantok", fastest, reference)
        ]
        target = "1/8 of the fastest peer's time" + ("; 5 MiB" if lang == "th" else "")
        yield Case(f"{name} start-up and one sentence", sides, target=target)
    sides = [Side("leantok", trie, ("leantok", THAI_WORDS)), Side("PyThaiNLP", trie, ("pythainlp.util", THAI_WORDS))]
    yield Case("Trie of the Thai word list", sides, target="1/10 of PyThaiNLP's memory")
