"""The default Thai dictionary: the word list of PyThaiNLP 5.4.1 (CC0)."""

from pathlib import Path

from tables._pinned_data import DICTIONARY_SOURCES, pinned_text

OUTPUT = "th.dictionary"
SOURCES = DICTIONARY_SOURCES
DIGEST = "35f65d43ea83b5b981134d5edc3b9afcb64b4ba96146900fc4d312f2940c3265"


def write(path: Path) -> None:
    from leantok.words.lexicon.dictionary import Dictionary

    Dictionary.build(pinned_text("pythainlp", "corpus/words_th.txt", DIGEST).splitlines()).save(path)
