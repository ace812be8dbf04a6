import pytest
import rustbpe

from leantok.compat import rustbpe as compat


@pytest.mark.parametrize("pattern", [None, r"\S+|\s"])
def test_every_method_agrees_with_rustbpe(sample_lines, pattern):
    ours, theirs = compat.Tokenizer(), rustbpe.Tokenizer()
    for tokenizer in (ours, theirs):
        tokenizer.train_from_iterator(iter(["replaced by the next training"]), 260)
        tokenizer.train_from_iterator(iter(sample_lines[::2]), 800, buffer_size=7, pattern=pattern)
    assert (ours.vocab_size, ours.get_pattern()) == (theirs.vocab_size, theirs.get_pattern())
    assert ours.get_mergeable_ranks() == theirs.get_mergeable_ranks()
    assert ours.batch_encode(sample_lines) == theirs.batch_encode(sample_lines)
    assert [ours.decode(ours.encode(line)) for line in sample_lines] == sample_lines


def test_an_untrained_tokenizer_agrees_with_rustbpe():
    ours, theirs = (
        (
            tok.vocab_size,
            tok.get_pattern(),
            tok.get_mergeable_ranks(),
            tok.encode("a"),
            tok.batch_encode(["a"]),
            tok.decode([97]),
        )
        for tok in (compat.Tokenizer(), rustbpe.Tokenizer())
    )
    assert ours == theirs


@pytest.mark.parametrize(("texts", "min_freq"), [([], 1), (["ab"], 2)])
def test_nothing_to_train_on_warns_and_leaves_the_bytes(texts, min_freq):
    tokenizer = compat.Tokenizer()
    with pytest.warns(UserWarning, match="empty|drops every chunk"):
        tokenizer.train_from_iterator(iter(texts), 300, min_freq=min_freq)
    assert (tokenizer.vocab_size, tokenizer.encode("ab")) == (256, [97, 98])


@pytest.mark.parametrize("ids", [[256], [0xE0]])
def test_decode_refuses_unknown_ids_and_broken_characters(ids):
    with pytest.raises(ValueError):
        compat.Tokenizer().decode(ids)
