"""A kept `.leantok` file of format 2 for each kind of model. The IDs and the text are those of its peer."""

import gzip
import pickle
import random
from contextlib import suppress
from pathlib import Path

import pytest

import leantok
from leantok import Tokenizer
from leantok._runtime.mapped import Tables
from leantok.subword.formats.hugging_face import dump

KEPT = Path(__file__).parents[2] / "formats"
TEXT = "The น้ำ 中文 ﬁe\u0301 <s>"
EXPECTED = {
    "bpe": ([273, 268, 269, 259, 283, 279, 276, 221, 0], "The น้\u0e4dา 中文 fié <s>"),
    "unigram": ([1, 2, 12, 17, 3, 4, 6, 2, 14, 15, 16, 2, 1], "<s> The น้\u0e4dา 中文 fié <s>"),
    "wordpiece": ([45, 46, 23, 26, 0, 1], "the นำ 中 文 [UNK] <s>"),
    "sentencepiece": ([4, 10, 8, 5, 4, 3, 4, 17, 18, 12, 1], "The น้ำ 中文 fié"),
    "scored-bpe": ([18, 7, 31, 3, 16, 43, 1], "The น้ำ 中文 fié"),
}
OPTIONS = {"allowed_special": "all", "add_special_tokens": True}


@pytest.fixture(params=EXPECTED)
def name(request):
    return request.param


@pytest.fixture
def path(name, tmp_path):
    path = tmp_path / "kept.leantok"
    path.write_bytes(gzip.decompress((KEPT / f"tokenizer-v2-{name}.leantok.gz").read_bytes()))
    return path


def test_it_opens_and_every_call_gives_its_ids(name, path):
    (ids, text), kept = EXPECTED[name], Tokenizer.load(path, verify=True)
    for tok in kept, pickle.loads(pickle.dumps(kept)):
        assert tok.encode(TEXT, **OPTIONS) == tok.encode_array(TEXT, **OPTIONS).tolist() == ids
        assert tok.encode_with_offsets(TEXT, **OPTIONS)[0] == tok.encode_batch([TEXT], **OPTIONS)[0] == ids
        stream = tok.decode_stream()
        assert tok.decode(ids) == "".join(map(stream.step, ids)) + stream.finish() == text
        assert tok.decode_bytes(ids) == text.encode()


def test_a_token_file_has_the_ids_of_each_line(path, sample_path, sample_lines, tmp_path):
    tok = Tokenizer.load(path)
    leantok.encode_files(tok, sample_path, tmp_path / "tokens.bin", documents="line", separator="<s>", threads=2)
    written = leantok.TokenFile.open(tmp_path / "tokens.bin", verify=True)
    written.check_tokenizer(tok)
    separator = tok.special_tokens["<s>"]
    assert written.ids.tolist() == [number for line in sample_lines for number in [*tok.encode(line), separator]]


def test_damage_never_crashes_and_verify_finds_it(path):
    clean, chance = path.read_bytes(), random.Random(0)
    text = TEXT * 40 + "น้ำตาล" * 300
    spans = [(clean.find(view), len(view)) for view in Tables.from_bytes(clean, "tokenizer", 2)._sections.values()]
    for attempt, (start, size) in enumerate([span for span in spans if span[1]] * 3):
        data = bytearray(clean)
        for offset in chance.sample(range(size), min(size, chance.choice([1, 9, 500]))):
            data[start + offset] ^= 1 << chance.randrange(8)
        damaged = path.with_stem(str(attempt))
        damaged.write_bytes(data)
        with pytest.raises(ValueError, match="leantok"):
            Tokenizer.load(damaged, verify=True)
        with suppress(ValueError):
            tok = Tokenizer.load(damaged)
            tok.decode(tok.encode(text) + tok.encode_with_offsets(text, **OPTIONS)[0])
            dump(tok.describe())


@pytest.mark.parametrize("name", ["sentencepiece"])
def test_damage_that_makes_offsets_and_ids_disagree_is_named(path):
    clean = path.read_bytes()
    arcs = Tables.from_bytes(clean, "tokenizer", 2)["arcs"]
    path.write_bytes(clean.replace(arcs, bytes(len(arcs))))
    with pytest.raises(ValueError, match="damaged: two searches"):
        Tokenizer.load(path).encode_with_offsets(TEXT)
