"""The learned engine: its speed and memory beside nlpo3, and its word F1 beside the dictionary engines.

AttaCut is scored too where it is installed.
"""

import os
from importlib.util import find_spec

from benches.harness import Case, Side

GOLD_SETS = [  # language, test file, training files (none for the bundled model), target
    ("th", "th-tud-test", (), 91),
    ("th", "th-wisesight-test", (), 89.5),
    ("zh", "zh-gsd-test", ("zh-gsd-dev",), 91),
]


def learned(clock, path):
    import leantok

    cut = leantok.Segmenter("th", engine="learned").segment
    with open(path, encoding="utf-8") as lines, clock:
        for line in lines:
            cut(line)


def nlpo3(clock, path, word_list):
    import nlpo3

    nlpo3.load_dict(word_list, "default")
    with open(path, encoding="utf-8") as lines, clock:
        for line in lines:
            nlpo3.segment(line, "default")


def accuracy(clock, lang, engine, test, training):
    """The clock covers loading or training, and cutting the test sentences."""
    import leantok
    from leantok.words.gold import parse_gold
    from leantok.words.score import score

    def read(path):
        with open(path, encoding="utf-8") as lines:
            return parse_gold(lines, path)

    gold, examples = read(test), [sentence for path in training for sentence in read(path)]
    with clock:
        model = leantok.train_segmenter(examples, lang) if examples else None
        result = score(leantok.Segmenter(lang, engine=engine, model=model).segment, gold)
    clock.note("F1", f"{100 * result.f1:.2f}")


def attacut(clock, test):
    import attacut

    from leantok.words.gold import parse_gold
    from leantok.words.score import score

    with open(test, encoding="utf-8") as lines:
        gold = parse_gold(lines, test)
    with clock:
        result = score(attacut.Tokenizer("attacut-sc").tokenize, gold)
    clock.note("F1", f"{100 * result.f1:.2f}")


def cases(corpora):
    for path in corpora.each("th"):
        word_list = os.path.join(os.path.dirname(find_spec("pythainlp").origin), "corpus", "words_th.txt")
        sides = [Side("leantok", learned, (path,)), Side("nlpo3", nlpo3, (path, word_list), compared=False)]
        yield Case("Thai words, learned", sides, size=os.path.getsize(path), target="3× nlpo3; 8 MiB")
    for lang, name, training_names, target in GOLD_SETS:
        test, *training = (str(corpora.data.resolve() / "gold" / f"{part}.txt") for part in (name, *training_names))
        if os.path.exists(test) and not corpora.own:
            established = {"th": "newmm", "zh": "jieba"}[lang]
            sides = [
                Side("leantok, learned", accuracy, (lang, "learned", test, training), repeats=1),
                Side(f"leantok, {established}", accuracy, (lang, established, test, []), compared=False, repeats=1),
            ]
            if lang == "th" and find_spec("attacut"):
                sides.append(Side("AttaCut", attacut, (test,), compared=False, repeats=1))
            yield Case(f"Word F1 on {name}", sides, target=f"F1 {target}")
