from collections import Counter

import pytest
import regex
import tokenizers

from leantok import Tokenizer, count_chunks, train_bpe
from leantok.bpe.training.budget import Budget
from tests import vocabularies
from tests.bpe.training.oracle import learn


@pytest.fixture(scope="module")
def base(sample_lines):
    return train_bpe(
        [line for line in sample_lines if line.isascii()], 400, pattern="marks", special_tokens=["<|end|>"]
    )


def new_tokens(grown, base):
    return [grown.token_bytes(id) for id in range(base.vocab_size, grown.vocab_size)]


def test_merging_goes_on_from_the_bases_tokens(base, sample_lines):
    lines = sample_lines[::4]
    chunks = Counter(chunk for line in lines for chunk in regex.findall(base.pattern, line))
    tokens = [base.token_bytes(id) for id in range(400)]

    def accept(*pair):
        return not all(id < 400 and tokens[id].isascii() for id in pair)

    for left, right in learn([(base.encode(chunk), count) for chunk, count in chunks.items()], 40, 400, accept):
        tokens.append(tokens[left] + tokens[right])
    assert new_tokens(train_bpe(lines, 440, base=base), base) == tokens[400:]


def test_counts_and_the_disk_give_the_same_extension(base, sample_lines, monkeypatch):
    expected = new_tokens(train_bpe(sample_lines, 700, base=base), base)
    assert new_tokens(train_bpe(count_chunks(sample_lines, pattern="marks"), 700, base=base), base) == expected
    monkeypatch.setattr(Budget, "room", lambda self, held=0: 70_000)
    assert new_tokens(train_bpe(sample_lines, 700, base=base, memory_limit="1GB"), base) == expected


def test_old_special_tokens_stay_and_new_ones_come_last(base, sample_lines):
    grown = train_bpe(sample_lines, 450, base=base, special_tokens=["<|end|>", "<|new|>"], words="th")
    assert (grown.vocab_size, grown.special_tokens) == (450, {"<|end|>": 399, "<|new|>": 449})


def test_a_token_that_no_merge_reaches_is_not_made_again():
    ranks = {bytes([byte]): byte for byte in range(256)} | {"ก".encode(): 256}
    base = Tokenizer.from_ranks(ranks, pattern="gpt4")
    assert "ก".encode() not in new_tokens(train_bpe(["กก", "กกก"], 260, base=base), base)


def test_what_conflicts_with_the_base_is_refused(base):
    with pytest.raises(ValueError, match="the base's 400 tokens"):
        train_bpe(["น้ำ"], 300, base=base)
    with pytest.raises(ValueError, match="not the base's own"):
        train_bpe(["น้ำ"], 500, base=base, pattern="gpt4")


@pytest.mark.parametrize("name", ["smollm2", "qwen"])
def test_a_real_vocabulary_grows_and_exports(name, sample_lines, tmp_path):
    base = vocabularies.load(name)
    grown = train_bpe(sample_lines, base.vocab_size + 500, base=base)
    grown.save(tmp_path / "tokenizer.json")
    peer = tokenizers.Tokenizer.from_file(str(tmp_path / "tokenizer.json"))
    for line in sample_lines:
        assert peer.encode(line, add_special_tokens=False).ids == grown.encode(line)
        assert grown.encode(line) == base.encode(line) or not line.isascii()
    assert len(grown.recipe) == 500
    for id, parts in grown.recipe.items():
        assert grown._encode_chunk(base.decode_bytes(parts)) == [id]
        assert not grown.token_bytes(id).isascii()
