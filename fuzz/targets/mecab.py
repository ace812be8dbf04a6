"""Compact MeCab dictionaries and their compiler, user dictionaries, and the drop-ins' arguments."""

import gzip
import struct
from contextlib import suppress

from fuzz.targets import KEPT, one_of, saved
from fuzz.targets.words import MECAB, TEXT, check_tokens
from leantok import Entry, Segmenter, read_words
from leantok.compat import MeCab
from leantok.words.mecab.compiling import compile_dictionary
from leantok.words.mecab.word_file import USER
from tests.mecab_folder import word_file

WORDS = ["猫だ", Entry("子猫", pos="名詞"), Entry("が", reading="ガ")]
TYPE_AT = 8  # in the header of a word file
ROWS = "猫だ,1,1,-50,名詞,*\n子猫が,,,,名詞,一般\nab,名詞,エービー\n猫だ,猫 だ,ネコ ダ,名詞\n"
DEFINITIONS = {
    "rewrite.def": "[left rewrite]\n(名詞|助詞),* $1,$2\n[right rewrite]\n* $1,*\n",
    "left-id.def": "0 BOS/EOS,*\n1 名詞,*\n",
    "right-id.def": "1 名詞,*\n",
    "pos-id.def": "名詞,* 1\n(助詞|記号) 2\n",
}


def compact_file(data):
    with saved({"ja.mecab": data}) as path, suppress(ValueError, FileNotFoundError):
        for words in (), WORDS:
            check_tokens(Segmenter("ja", dictionary=path, words=words), TEXT)


def compiled_with(name, seed):
    """The input takes the place of one file. A folder that compiles gives the words that it gave before."""
    definitions = {name: text.encode() for name, text in DEFINITIONS.items()}

    def function(data):
        with saved({**MECAB, **definitions, name: data}) as path, suppress(ValueError):
            compile_dictionary(path.parent, path.parent / "compact")
            original, compact = (Segmenter("ja", dictionary=path.parent / end, words=WORDS) for end in ("", "compact"))
            check_tokens(compact, TEXT)
            assert name == "sys.dic" or compact.analyze(TEXT) == original.analyze(TEXT)  # a broken trie may hide words

    return function, lambda: [seed]


def user_dictionary(data):
    with saved({"user.csv": data, **MECAB}) as path, suppress(ValueError):
        check_tokens(Segmenter("ja", dictionary=path.parent, words=read_words(path, format="mecab")), TEXT)


def user_seeds():
    compiled = bytearray(word_file({"猫だ": "名詞,*", "ab": '名詞,"a,b"'}))
    struct.pack_into("<I", compiled, TYPE_AT, USER)
    return [ROWS.encode(), bytes(compiled)]


def output_format(data):
    settings = b"userdic =\nnode-format-x = " + data  # the first value counts, so the input can name no file
    with saved({"mecabrc": b"", **MECAB, "dicrc": settings}) as path, suppress(RuntimeError):
        assert isinstance(MeCab.Tagger(f"-r {path} -d {path.parent} -Ox").parse(TEXT), str)


TARGETS = {
    "mecab-compact": (compact_file, lambda: [gzip.decompress((KEPT / "mecab-1.mecab.gz").read_bytes())]),
    "mecab-sources": one_of(
        *(compiled_with(name, MECAB[name]) for name in ("sys.dic", "unk.dic", "matrix.bin")),
        *(compiled_with(name, text.encode()) for name, text in DEFINITIONS.items()),
        (user_dictionary, user_seeds),
        (output_format, lambda: [rb"%m\t%F-[0,1] %pc %phl\n" + b"\nunk-format-x = %M%f[0]\neos-format-x = %S"]),
    ),
}
