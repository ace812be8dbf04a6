import pickle
import random
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from leantok import Segmenter, segment, train_segmenter
from leantok.words.gold import parse_gold
from leantok.words.learned import THAI_MODEL, SegmenterModel
from leantok.words.score import score

KEPT_MODEL = Path(__file__).parent.parent / "formats" / "model-v2.segmenter"
LAO = ["ຂ້ອຍ", "ເຈົ້າ", "ກິນ", "ເຂົ້າ", "ໄປ", "ຕະຫຼາດ", "ມັກ", "ພາສາ", "ລາວ", "ໂຮງຮຽນ"]


def lao_gold(seed, count=60):
    rng = random.Random(seed)
    return [rng.choices(LAO, k=6) for _ in range(count)]


@pytest.fixture(scope="module")
def gold(shared):
    def read(name):
        return parse_gold((shared / "data" / "gold" / f"{name}.txt").read_text(encoding="utf-8").split("\n"), name)

    return read


@pytest.mark.parametrize(("name", "least"), [("th-tud-test", 0.905), ("th-wisesight-test", 0.895)])
def test_the_thai_model_keeps_its_accuracy(gold, name, least):
    assert score(Segmenter("th", engine="learned").segment, gold(name)).f1 >= least


def test_the_thai_model_is_what_training_gives(gold, tmp_path):
    train_segmenter(gold("th-tud-train") + gold("th-wisesight-train"), "th").save(tmp_path / "model")
    assert (tmp_path / "model").read_bytes() == Path(THAI_MODEL).read_bytes()
    assert Path(THAI_MODEL).stat().st_size < 2_000_000


@pytest.mark.parametrize(("lang", "least"), [("zh", 0.91), ("ja", 0.95)])
def test_five_hundred_sentences_teach_another_standard(gold, lang, least):
    model = train_segmenter(gold(f"{lang}-gsd-dev"), lang)
    assert score(Segmenter(lang, model=model).segment, gold(f"{lang}-gsd-test")).f1 >= least


def test_a_language_needs_only_data():
    model = train_segmenter(iter(lao_gold(0)), "lo")
    assert score(Segmenter("lo", model=model).segment, lao_gold(1)).f1 == 1


def test_a_model_keeps_its_dictionary_which_gives_it_unseen_words(tmp_path):
    train_segmenter(lao_gold(0), "lo", dictionary=[*LAO, "ວຽງຈັນ", "ມື້ນີ້"]).save(tmp_path / "model")
    segmenter = Segmenter("lo", model=tmp_path / "model")
    assert segmenter.segment("ມື້ນີ້ຂ້ອຍໄປວຽງຈັນ") == ["ມື້ນີ້", "ຂ້ອຍ", "ໄປ", "ວຽງຈັນ"]


def test_words_hold_spaces_where_the_gold_standard_says_so():
    rng, words = random.Random(0), ["học sinh", "tôi", "là", "đại học", "ở", "Hà Nội"]
    sentences = ["| |".join(rng.choices(words, k=5)).split("|") for _ in range(60)]
    segmenter = Segmenter("vi", model=train_segmenter(sentences, "vi"), keep_whitespace=False)
    assert segmenter.segment("tôi là học sinh ở Hà Nội") == ["tôi", "là", "học sinh", "ở", "Hà Nội"]


def test_training_gives_the_kept_file_which_still_opens(tmp_path):
    train_segmenter(lao_gold(0), "lo", dictionary=LAO).save(tmp_path / "model")
    assert (tmp_path / "model").read_bytes() == KEPT_MODEL.read_bytes()
    model = SegmenterModel.load(KEPT_MODEL)
    model.verify()
    assert Segmenter(model.lang, model=model).segment("".join(LAO)) == LAO


def test_a_model_of_format_1_cuts_as_it_did_when_it_was_written():
    segmenter, rng = Segmenter("lo", model=KEPT_MODEL.with_name("model-v1.segmenter")), random.Random(0)
    assert segmenter.segment("".join(LAO)) == LAO
    ends = segmenter.boundaries("".join(word[rng.randrange(3) :] for word in rng.choices(LAO, k=2000)))
    assert (len(ends), sum(ends)) == (1865, 5661792)


def test_a_segmenter_pickles_with_its_model():
    segmenter = Segmenter("lo", model=train_segmenter(lao_gold(0), "lo"), words=["ພາສາລາວ"])
    assert pickle.loads(pickle.dumps(segmenter)).segment("ຂ້ອຍມັກພາສາລາວ") == ["ຂ້ອຍ", "ມັກ", "ພາສາລາວ"]


@pytest.mark.parametrize("word", ["ไปโรงเรียน", "ฉันไปโรงเรียนทุกวัน", "ทุกวัน"])
def test_a_user_word_overrules_the_model(word):
    text = "วันนี้ฉันไปโรงเรียนทุกวันเลย"
    assert word not in segment(text, "th", engine="learned")
    assert word in Segmenter("th", engine="learned", words=[word]).segment(text)


def test_a_user_word_does_not_break_a_longer_word():
    assert Segmenter("th", engine="learned", words=["ตา"]).segment("ดูตาราง") == ["ดู", "ตาราง"]


def test_lines_are_cut_each_by_itself(sample_lines):
    cut = Segmenter("th", engine="learned").segment
    assert cut("".join(sample_lines)) == [token for line in sample_lines for token in cut(line)]


def test_a_long_line_is_cut_as_its_sentences_are():
    cut, sentence = Segmenter("th", engine="learned").segment, "เด็กนักเรียนอ่านหนังสือในห้องสมุด "
    assert cut(sentence * 2000) == cut(sentence) * 2000
    assert "".join(cut("ตากลม" * 200_000)) == "ตากลม" * 200_000


@given(st.text("กขเา่ั์ๆ中a1. \t\n\r\0\ud800\ufeff\u3000🙂", max_size=40))
def test_tokens_join_back_to_any_text(text):
    tokens = Segmenter("th", engine="learned", words=["กข", "า ก"]).segment(text)
    assert "".join(tokens) == text
    assert all(tokens)


def test_another_language_without_a_model_is_told_how_to_train_one():
    with pytest.raises(ValueError, match="leantok train-segmenter GOLD --lang zh"):
        Segmenter("zh", engine="learned")


def test_a_model_serves_its_own_language_only():
    with pytest.raises(ValueError, match="trained for 'lo', not for 'th'"):
        Segmenter("th", model=KEPT_MODEL)


@pytest.mark.parametrize(
    ("sentences", "lang", "message"), [([[], [""]], "lo", "no sentences"), ([["a"]], "auto", "lang")]
)
def test_training_refuses_what_it_cannot_learn_from(sentences, lang, message):
    with pytest.raises(ValueError, match=message):
        train_segmenter(sentences, lang)


def test_a_truncated_model_is_refused(tmp_path):
    (tmp_path / "model").write_bytes(KEPT_MODEL.read_bytes()[:-9])
    with pytest.raises(ValueError, match="truncated"):
        Segmenter("lo", model=tmp_path / "model")
