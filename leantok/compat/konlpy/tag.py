"""KoNLPy's wrapper of mecab-ko."""

from __future__ import annotations

import os
import shlex
from typing import Any

from leantok.compat.mecab_ko import Tagger
from leantok.words.languages import LANGUAGES

USUAL_FOLDER = "/usr/local/lib/mecab/dic/mecab-ko-dic"
BROKEN_ROW = "", "SY"  # what KoNLPy makes of a word such as U+2028, which it takes for the end of a row

# The Sejong tags as mecab-ko-dic has them, with their names in Korean grammar.
# fmt: off
TAGSET = {
    "NNG": "일반 명사", "NNP": "고유 명사", "NNB": "의존 명사", "NNBC": "단위 명사", "NR": "수사", "NP": "대명사",
    "VV": "동사", "VA": "형용사", "VX": "보조 용언", "VCP": "긍정 지정사", "VCN": "부정 지정사",
    "MM": "관형사", "MAG": "일반 부사", "MAJ": "접속 부사", "IC": "감탄사",
    "JKS": "주격 조사", "JKC": "보격 조사", "JKG": "관형격 조사", "JKO": "목적격 조사", "JKB": "부사격 조사",
    "JKV": "호격 조사", "JKQ": "인용격 조사", "JX": "보조사", "JC": "접속 조사",
    "EP": "선어말 어미", "EF": "종결 어미", "EC": "연결 어미", "ETN": "명사형 전성 어미", "ETM": "관형형 전성 어미",
    "XPN": "체언 접두사", "XSN": "명사 파생 접미사", "XSV": "동사 파생 접미사", "XSA": "형용사 파생 접미사",
    "XR": "어근", "SF": "문장 끝 부호", "SE": "줄임표", "SSO": "여는 괄호", "SSC": "닫는 괄호", "SC": "구분자",
    "SY": "기타 기호", "SL": "외국어", "SH": "한자", "SN": "숫자",
}
# fmt: on


class Mecab:
    """Korean morphemes by the dictionary in `dicpath`. If the usual folder has none, the `ko` extra's is used."""

    def __init__(self, dicpath: str | os.PathLike[str] = USUAL_FOLDER) -> None:
        self.dicpath = dicpath
        if dicpath == USUAL_FOLDER and not os.path.isdir(dicpath):
            dicpath = LANGUAGES["ko"].default_folder()
        self.tagger = Tagger(shlex.join(["-d", os.fspath(dicpath)]))
        self.tagset = dict(TAGSET)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.dicpath,)

    def pos(self, phrase: str, flatten: bool = True, join: bool = False) -> list[Any]:
        """Each (morpheme, tag), or with `join`, "morpheme/tag". Unless `flatten`, a list for each spaced word."""
        if not flatten:
            return [self.pos(word, join=join) for word in str.split(phrase)]
        tagged: list[Any] = []
        for row in self.tagger.parse(phrase).splitlines()[:-1]:
            surface, tab, features = row.partition("\t")
            pair = surface, features.partition(",")[0]
            tagged.append(BROKEN_ROW if not tab else "/".join(pair) if join else pair)
        return tagged

    def morphs(self, phrase: str) -> list[str]:
        """The morphemes of `phrase`."""
        return [surface for surface, _ in self.pos(phrase)]

    def nouns(self, phrase: str) -> list[str]:
        """Its nouns, pronouns and numerals."""
        return [surface for surface, tag in self.pos(phrase) if tag.startswith("N")]
