import pickle
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from leantok import Trie

WORDS = st.text(st.sampled_from("ab กข\0\ud800\U0010ffff"), max_size=4)


@given(st.lists(st.tuples(st.booleans(), WORDS), max_size=80), WORDS)
def test_it_behaves_as_a_set(changes, text):
    trie, words = Trie(), set()
    for adding, word in changes + [(False, word) for _, word in changes[::2]]:
        (trie.add if adding else trie.remove)(word)
        (words.add if adding else words.discard)(word)
        assert (list(trie), len(trie), word in trie) == (sorted(words), len(words), adding)
    for start in range(len(text) + 2):
        candidates = [text[start:end] for end in range(start + 1, len(text) + 1)]
        assert trie.prefixes(text, start) == [word for word in candidates if word in words]


def test_remove_prunes_unused_nodes():
    trie, sizes = Trie(["kept", "0"]), []
    for turn in range(20):
        words = [f"{turn:02}-{number}" for number in range(1000)]
        for word in words:
            trie.add(word)
        for word in words:
            trie.remove(word)
        sizes.append(sys.getsizeof(trie))
    assert sizes[-1] == sizes[1]
    assert list(trie) == ["0", "kept"]


def test_a_very_long_word_overflows_no_stack():
    word = "ก" * 300_000
    trie = pickle.loads(pickle.dumps(Trie([word])))
    assert list(trie) == trie.prefixes(word + "ข") == [word]
    trie.remove(word)
    assert not trie


def test_a_change_during_iteration_raises():
    trie = Trie(["a", "b"])
    words = iter(trie)
    assert next(words) == "a"
    trie.add("a")
    assert next(words) == "b"
    trie.add("c")
    with pytest.raises(RuntimeError, match="changed"):
        next(words)


def test_wrong_arguments_are_refused():
    for call in Trie().add, Trie().remove, Trie().prefixes, lambda word: Trie([word]):
        with pytest.raises(TypeError, match="bytes"):
            call(b"word")
    with pytest.raises(TypeError, match="one str"):
        Trie("word")
    with pytest.raises(ValueError, match="-1"):
        Trie().prefixes("word", -1)
    assert 5 not in Trie(["5"])
