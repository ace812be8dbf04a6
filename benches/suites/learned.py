"""The learned engine: its speed and memory beside the fastest established tools and other learned ones, and word F1.

litsea and Vaporetto come with no model. They take part if they are installed and `build/bench` has `litsea-LANG.model`
(from litsea's repository) and `kytea-LANG.model` (from `train-kytea -notags -full` on the gold's training file).
AttaCut is scored where it is installed.
"""

import os
from importlib.util import find_spec

from benches.harness import Case, Side

SPEED = {  # the name, the established tool, the target
    "th": ("Thai", "nlpo3", "3.5× nlpo3; 8 MiB"),
    "zh": ("Chinese", "rjieba", "1× rjieba; 12 MiB"),
    "ja": ("Japanese", "fugashi", "4× fugashi; 8 MiB"),
}
F1_TARGETS = {"th-tud": 91.1, "th-wisesight": 90.1, "zh-gsd": 96.3, "zh-hant-gsd": 96.0, "ja-gsd": 98.4}


def cutting(clock, tool, lang, model, path, is_gold):
    """Times cutting `path` a line a call. For gold data, notes the F1."""
    if tool.startswith("leantok"):
        import leantok

        cut = leantok.Segmenter(lang, engine="learned" if tool == "leantok" else None).segment
    elif tool == "nlpo3":
        import nlpo3

        nlpo3.load_dict(model, "default")
        cut = lambda line: nlpo3.segment(line, "default")  # noqa: E731
    elif tool == "rjieba":
        from rjieba import cut

        cut("")
    elif tool == "fugashi":
        import fugashi
        import ipadic

        parse = fugashi.GenericTagger(ipadic.MECAB_ARGS + " -Owakati").parse
        cut = lambda line: parse(line).split()  # noqa: E731
    elif tool == "litsea":
        import litsea

        cut = litsea.Segmenter.open(lang, model).segment
    elif tool == "Vaporetto":
        import vaporetto

        with open(model, "rb") as file:
            tokenize = vaporetto.Vaporetto.create_from_kytea_model(file.read()).tokenize
        cut = lambda line: [token.surface() for token in tokenize(line)]  # noqa: E731
    else:
        import attacut

        cut = attacut.Tokenizer("attacut-sc").tokenize
    with open(path, encoding="utf-8") as lines:
        if is_gold:
            from leantok.words.learned.gold import parse_gold
            from leantok.words.learned.score import score

            gold = parse_gold(lines, path)
            with clock:
                clock.note("F1", f"{100 * score(cut, gold).f1:.2f}")
        else:
            with clock:
                for line in lines:
                    cut(line)


def learned_peers(corpora, lang):
    for tool, kind in ("litsea", "litsea"), ("Vaporetto", "kytea"):
        model = corpora.scratch / f"{kind}-{lang}.model"
        if model.exists() and find_spec(tool.lower()):
            yield tool, str(model)


def cases(corpora):
    word_list = os.path.join(os.path.dirname(find_spec("pythainlp").origin), "corpus", "words_th.txt")
    for lang, (name, established, target) in SPEED.items():
        for path in corpora.each(lang):
            tools = [("leantok", None), (established, word_list), *learned_peers(corpora, lang)]
            sides = [Side(tool, cutting, (tool, lang, model, path, False), compared=False) for tool, model in tools]
            yield Case(f"{name} words, learned", sides, size=os.path.getsize(path), target=target)
    for name, target in F1_TARGETS.items():
        lang, test = name[:2], str(corpora.data / "gold" / f"{name}-test.txt")
        if os.path.exists(test) and not corpora.own:
            tools = [("leantok", None), ("leantok, default engine", None), *learned_peers(corpora, lang)]
            if lang == "th" and find_spec("attacut"):
                tools.append(("AttaCut", None))
            sides = [Side(tool, cutting, (tool, lang, model, test, True), False, 1) for tool, model in tools]
            yield Case(f"Word F1 on {name}-test", sides, target=f"F1 {target}")
