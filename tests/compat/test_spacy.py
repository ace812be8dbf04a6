import pickle

import pytest
import spacy

import leantok.compat.spacy  # noqa: F401 - an installed package registers the name by its entry point

TEXT = " แมวกินปลา  北京大学 ok\n"


def tokens(nlp):
    doc = nlp(TEXT)
    assert doc.text == TEXT
    return [token.text for token in doc]


@pytest.fixture
def nlp():
    tokenizer = {"@tokenizers": "leantok.Segmenter.v1", "words": ["แมวกิน"], "repair": True}
    return spacy.blank("xx", config={"nlp": {"tokenizer": tokenizer}})


def test_the_tokens_are_the_segmenters_with_one_space_as_a_flag(nlp):
    assert tokens(nlp) == [" ", "แมวกิน", "ปลา", "  ", "北京大学", "ok", "\n"]


def test_a_pipeline_keeps_it_on_disk_and_in_a_pickle(nlp, tmp_path):
    nlp.add_pipe("sentencizer")
    nlp.to_disk(tmp_path)
    assert tokens(spacy.load(tmp_path)) == tokens(pickle.loads(pickle.dumps(nlp))) == tokens(nlp)
