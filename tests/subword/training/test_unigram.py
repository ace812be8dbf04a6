import math
import random
import signal
import threading
from array import array
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest
import sentencepiece
import tokenizers
from hypothesis import given, settings
from hypothesis import strategies as st

import leantok
from leantok import Tokenizer, UnigramOptions, count_chunks, train_unigram
from leantok.subword.models.pieces import NORMAL
from leantok.subword.training.counting import counter
from leantok.subword.training.counting.characters import Alphabet
from leantok.subword.training.counting.chunk_table import ChunkTable
from leantok.subword.training.unigram import learning
from leantok.subword.training.unigram.lattices import SuffixTrie
from leantok.subword.training.unigram.model import Model, Tally

pytestmark = pytest.mark.filterwarnings("ignore:the text ran out of pieces")
SIZE = 2000


def pieces(tokenizer):
    return {piece.spelling: piece.score for piece in tokenizer.model.pieces() if piece.role == NORMAL}


def saved(tokenizer, path):
    tokenizer.save(path)
    return path.read_bytes()


@pytest.fixture(scope="module")
def trained(sample_lines):
    return train_unigram(sample_lines, SIZE, special_tokens=["<|end|>"], threads=1)


# EM, against every segmentation spelt out


def segmentations(text, known):
    if not text:
        yield ()
    for end in range(1, len(text) + 1):
        if text[:end] in known:
            yield from ((text[:end], *rest) for rest in segmentations(text[end:], known))


def em_step(chunks, probabilities):
    expected = dict.fromkeys(probabilities, 0.0)
    for chunk, count in chunks.items():
        paths = {path: math.prod(map(probabilities.get, path)) for path in segmentations(chunk, probabilities)}
        total = sum(paths.values())
        for path, probability in paths.items():
            for piece in path:
                expected[piece] += count * probability / total
    counts = {piece: max(count - 0.5, count / 100, 0.001) for piece, count in expected.items()}
    return {piece: count / sum(counts.values()) for piece, count in counts.items()}


class Fit:
    """The kernels, on chunks and seeds of the letters a, b and c."""

    def __init__(self, chunks, seeds):
        self.seeds, alphabet, table = [*"abc", *seeds], Alphabet("abc"), ChunkTable()
        for chunk, count in chunks.items():
            table.add(chunk.encode(), count)
        block = alphabet.spell(self.seeds)
        trie = SuffixTrie(block)
        self.lattices = [trie.lattices(alphabet.encode(block)) for block in table.blocks()]
        self.model = Model(trie.lattices(block), trie.tails(block), array("d", [math.nan] * 3), 2.0**40)

    def step(self):
        tally = Tally(self.model.size)
        for block in self.lattices:
            self.model.expect(block, tally)
        self.model.maximize([tally])
        return self.probabilities()

    def probabilities(self):
        scores = self.model.scores()
        return {self.seeds[seed]: math.exp(scores[seed]) for seed in self.model.ranking()}


@settings(max_examples=40)
@given(
    st.dictionaries(st.text("abc", min_size=1, max_size=8), st.integers(1, 50), min_size=1, max_size=6),
    st.lists(st.text("abc", min_size=2, max_size=4), max_size=14),
)
def test_em_is_the_sum_over_all_segmentations_also_after_pruning(chunks, seeds):
    fit = Fit(chunks, seeds)
    for keep in (len({*seeds}) + 3, len({*seeds}) // 2 + 3):
        fit.model.prune(keep)
        expected = fit.probabilities()
        assert len(expected) == keep
        assert expected.keys() >= {*"abc"}
        for _ in range(2):
            expected = em_step(chunks, expected)
            assert fit.step() == pytest.approx(expected, rel=1e-3)


def test_a_long_chunk_does_not_underflow():
    text = "".join(random.Random(0).choices("abc", weights=(6, 3, 1), k=4000))
    expected = {letter: (count - 0.5) / (len(text) - 1.5) for letter, count in Counter(text).items()}
    assert Fit({text: 1}, []).step() == pytest.approx(expected, rel=1e-4)


def test_pruning_keeps_the_pieces_that_the_text_needs():
    fit = Fit({"abab": 100, "cc": 30, "ba": 1}, ["ba", "bc", "abab", "cc", "aba"])
    fit.step()
    fit.step()
    fit.model.prune(5)
    assert fit.probabilities().keys() == {*"abc", "abab", "cc"}


def test_the_words_of_a_known_model_are_found_with_their_probabilities():
    rng = random.Random(0)
    words = sorted({"".join(rng.choices("กขคงจฉชซญดตถทนบปผพฟม", k=rng.randint(3, 5))) for _ in range(40)})
    weights = [1 / (rank + 5) for rank in range(len(words))]
    texts = ["".join(rng.choices(words, weights, k=50)) for _ in range(400)]
    found = pieces(train_unigram(texts, 3 + 21 + 120, byte_fallback=False, max_token_length=5))
    for word, weight in zip(words, weights, strict=True):
        assert math.exp(found[word]) == pytest.approx(weight / sum(weights), rel=0.3)


# The result


def test_the_vocabulary_is_laid_out_as_sentencepieces(trained):
    assert (trained.model_type, trained.vocab_size) == ("unigram", SIZE)
    assert [*map(trained.id_to_token, range(5))] == ["<unk>", "<s>", "</s>", "<|end|>", "<0x00>"]
    scores = list(pieces(trained).values())
    assert scores == sorted(scores, reverse=True)
    assert sum(map(math.exp, scores)) == pytest.approx(1, abs=1e-4)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"byte_fallback": False, "character_coverage": 0.98},
        {"normalization": "identity"},
        {"normalization": "nfkc_cf", "options": UnigramOptions(add_dummy_prefix=False, user_defined_symbols=["<x>"])},
    ],
)
def test_the_peers_give_our_ids_from_every_format(sample_lines, tmp_path, options):
    ours = train_unigram(sample_lines[::2], 1500, **options)
    texts = [*sample_lines[1::4], "", "  two  spaces\t🙂 ｆｕｌｌ a<x>b "]
    expected = ours.encode_batch(texts)
    for name in ("t.model", "t.json", "t.leantok"):
        ours.save(tmp_path / name)
        assert Tokenizer.load(tmp_path / name).encode_batch(texts) == expected
    assert sentencepiece.SentencePieceProcessor(str(tmp_path / "t.model")).encode(texts) == expected
    peer = tokenizers.Tokenizer.from_file(str(tmp_path / "t.json"))
    assert [encoding.ids for encoding in peer.encode_batch(texts)] == expected


def test_identity_gives_the_text_back(sample_lines):
    tokenizer, text = train_unigram(sample_lines, 1500, normalization="identity"), "  ｆｕｌｌ\tน้ำ  🙂\n"
    assert tokenizer.decode(tokenizer.encode(text)) == text


@pytest.mark.parametrize(("lang", "gold"), [("th", "th-tud-dev.txt"), ("zh", "zh-gsd-dev.txt")])
def test_other_text_takes_no_more_tokens_than_with_sentencepiece(corpus_lines, shared, tmp_path, lang, gold):
    lines, size = corpus_lines(lang, 60_000), {"th": 1500, "zh": 4000}[lang]
    settings = {"byte_fallback": True, "num_threads": 1, "max_sentence_length": 1 << 20, "minloglevel": 2}
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(lines), model_prefix=str(tmp_path / "t"), vocab_size=size, **settings
    )
    unseen = (shared / "data" / "gold" / gold).read_text(encoding="utf-8").replace("|", "").splitlines()
    theirs = sentencepiece.SentencePieceProcessor(str(tmp_path / "t.model")).encode(unseen)
    assert sum(map(len, train_unigram(lines, size).encode_batch(unseen))) <= 1.01 * sum(map(len, theirs))


def test_threads_order_batches_and_executors_change_no_byte(sample_lines, tmp_path, monkeypatch, dask_client):
    lines = sample_lines * 3
    expected = saved(train_unigram(lines, SIZE, threads=1), tmp_path / "t.model")
    monkeypatch.setattr(counter, "BATCH_SIZE", 5000)
    monkeypatch.setattr(learning, "BLOCKS_PER_THREAD", 0.1)
    (tmp_path / "a.txt").write_text("".join(lines), encoding="utf-8", newline="")
    with ThreadPoolExecutor(2) as pool:
        for texts, options in [
            (reversed(lines), {"threads": 5}),
            (lines, {"executor": pool}),
            (leantok.read_texts(tmp_path / "a.txt"), {"executor": dask_client}),
        ]:
            assert saved(train_unigram(texts, SIZE, **options), tmp_path / "t.model") == expected


def test_a_line_of_any_length_is_learned_from_to_its_end(sample_lines, tmp_path, monkeypatch):
    text = "".join(sample_lines).replace("\n", "") * 3 + " ພາສາລາວ" * 500
    monkeypatch.setattr(counter, "BATCH_SIZE", 1 << 30)
    whole = pieces(train_unigram([text], SIZE))
    assert "▁ພາສາລາວ" in whole
    monkeypatch.setattr(counter, "BATCH_SIZE", 3000)
    assert pieces(train_unigram([text], SIZE)) == whole


def test_no_piece_is_too_long_or_crosses_a_space_or_a_script(sample_lines):
    learned = pieces(train_unigram([*sample_lines, *["abcกขค12"] * 99], SIZE, max_token_length=4))
    assert max(map(len, learned)) == 4
    assert not any("▁" in piece[1:] or "cก" in piece or "ค1" in piece for piece in learned)


def test_words_keep_pieces_inside_words():
    segmenter = leantok.Segmenter("th", dictionary=["ตาก", "ลม"])
    assert "▁ตากลม" in pieces(train_unigram(["ตากลม"] * 9, 300))
    tokenizer = train_unigram(["ตากลม"] * 9, 300, words=segmenter)
    assert [*map(tokenizer.id_to_token, tokenizer.encode("ตากลม"))] == ["▁ตาก", "ลม"]


def test_coverage_leaves_the_rarest_characters_to_their_bytes():
    texts = ["a" * 97 + "bb" + "ค"]
    assert "ค" in pieces(train_unigram(texts, 300, character_coverage=1))
    tokenizer = train_unigram(texts, 300, character_coverage=0.98)
    assert [*map(tokenizer.id_to_token, tokenizer.encode("bค"))] == ["▁", "b", "<0xE0>", "<0xB8>", "<0x84>"]


def test_counts_are_normalised_and_cut_as_text_is():
    counts = count_chunks([" ｆｕｌｌ full"] * 9)
    counts.add(b"\xff", 1)
    tokenizer = train_unigram(counts, 300)
    assert [*map(tokenizer.id_to_token, tokenizer.encode("full"))] == ["▁full"]


def test_reserved_pieces_take_the_ids_that_are_asked_for(sample_lines):
    options = UnigramOptions(pad_id=0, eos_id=1, unk_id=700, bos_id=-1, user_defined_symbols=["the"], split_digits=True)
    tokenizer = train_unigram([*sample_lines, *["2024"] * 99], SIZE, options=options, byte_fallback=False)
    assert [*map(tokenizer.token_to_id, ["<pad>", "</s>", "the", "<unk>", "<s>"])] == [0, 1, 2, 700, None]
    assert not any("the" in piece or sum(map(str.isdigit, piece)) > 1 for piece in pieces(tokenizer))


def test_running_out_of_pieces_warns():
    with pytest.warns(UserWarning, match="enough for a vocab_size of 26., not 1000"):
        assert train_unigram(["abab abab"], 1000).vocab_size < 270


@pytest.mark.parametrize(
    ("texts", "options", "error", "message"),
    [
        ([], {}, ValueError, "has no text"),
        ([" \n"], {}, ValueError, "has no text"),
        ("one text", {}, TypeError, "single text in a list"),
        (["abc"], {"vocab_size": 100}, ValueError, "at least 259"),
        (["abc"], {"vocab_size": 260}, ValueError, "at least 263.*character_coverage"),
        (["abc"], {"vocab_size": 10**7}, ValueError, "1,000,000"),
        (["abc"], {"character_coverage": 99.95}, ValueError, "at most 1"),
        (["abc"], {"max_token_length": 0}, ValueError, "max_token_length"),
        (["abc"], {"normalization": "nfc"}, ValueError, "choose from identity"),
        (["abc"], {"special_tokens": ["<0x00>"]}, ValueError, "given twice"),
        (["abc"], {"scripts": ["thai"]}, ValueError, "give a base"),
        (["abc"], {"options": {"pad_id": 3}}, TypeError, "UnigramOptions"),
        (["abc"], {"options": UnigramOptions(pad_id=1)}, ValueError, "that of '<s>'"),
        (["abc"], {"options": UnigramOptions(pad_id=299)}, ValueError, "cannot have the ID 299"),
        (["abc"], {"options": UnigramOptions(hard_vocab_limit=True)}, ValueError, "hard_vocab_limit"),
    ],
)
def test_mistakes_are_named(texts, options, error, message):
    with pytest.raises(error, match=message):
        train_unigram(texts, **{"vocab_size": 300, **options})


@pytest.mark.parametrize("stage", ["counting", "seeding", "fitting"])
def test_each_stage_shows_progress_and_stops_at_ctrl_c(sample_lines, monkeypatch, stage):
    @contextmanager
    def bar(title, total, unit):
        yield lambda _: title == stage and signal.raise_signal(signal.SIGINT)

    monkeypatch.setattr(counter, "progress_bar", bar)
    monkeypatch.setattr(learning, "progress_bar", bar)
    before = threading.enumerate()
    with pytest.raises(KeyboardInterrupt):
        train_unigram(sample_lines, SIZE, threads=2)
    assert threading.enumerate() == before
