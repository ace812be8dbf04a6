"""`leantok segment` from file to file, beside the loop that a user would write. Every side starts from its imports."""

import os

from benches.harness import Case, Side


def command(clock, lang, path, threads):
    with clock:
        from leantok.cli import main

        assert main(["segment", path, "--lang", lang, "--threads", str(threads), "-o", "words.txt"]) == 0
    return open("words.txt", "rb")


def line_a_call(clock, lang, path):
    with clock, open(path, encoding="utf-8") as lines, open("words.txt", "w", encoding="utf-8") as output:
        import leantok

        cut = leantok.Segmenter(lang).segment
        for line in lines:
            output.write("|".join(cut(line.rstrip("\n"))) + "\n")
    return open("words.txt", "rb")


def line_a_call_unwritten(clock, lang, path):
    with clock, open(path, encoding="utf-8") as lines:
        import leantok

        cut = leantok.Segmenter(lang).segment
        for line in lines:
            cut(line)


def copy(clock, path):
    with clock, open(path, "rb") as source, open("words.txt", "wb") as output:
        while block := source.read(1 << 17):
            output.write(block)


def cases(corpora):
    for lang, name in (("th", "Thai"), ("zh", "Chinese")):
        for path in corpora.each(lang):
            one, size = Side("leantok segment", command, (lang, path, 1)), os.path.getsize(path)
            sides = [
                one,
                Side("our loop, a line a call", line_a_call, (lang, path)),
                Side("that loop, writing nothing", line_a_call_unwritten, (lang, path), compared=False),
                Side("the limit: copying the file", copy, (path,), compared=False),
            ]
            yield Case(f"{name}, file to file", sides, size, "1.5× our loop")
            sides = [Side("leantok segment, 2 threads", command, (lang, path, 2)), one]
            yield Case(f"{name}, file to file on two threads", sides, size, "1.7× one thread")
