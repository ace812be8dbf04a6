"""`compat.install`, under libraries that import the original tools themselves."""

import json

import pytest

from leantok import compat

ORIGINALS = "jieba", "pythainlp", "fugashi", "MeCab", "mecab_ko"
# A None in `sys.modules` makes an import fail. torch is kept out only because it takes seconds to load.
WITHOUT = "import sys; sys.modules.update(dict.fromkeys({!r}))\n"
PROGRAM = """
import json, sys
import sacrebleu, spacy
from transformers import BertJapaneseTokenizer

chinese = spacy.blank("zh", config={"nlp": {"tokenizer": {"segmenter": "jieba"}}})
found = {"zh": [token.text for token in chinese("我来到北京清华大学 in 2024")]}
found["th"] = [token.text for token in spacy.blank("th")("ฉันรักภาษาไทย มาก")]
for name in "ipadic", "unidic_lite":
    bert = BertJapaneseTokenizer("vocab.txt", word_tokenizer_type="mecab", mecab_kwargs={"mecab_dic": name})
    found[name] = bert.tokenize("関西国際空港に行った")
for name, text, reference in [
    ("ja-mecab", "猫が庭で走っている。", "猫が庭を走っている。"),
    ("ko-mecab", "아버지가 방에 들어가신다.", "아버지가 집에 들어가신다."),
]:
    bleu = sacrebleu.BLEU(tokenize=name)
    found[name] = [round(bleu.corpus_score([text], [[reference]]).score, 1), bleu.tokenizer.signature()]
print(json.dumps([found, [sys.modules[name].__name__ for name in sys.argv[1:]]]))
"""


def test_libraries_give_their_usual_results_without_the_originals(python, tmp_path):
    pieces = "[PAD] [UNK] [CLS] [SEP] [MASK] 関西 国際 空港 ##国際 ##空港 に 行っ た"
    (tmp_path / "vocab.txt").write_text(pieces.replace(" ", "\n"), encoding="utf-8")
    program = WITHOUT.format([*ORIGINALS, "torch"]) + f"import leantok; leantok.compat.install(*{ORIGINALS!r})"
    result = python("-c", program + PROGRAM, *ORIGINALS, cwd=tmp_path)
    assert result.returncode == 0, result.stderr[-3000:]
    found, modules = json.loads(result.stdout)
    assert modules == [f"leantok.compat.{name}" for name in ORIGINALS]
    assert found == {
        "zh": ["我", "来到", "北京", "清华大学", "in", "2024"],
        "th": ["ฉัน", "รัก", "ภาษาไทย", " ", "มาก"],
        "ipadic": ["関西", "##国際", "##空港", "に", "行っ", "た"],
        "unidic_lite": ["関西", "国際", "空港", "に", "行っ", "た"],
        "ja-mecab": [50.0, "ja-mecab-0.996-IPA"],
        "ko-mecab": [48.9, "ko-mecab-0.996/ko-0.9.2-KO"],
    }


def test_each_module_exists_once_and_replaces_an_imported_original(python):
    program = """
import importlib.util, leantok, MeCab as original
leantok.compat.install(*leantok.compat.DROP_INS)
leantok.compat.install("jieba")
import jieba.posseg, jieba.analyse.textrank, MeCab, pythainlp.corpus.common
from konlpy.tag import Mecab
import leantok.compat.jieba.posseg as ours
assert jieba.posseg is ours and callable(jieba.analyse.textrank)
assert MeCab is leantok.compat.MeCab is not original and Mecab is leantok.compat.konlpy.tag.Mecab
assert importlib.util.find_spec("fugashi") and not importlib.util.find_spec("pythainlp.wangchanberta")
"""
    result = python("-c", program)
    assert result.returncode == 0, result.stderr


def test_a_name_without_a_drop_in_is_refused():
    with pytest.raises(ValueError, match="no drop-in for 'janome'; choose from fugashi"):
        compat.install("jieba", "janome")
    with pytest.raises(TypeError, match="needs the name"):
        compat.install()
