from itertools import accumulate, pairwise

from hypothesis import given
from hypothesis import strategies as st

from leantok.words.learned.score import Score, score


def cut(text, cuts):
    return [text[start:end] for start, end in pairwise([0, *sorted(i for i in cuts if i < len(text)), len(text)])]


def words(tokens):
    """Spans in the text without its spaces."""
    ends = accumulate(len(token.replace(" ", "")) for token in tokens)
    return {(start, end) for start, end in pairwise([0, *ends]) if start < end}


@given(st.text("ab ", min_size=1, max_size=12), st.sets(st.integers(1, 11)), st.sets(st.integers(1, 11)))
def test_counts_equal_those_of_span_sets(text, gold_cuts, found_cuts):
    gold, found, result = cut(text, gold_cuts), cut(text, found_cuts), Score()
    result.add(gold, found)
    assert (result.right, result.found, result.expected) == (
        len(words(gold) & words(found)),
        len(words(found)),
        len(words(gold)),
    )


def test_errors_are_the_stretches_between_shared_cuts():
    result = score(list, [["ab", " ", "c"], ["ab"]])
    assert result.errors == {(("ab",), ("a", "b")): 2}
    assert (result.precision, result.recall, result.f1) == (1 / 5, 1 / 3, 1 / 4)


def test_a_space_at_the_edge_of_a_gold_word_is_left_out():
    assert score(list, [["a ", "b"]]).f1 == 1
