"""The small word lists of PyThaiNLP 5.4.1 (CC0), for `compat.pythainlp.corpus`: a section of lines for each."""

from pathlib import Path

from tables._pinned_data import pinned_text

OUTPUT = "th.lists"
SOURCES = ["leantok/_runtime/mapped.py"]
FILES = {
    "countries": ("countries_th.txt", "d51a3eb88574086126a4629fba5b4306c7cf5a3738dfceb7fa4e72ee5edfa5c9"),
    "negations": ("negations_th.txt", "266d26a231f9ea1133887045f27c7e78e7b68c3156883a6baec9f923b5dd8e7d"),
    "provinces": ("thailand_provinces_th.csv", "58b803c161f72f8db46edda332d50b43efd7e667b9ef46f21d94e51d9442cb61"),
    "stopwords": ("stopwords_th.txt", "da7fb61b346e4a7a2e6ad589bb27c291b2258351a2eff020f85fbc74b64abc73"),
    "syllables": ("syllables_th.txt", "583db4f1e1244619f4963144b12c610618e44b64b8b7fd04daf753bf9eead412"),
}


def write(path: Path) -> None:
    from leantok._runtime.mapped import write_tables

    sections = {}
    for section, (name, digest) in FILES.items():
        lines = pinned_text("pythainlp", f"corpus/{name}", digest).splitlines()
        sections[section] = "\n".join(filter(None, lines)).encode()
    write_tables(path, "word lists", 1, sections)
