"""The files that hold a vocabulary and little else: vocab.txt, vocab.json with merges.txt, tekken.json and ranks."""

import base64
import json
import shutil

import pytest
import tiktoken
import tokenizers

import leantok
from leantok import Tokenizer
from leantok.subword.steps.splitters.patterns import PATTERNS
from tests import vocabularies
from tests.subword.oracles import BYTES, spelt

TEXT = "It's  1234 Ünaffable น้ำท่วม 中文， e\u0301 [MASK] <mask><s>[INST]<|endoftext|>.\n\n the END \n "
WORDS = "[PAD]\n[UNK]\n[CLS]\n[SEP]\n[MASK]\na\n##b\nก\n"
PAIR = {
    "vocab.json": json.dumps({token: number for number, token in enumerate([*map(spelt, BYTES), "ab", "abc", "12"])}),
    "merges.txt": "#version: 0.2\na b\nab c\n1 2\n",
}


def tekken(count=3, **entries):
    tokens = [*BYTES, b"ab", b"abc"]
    config = {"pattern": PATTERNS["tekken"], "version": "v13"}
    config |= {"default_vocab_size": count + 257, "default_num_special_tokens": count} | entries.pop("config", {})
    vocab = [{"rank": rank, "token_bytes": base64.b64encode(token).decode()} for rank, token in enumerate(tokens)]
    special = [{"rank": 0, "token_str": "<unk>"}, {"rank": 1, "token_str": "<s>"}]
    return {"tekken.json": json.dumps({"config": config, "vocab": vocab, "special_tokens": special} | entries)}


def settings(**entries):
    return {"tokenizer_config.json": json.dumps(entries)}


@pytest.fixture
def load(tmp_path):
    def load(files, **options):
        for name, content in files.items():
            (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return Tokenizer.load(tmp_path / next(iter(files)), **options)

    return load


@pytest.mark.parametrize("with_settings", [False, True])
@pytest.mark.parametrize(
    ("repository", "names"),
    [
        ("google-bert/bert-base-uncased", ["vocab.txt"]),
        ("google-bert/bert-base-multilingual-cased", ["vocab.txt"]),
        ("openai-community/gpt2", ["vocab.json", "merges.txt"]),
        ("FacebookAI/roberta-base", ["merges.txt", "vocab.json"]),
    ],
)
def test_published_files_give_what_their_tokenizer_json_gives(repository, names, with_settings, tmp_path):
    for name in [*names, *["tokenizer_config.json"] * with_settings]:
        shutil.copy(vocabularies.hub_file(repository, name), tmp_path / name)
    ours = Tokenizer.load(tmp_path if with_settings else tmp_path / names[0])
    theirs = tokenizers.Tokenizer.from_file(str(vocabularies.hub_file(repository, "tokenizer.json")))
    expected, pair = theirs.encode(TEXT), theirs.encode("one", "two")
    assert ours.vocab_size == theirs.get_vocab_size()
    assert ours.encode_with_offsets(TEXT, allowed_special="all", add_special_tokens=True) == (
        expected.ids,
        expected.offsets,
    )
    assert ours.encode_pair("one", "two", add_special_tokens=True) == (pair.ids, pair.type_ids)
    assert ours.decode(expected.ids, skip_special_tokens=True) == theirs.decode(expected.ids)


def test_tekken_gives_the_ids_of_tiktoken_past_its_special_tokens(sample_lines):
    source = json.loads(vocabularies.path("tekken").read_bytes())
    ranks = {base64.b64decode(entry["token_bytes"]): entry["rank"] for entry in source["vocab"][: 131_072 - 1000]}
    theirs = tiktoken.Encoding("tekken", pat_str=source["config"]["pattern"], mergeable_ranks=ranks, special_tokens={})
    ours = vocabularies.load("tekken")
    assert (ours.vocab_size, ours.pattern) == (131_072, PATTERNS["tekken"])
    for text in TEXT, *sample_lines:
        ids = [rank + 1000 for rank in theirs.encode(text)]
        assert ours.encode(text, add_special_tokens=True) == [1, *ids]
        assert ours.decode(ids) == text
    assert ours.encode("[INST][TOOL_CONTENT]<SPECIAL_20>", allowed_special="all") == [3, 19, 20]


def test_tekken_lists_its_special_tokens_and_is_saved_for_tokenizers(load):
    tok = load(tekken())
    assert tok.special_tokens == {"<unk>": 0, "<s>": 1, "<SPECIAL_2>": 2}
    ids = tok.encode("abc<SPECIAL_2>", allowed_special="all", add_special_tokens=True)
    assert ids == [1, 259, 3 + ord("c"), 2]  # "abc" is past the size
    assert tokenizers.Tokenizer.from_str(json.dumps(tok.to_json())).encode("abc<SPECIAL_2>").ids == ids


@pytest.mark.parametrize("files", [{"vocab.txt": WORDS}, PAIR, tekken()], ids=lambda files: next(iter(files)))
def test_files_saved_on_windows_read_the_same(files, load, tmp_path):
    clean = load(files).digest()
    for name in files:
        (tmp_path / name).unlink()
    saved = {name.upper(): "\ufeff" + text.replace("\n", " \r\n") + "\r\n" for name, text in files.items()}
    assert load(saved).digest() == clean


def test_each_line_of_a_vocab_txt_takes_an_id_and_the_last_of_equals_is_given(load):
    tok = load({"words": WORDS + "\n\u2028\na\nz"})
    assert (tok.encode("ab z"), tok.decode([5, 10]), tok.id_to_token(9)) == ([10, 6, 11], "a a", "\u2028")


def test_the_files_beside_a_vocab_txt_are_followed(load):
    files = {"vocab.txt": WORDS + "<unk>\nA\n", "added_tokens.json": '{"zz": 10}'}
    tok = load(files | settings(do_lower_case=True, unk_token="<unk>", additional_special_tokens=["[E]"]))
    assert tok.encode("AB q ZZ [E]", allowed_special="all") == [5, 6, 8, 10, 11]


def test_the_files_beside_a_vocab_json_are_followed(load):
    added = {"300": {"content": "<|im_end|>", "special": True}}
    tok = load(PAIR | settings(tokenizer_class="Qwen2TokenizerFast", added_tokens_decoder=added))
    assert tok.encode("abc12<|im_end|>", allowed_special="all") == [257, ord("1"), ord("2"), 300]
    tok = load(PAIR | settings(tokenizer_class="GPT2Tokenizer", add_prefix_space=True, add_bos_token=True))
    assert tok.encode("12", add_special_tokens=True) == [259, ord(" "), 258]


def test_a_vocab_json_of_another_pattern_needs_it_named(load):
    files = PAIR | {"vocab.json": PAIR["vocab.json"].replace("}", ', ".Ċ": 259}', 2).replace(', ".Ċ": 259}"', '}"')}
    with pytest.raises(ValueError, match="give a pattern"):
        load(files)
    assert load(files, pattern="qwen").encode("12") == [ord("1"), ord("2")]


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"vocab.txt": WORDS.replace("\n", "\t7\n")}, r"no line is the unknown token, \[UNK\]"),
        ({"vocab.txt": WORDS.encode("cp874")}, "line 8 of vocab.txt is not UTF-8"),
        ({"vocab.txt": WORDS + "a" * 70_000}, "line 9 of vocab.txt has more than"),
        ({"vocab.txt": WORDS} | settings(tokenizer_class="BertJapaneseTokenizer"), "BertJapaneseTokenizer"),
        ({"vocab.txt": WORDS} | settings(never_split=["a,"]), "never_split"),
        ({"vocab.txt": WORDS} | settings(do_lower_case="no"), "do_lower_case is 'no'"),
        ({"vocab.txt": WORDS, "added_tokens.json": '{"zz": 5}'}, "'zz' cannot have the ID 5"),
        ({"vocab.json": PAIR["vocab.json"]}, "no merges.txt beside it"),
        ({"merges.txt": PAIR["merges.txt"]}, "no vocab.json beside it"),
        (PAIR | {"merges.txt": "a b\na b c\n"}, "line 2 of merges.txt is not two tokens"),
        (PAIR | {"merges.txt": "a b\nb c\n"}, "line 2 of merges.txt: 'bc' is not in"),
        (PAIR | {"merges.txt": PAIR["merges.txt"].replace("\n", "\r")}, "merges.txt lists no merge"),
        (PAIR | {"merges.txt": ""}, "merges.txt lists no merge"),
        (PAIR | {"vocab.json": '{"Ġ": 0, "a</w>": 1}'}, "</w>"),
        (PAIR | settings(tokenizer_class="WhisperTokenizer"), "WhisperTokenizer"),
        (tekken(special_tokens=None), "version 'v13' must list"),
        (tekken(1), "there are 2 special tokens"),
        (tekken(config={"default_vocab_size": 300}), "only 261 tokens"),
        (tekken(config={"default_num_special_tokens": 10**9}), "default_num_special_tokens is"),
        (tekken(vocab=[{"rank": 1}]), "token 0 has the rank 1"),
        (tekken(vocab=[{"rank": 0, "token_bytes": "!"}]), "token 0 is not in base64"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_named_with_the_cause(files, cause, load):
    with pytest.raises(ValueError, match=f"(?s){next(iter(files))}: .*{cause}"):
        load(files)


def test_ranks_may_have_an_empty_token_as_whispers_do(load, tmp_path):
    lines = [b"%b %d\n" % (base64.b64encode(token), rank) for rank, token in enumerate(BYTES)]
    tok = load({"whisper.tiktoken": b"".join(lines) + b"= 256\n"}, pattern="gpt2", special_tokens=["<|end|>"])
    assert (tok.special_tokens, tok.decode([97, 256, 98])) == ({"<|end|>": 257}, "ab")
    tok.save(tmp_path / "again.tiktoken")
    assert (tmp_path / "again.tiktoken").read_bytes() == (tmp_path / "whisper.tiktoken").read_bytes()


def test_an_extension_of_llama_3s_ranks_begins_after_its_control_ids():
    base = Tokenizer.load(vocabularies.path("llama3"))
    extended = leantok.train_bpe(["ฌฎฏฐฑฒ"] * 9, 128_258, base=base)
    assert sorted(extended.recipe) == [128_256, 128_257]
