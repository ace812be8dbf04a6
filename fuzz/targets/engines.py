"""MeCab dictionaries, learned models, gold files, and the engines that wrap others."""

import functools
import tempfile
from pathlib import Path

from leantok import Segmenter
from leantok._native.mapped import Tables
from leantok.words.gold import parse_gold
from leantok.words.learned import KIND, VERSION, SegmenterModel
from tests.mecab_folder import dictionary_files, write_dictionary

KEPT_MODEL = Path(__file__).parents[2] / "tests" / "formats" / "model-v1.segmenter"
TEXT = "子猫が ab 猫だ ຂ້ອຍກິນເຂົ້າ น้ำ(1,2.5) https://a.org/b é👍🏾\r\n한국어 \0"
SETTINGS = b"max-grouping-size = 3\nleft-space-penalty-factor = 1,300,2,-5\n"
ENOUGH = 1024  # bytes of char.bin: its header, and the characters that matter most


def check_tokens(segmenter: Segmenter, text: str) -> None:
    tokens = [word.surface for word in segmenter.analyze(text)]
    assert all(tokens)
    assert "".join(tokens) == text


def mecab_file(name: str, data: bytes) -> None:
    """`data` takes the place of one file; of char.bin, which has a fixed size, only of its start."""
    with tempfile.TemporaryDirectory() as folder:
        write_dictionary(folder, SETTINGS)
        path = Path(folder, name)
        path.write_bytes(data + path.read_bytes()[len(data) :] if name == "char.bin" else data)
        try:
            check_tokens(Segmenter("ja", dictionary=folder, words=["猫だ"]), TEXT)
        except ValueError:
            return


def mecab_seeds(name: str) -> list[bytes]:
    return [dictionary_files(SETTINGS)[name][: ENOUGH if name == "char.bin" else None]]


def learned_model(data: bytes) -> None:
    try:
        model = SegmenterModel(Tables.from_bytes(data, KIND, VERSION))
        segmenter = Segmenter("lo", model=model)
    except ValueError:
        return
    check_tokens(segmenter, TEXT)


def gold_file(data: bytes) -> None:
    try:
        sentences = parse_gold(data.decode(errors="replace").split("\n"), "gold")
    except ValueError:
        return
    assert all(tokens and all(tokens) for tokens in sentences)


@functools.cache
def segmenters() -> list[Segmenter]:
    words = ["a 1", "猫が", "น้ำ("]
    plain = [Segmenter(lang, repair=repair) for lang in ("auto", "ja", "ko") for repair in (False, True)]
    return [*plain, Segmenter(words=words, repair=True), Segmenter("th", engine="learned", words=words)]


def any_text(data: bytes) -> None:
    for segmenter in segmenters():
        check_tokens(segmenter, data.decode(errors="surrogateescape"))


TARGETS = {
    **{
        f"mecab-{name}": (functools.partial(mecab_file, name), functools.partial(mecab_seeds, name))
        for name in dictionary_files()
    },
    "learned-model": (learned_model, lambda: [KEPT_MODEL.read_bytes()]),
    "gold-file": (gold_file, lambda: [b"a|b| |c\n", b"# c\n1-2\tdu" + b"\t_" * 8 + b"\n1\tde" + b"\t_" * 8 + b"\n"]),
    "mixed-text": (any_text, lambda: [TEXT.encode()]),
}
