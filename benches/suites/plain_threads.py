"""A program's own threads, a line a call on one shared object. Only Python's free-threaded build has the cases."""

import os
import sysconfig

from benches.harness import Case, Side

# The language of each, and what makes `work`, a function of a line.
SETUPS = {
    "Segmenter.segment": ("th", "import leantok; work = leantok.Segmenter('th').segment"),
    "compat.jieba.lcut": ("zh", "from leantok.compat.jieba import lcut as work"),
    "Tokenizer.encode": ("en", "import leantok; work = leantok.train_bpe(lines[:5000], 8192).encode"),
}


def in_threads(clock, setup, path, count):
    from threading import Thread

    with open(path, encoding="utf-8") as file:
        names = {"lines": file.readlines()}
    exec(setup, names)
    work, lines, totals = names["work"], names["lines"], []
    work(lines[0])

    def run(first):
        totals.append(sum(map(len, map(work, lines[first::count]))))

    threads = [Thread(target=run, args=(first,)) for first in range(count)]
    with clock:
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
    return [sum(totals)]


def cases(corpora):
    for name, (lang, setup) in SETUPS.items() if sysconfig.get_config_var("Py_GIL_DISABLED") else ():
        for path in corpora.each(lang):
            sides = [Side("2 threads", in_threads, (setup, path, 2)), Side("1 thread", in_threads, (setup, path, 1))]
            yield Case(f"{name} in plain threads, with no GIL", sides, os.path.getsize(path))
