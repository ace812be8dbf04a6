import pytest
from hypothesis import given
from hypothesis import strategies as st

from leantok._runtime.batch import batches, to_utf8


def before_last_space(data):
    return max(data.rfind(b" "), 0)


@given(st.lists(st.lists(st.sampled_from([*"ab กข🙂", "\ud83d", "\ude42"])).map("".join)), st.integers(1, 20))
def test_batches_hold_every_document_and_cut_only_where_allowed(texts, size):
    documents, unfinished = [], False
    for batch in batches(texts, size, before_last_space):
        pieces = [batch.data[start:end] for start, end in zip([0, *batch.ends], batch.ends, strict=False)]
        assert batch.continued == unfinished
        if batch.continued:
            assert pieces[0].startswith(b" ")
            documents[-1] += pieces.pop(0)
        documents += pieces
        unfinished = batch.unfinished
    assert documents == [to_utf8(text) for text in texts] and not unfinished


def test_a_long_text_comes_in_small_batches():
    assert max(len(batch.data) for batch in batches(["กข " * 10_000], 300, before_last_space)) < 600


def test_surrogates_are_paired_or_replaced():
    assert to_utf8("\ud83d\ude42 \ud83d").decode() == "🙂 \ufffd"


@pytest.mark.parametrize(
    ("texts", "message"), [("one text", "not one str"), (["a", 5], "text 1 must be a str, not int")]
)
def test_what_is_no_iterable_of_texts_is_refused(texts, message):
    with pytest.raises(TypeError, match=message):
        list(batches(texts, 100, before_last_space))
