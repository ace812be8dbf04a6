from collections import Counter

import pytest
import regex
import sentencepiece
import tokenizers

from leantok import Tokenizer, count_chunks, train_bpe, train_unigram
from leantok.cli import main
from leantok.subword.training.budget import Budget
from leantok.subword.training.scope import Scope
from leantok.subword.training.unigram.options import UnigramOptions
from tests import sentencepiece_models, vocabularies
from tests.subword.training.oracle import learn

ENGLISH = "“It’s 5 €” — she said… © 2020 – naturally → fine"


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

    scope = Scope(None)

    def accept(left, right):
        return scope.covers(tokens[left] + tokens[right])

    def record(left, right):
        tokens.append(tokens[left] + tokens[right])

    learn([(base.encode(chunk), count) for chunk, count in chunks.items()], 40, 400, accept, record)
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


def is_thai(text):
    return regex.search(r"\p{Thai}", text)


@pytest.fixture(scope="module")
def thai(sample_lines):
    return list(filter(is_thai, sample_lines))


@pytest.fixture(scope="module")
def others(sample_lines):
    marked = ["नमस्ते दुनिया", "cafe\u0301 naïve", "ສະບາຍດີ", "  two  spaces\n\n🙂 1234"]
    return [ENGLISH, *marked, *(line for line in sample_lines[::3] if not is_thai(line))]


def count_tokens(tok, lines):
    return sum(map(len, map(tok.encode, lines)))


def check_json(grown, lines, folder):
    grown.save(folder / "tokenizer.json")
    peer = tokenizers.Tokenizer.from_file(str(folder / "tokenizer.json"))
    assert [peer.encode(line, add_special_tokens=False).ids for line in lines] == grown.encode_batch(lines)


def check_model(grown, lines, folder):
    grown.save(folder / "tokenizer.model")
    peer = sentencepiece.SentencePieceProcessor(model_file=str(folder / "tokenizer.model"))
    assert peer.encode(lines) == grown.encode_batch(lines)
    return peer


def check_extension(base, grown, others):
    """What holds for every kind of base, extended for Thai."""
    assert grown.encode_batch(others) == base.encode_batch(others)
    assert grown.get_vocab().items() > base.get_vocab().items()
    assert list(grown.recipe) == list(range(base.first_free_id, grown.vocab_size - 1))
    assert grown.special_tokens == base.special_tokens | {"<|new|>": grown.vocab_size - 1}
    assert max(map(max, grown.recipe.values())) < base.vocab_size
    tokens = {id: grown.model.vocabulary.token(id) for id in grown.recipe}
    assert all(base.encode_chunk(token) == grown.recipe[id] for id, token in tokens.items() if base.alphabet != "bytes")
    assert base.model_type == "unigram" or all(grown.encode_chunk(token) == [id] for id, token in tokens.items())


def extend(train, base, lines, count=300, **options):
    return train(lines, base.first_free_id + count, base=base, scripts=["thai"], special_tokens=["<|new|>"], **options)


@pytest.mark.parametrize("name", ["smollm2", "qwen"])
def test_a_real_byte_level_vocabulary_grows_and_exports(name, sample_lines, thai, others, tmp_path):
    base = vocabularies.load(name)
    grown = extend(train_bpe, base, sample_lines, pattern="marks")
    check_extension(base, grown, others)
    check_json(grown, thai + others, tmp_path)
    assert count_tokens(grown, thai) < 0.9 * count_tokens(base, thai)
    assert all(grown.decode_bytes([id]) == base.decode_bytes(parts) for id, parts in grown.recipe.items())


def test_marks_save_tokens_and_english_never_changes(sample_lines, thai):
    base = train_bpe([line for line in sample_lines if line.isascii()], 400, pattern="gpt2")
    cut, whole = (train_bpe(thai + [ENGLISH] * 99, 900, base=base, **more) for more in ({}, {"pattern": "marks"}))
    assert count_tokens(whole, thai) < 0.9 * count_tokens(cut, thai)
    assert cut.encode(ENGLISH) == whole.encode(ENGLISH) == base.encode(ENGLISH)


def test_new_ids_follow_those_that_llama_3_reserves(thai):
    base = Tokenizer.load(vocabularies.path("llama3"))
    assert list(train_bpe(thai, 128_260, base=base).recipe) == [128_256, 128_257, 128_258, 128_259]


@pytest.mark.parametrize("source", [vocabularies.path, vocabularies.json_path], ids=["model", "json"])
def test_mistrals_vocabulary_gets_characters_and_merges(source, sample_lines, thai, others, tmp_path):
    base = Tokenizer.load(source("mistral"))
    grown = extend(train_bpe, base, sample_lines)
    check_extension(base, grown, others)
    check_json(grown, thai + others, tmp_path)
    check_model(grown, thai + others[:2], tmp_path)
    bytes_left = [
        sum("<0x" in tok.id_to_token(id) for id in tok.encode("".join(thai).replace("\n", ""))) for tok in (base, grown)
    ]
    assert bytes_left[0] > bytes_left[1] == 0
    assert count_tokens(grown, thai) < 0.65 * count_tokens(base, thai)
    assert [grown.decode(grown.encode(line)) for line in thai] == thai


@pytest.mark.parametrize("file", ["spiece.model", "tokenizer.json"])
def test_t5s_vocabulary_gets_thai_where_it_had_only_unk(file, sample_lines, thai, others, tmp_path):
    base = Tokenizer.load(vocabularies.hub_file("google-t5/t5-small", file))
    with pytest.warns(UserWarning, match="of the text stays unknown"):
        grown = extend(train_unigram, base, sample_lines)
    check_extension(base, grown, others)
    (check_json if file.endswith("json") else check_model)(grown, thai + others, tmp_path)
    assert [tok.decode(tok.encode("แม่ไปตลาด")) == "แม่ไปตลาด" for tok in (base, grown)] == [False, True]


@pytest.mark.parametrize("kind", ["unigram-bytes", "bpe", "bpe-symbols"])
def test_pieces_keep_their_scores_through_two_extensions(kind, thai, others, tmp_path):
    (tmp_path / "base.model").write_bytes(sentencepiece_models.contents(kind))
    base, old = Tokenizer.load(tmp_path / "base.model"), sentencepiece_models.peer(kind)
    base.add_special_tokens(["<|after the model|>"])
    train = train_unigram if base.model_type == "unigram" else train_bpe
    train(thai, base.vocab_size + 60, base=base).save(tmp_path / "once.leantok")
    once = Tokenizer.load(tmp_path / "once.leantok")
    twice = extend(train, once, thai, 60)
    check_extension(once, twice, others)
    assert len(once.recipe) == 60 and count_tokens(twice, thai) < count_tokens(once, thai)
    ids = list(range(len(old)))
    assert check_model(twice, thai + others, tmp_path).get_score(ids) == old.get_score(ids)


def test_a_base_of_another_kind_is_refused_by_name(base, thai):
    unigram = train_unigram(thai, 400)
    with pytest.raises(ValueError, match="extend it with train_unigram"):
        train_bpe(thai, 500, base=unigram)
    with pytest.raises(ValueError, match="extend it with train_bpe"):
        train_unigram(thai, 500, base=base)
    with pytest.raises(ValueError, match="its own pad_id"):
        train_unigram(thai, 500, base=unigram, options=UnigramOptions(pad_id=3))
    with pytest.raises(ValueError, match="unknown script 'siamese'"):
        train_bpe(thai, 500, base=base, scripts=["siamese"])


def test_the_command_reports_the_gain(base, sample_path, sample_lines, tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    base.save("base.json")
    assert main(["train-bpe", str(sample_path), "--base", "base.json", "--vocab-size", "900", "-o", "a.leantok"]) == 0
    grown, size, printed = Tokenizer.load("a.leantok"), sample_path.stat().st_size, capsys.readouterr().err
    before, after = (size / count_tokens(tok, sample_lines) for tok in (base, grown))
    unused = set(range(400, 900)).difference(*map(grown.encode, sample_lines))
    assert f"{before:.2f} before, {after:.2f} after" in printed and unused and f"({len(unused)} of 500)" in printed
