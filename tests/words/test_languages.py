"""A language is one row: a toy one plugs in, and everything that lists languages follows."""

import pickle

import pytest

from leantok import Dictionary, Segmenter, count_chunks, train_segmenter
from leantok.cli import main
from leantok.words.languages import LANGUAGES, Language
from leantok.words.lexicon.lexicon import Lexicon
from leantok.words.thai.newmm import NewmmEngine

WORDS = ["ຂ້ອຍ", "ກິນ", "ເຂົ້າ"]
TEXT = "".join(WORDS)

pytestmark = pytest.mark.filterwarnings("error")


def toy_engine(language, dictionary, entries):
    return NewmmEngine(Lexicon(dictionary or Dictionary.build(WORDS), entries))


@pytest.fixture(autouse=True)
def lao(monkeypatch):
    monkeypatch.setitem(LANGUAGES, "lo", Language("lo", "Lao", scripts=["Lao"], engine="toy", make=toy_engine))


def test_a_segmenter_takes_it_by_its_code_or_its_engine():
    for segmenter in Segmenter("lo"), Segmenter(engine="toy"), Segmenter("lo", repair=True):
        assert (segmenter.lang, pickle.loads(pickle.dumps(segmenter)).segment(TEXT)) == ("lo", WORDS)
    assert Segmenter("lo", words=["ກິນເຂົ້າ"]).segment(TEXT) == ["ຂ້ອຍ", "ກິນເຂົ້າ"]
    assert Segmenter("lo", dictionary=[TEXT]).segment(TEXT) == [TEXT]
    with pytest.raises(ValueError, match="choose from th, zh, ja, ko, lo, auto"):
        Segmenter("km")


@pytest.mark.parametrize("repair", [False, True])
def test_auto_sends_its_script_to_it(repair):
    assert Segmenter(repair=repair).segment(f"แมวกิน{TEXT}北京") == ["แมว", "กิน", *WORDS, "北京"]


def test_the_command_and_the_trainer_take_it(tmp_path, capsysbinary):
    (tmp_path / "text").write_text(TEXT, encoding="utf-8")
    main(["segment", str(tmp_path / "text"), "--engine", "toy"])
    assert capsysbinary.readouterr().out.decode() == "|".join(WORDS) + "\n"
    assert {chunk.decode() for chunk, _ in count_chunks([TEXT], pattern="marks", words="lo").items()} == set(WORDS)


def test_auto_uses_its_model_when_asked_or_when_its_extra_is_missing(tmp_path):
    gold = ["ຂ້ອຍກິນ", "ເຂົ້າ"]
    train_segmenter([gold] * 20, "lo", dictionary=[]).save(tmp_path / "lo.segmenter")
    LANGUAGES["lo"].model = str(tmp_path / "lo.segmenter")
    assert (Segmenter().segment(TEXT), Segmenter(engine="learned").segment(TEXT)) == (WORDS, gold)

    options = {"scripts": ["Lao"], "engine": "toy", "package": "lao_words", "model": LANGUAGES["lo"].model}
    LANGUAGES["lo"] = Language("lo", "Lao", make=lambda row, *_: row.default_folder(), **options)
    segmenter = Segmenter()
    with pytest.warns(UserWarning, match=r"Lao text is cut by the bundled model.*leantok\[lo\]") as caught:
        assert segmenter.segment(TEXT) == segmenter.segment(TEXT) == gold
    assert len(caught) == 1
    assert Segmenter(engine="learned").segment(TEXT) == gold
