import pickle
import random
from pathlib import Path

import pytest

from leantok import Dictionary, Segmenter, segment, train_segmenter
from leantok.words.learned.model import SegmenterModel, pack_model
from leantok.words.learned.ngrams.learning import learn_table
from leantok.words.learned.score import score

KEPT_MODEL = Path(__file__).parents[2] / "formats" / "model-v3.segmenter"
LAO = ["ຂ້ອຍ", "ເຈົ້າ", "ກິນ", "ເຂົ້າ", "ໄປ", "ຕະຫຼາດ", "ມັກ", "ພາສາ", "ລາວ", "ໂຮງຮຽນ"]


def lao_gold(seed, count=60):
    rng = random.Random(seed)
    return [rng.choices(LAO, k=6) for _ in range(count)]


@pytest.mark.parametrize(("lang", "least"), [("zh", 0.90), ("ja", 0.95)])
def test_five_hundred_sentences_teach_another_standard(gold, lang, least):
    model = train_segmenter(gold(f"{lang}-gsd-train")[:500], lang)
    assert score(Segmenter(lang, model=model).segment, gold(f"{lang}-gsd-dev")).f1 >= least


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


def test_a_model_of_format_2_has_the_weights_that_training_still_gives():
    old = SegmenterModel.load(KEPT_MODEL.with_name("model-v2.segmenter"))
    assert old.tables["weights"] == SegmenterModel.load(KEPT_MODEL).tables["weights"]
    assert Segmenter("lo", model=old).segment("".join(LAO)) == LAO


def test_a_table_of_rows_is_learned_as_the_kept_file_was(tmp_path):
    rows = learn_table(lao_gold(0), [2] * 60, None, 8192)
    pack_model("lo", (), {"rows": rows}, None).save(tmp_path / "model")
    kept = KEPT_MODEL.with_name("model-v3-rows.segmenter")
    assert (tmp_path / "model").read_bytes() == kept.read_bytes()
    assert score(Segmenter("lo", model=kept).segment, lao_gold(1)).f1 == 1


def test_adapting_needs_a_model_of_the_same_language_and_a_later_format():
    with pytest.raises(ValueError, match="trained for 'lo', not for 'km'"):
        train_segmenter(lao_gold(0), "km", base=KEPT_MODEL)
    with pytest.raises(ValueError, match="format 1 can't be adapted"):
        train_segmenter(lao_gold(0), "lo", base=KEPT_MODEL.with_name("model-v1.segmenter"))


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


def test_another_language_without_a_model_is_told_how_to_train_one():
    with pytest.raises(ValueError, match="leantok train-segmenter GOLD --lang ko"):
        Segmenter("ko", engine="learned")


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


def test_a_flipped_bit_is_never_saved_under_a_fresh_checksum(tmp_path):
    Dictionary.build(LAO).save(tmp_path / "words")
    for name, source in ("model", KEPT_MODEL), ("words", tmp_path / "words"):
        data = bytearray(source.read_bytes())
        data[-1] ^= 1
        (tmp_path / name).write_bytes(data)
    with pytest.raises(ValueError, match=r"model: .*checksum"):
        SegmenterModel.load(tmp_path / "model").save(tmp_path / "copy")
    with pytest.raises(ValueError, match=r"words: .*checksum"):
        train_segmenter(lao_gold(0), "lo", dictionary=tmp_path / "words")
    assert not (tmp_path / "copy").exists()
