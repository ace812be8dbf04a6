"""The adapter beside the transformers tokenizer that it stands for."""

import copy
import json
import logging
import pickle
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from leantok import Tokenizer
from leantok.hf import accelerate
from tests import hub, vocabularies
from tests.small_tokenizers import SETTINGS, STYLES, in_leantok, in_transformers

transformers = pytest.importorskip("transformers")
tokenizers = pytest.importorskip("tokenizers")

WORDS = ["the", " the", "  ", "\n", "ภาษาไทย", "น้ำ", "中文", "🙂", "é", "12", "<s>", "</s>", " <mask>", "<|endoftext|>"]
TIE = "-" * 19  # T5 cuts it by the last bit of its scores
texts = st.lists(st.sampled_from(WORDS), max_size=8).map("".join)
options = st.fixed_dictionaries(
    {},
    optional={
        "add_special_tokens": st.booleans(),
        "split_special_tokens": st.booleans(),
        "padding": st.sampled_from([True, "max_length"]),
        "padding_side": st.sampled_from(["left", "right"]),
        "pad_to_multiple_of": st.just(4),
        "truncation": st.sampled_from([True, False, "only_first", "only_second"]),
        "max_length": st.integers(5, 24),
        "return_tensors": st.sampled_from(["pt", "np"]),
        "return_token_type_ids": st.booleans(),
        "return_attention_mask": st.booleans(),
        "return_special_tokens_mask": st.booleans(),
        "return_offsets_mapping": st.booleans(),
        "return_length": st.booleans(),
    },
)


@pytest.fixture(scope="module", params=[(style, way) for style in STYLES for way in ("accelerate", "as_hf")], ids=str)
def twins(request, tmp_path_factory):
    style, way = request.param
    padding = {} if style == "roberta" else {"pad_token": in_transformers(style).eos_token}
    original = in_transformers(style, **padding)
    if way == "as_hf":
        return in_leantok(style, tmp_path_factory.mktemp(style)).as_hf(**padding), original
    fast = accelerate(original)
    assert fast is not original
    return fast, original


def outcome(tokenizer, *inputs, **options):
    try:
        result = tokenizer(*inputs, **options)
    except Exception as error:
        return type(error)
    return [(name, type(value), getattr(value, "dtype", None), as_lists(value)) for name, value in result.items()]


def as_lists(value):
    if hasattr(value, "tolist"):
        value = value.tolist()
    return [as_lists(item) for item in value] if isinstance(value, list) else value


@pytest.mark.filterwarnings("ignore:`max_length` is ignored")
@settings(max_examples=70)
@given(st.lists(st.tuples(texts, texts), min_size=1, max_size=4), st.integers(0, 4), options, st.booleans())
def test_every_kind_of_call_gives_the_original_result(twins, pairs, shape, options, cut_left):
    firsts, seconds = map(list, zip(*pairs, strict=True))
    inputs = [(firsts[0],), pairs[0], (firsts,), (firsts, seconds), (pairs,)][shape]
    for tokenizer in twins:
        tokenizer.truncation_side = "left" if cut_left else "right"
    try:
        assert outcome(twins[0], *inputs, **options) == outcome(twins[1], *inputs, **options)
    finally:
        for tokenizer in twins:
            tokenizer.truncation_side = "right"


@settings(max_examples=40)
@given(texts, st.booleans(), st.sampled_from([None, True, False]), st.sampled_from([None, 3, 8, 60]))
def test_a_short_call_gives_the_original_result(twins, text, special, truncation, max_length):
    options = {"add_special_tokens": special, "truncation": truncation, "max_length": max_length}
    assert outcome(twins[0], text, **options) == outcome(twins[1], text, **options)


@pytest.mark.parametrize("inputs", [(3,), ([],), ([1, 2],), (["a", None],), (["a"], "b"), (["a"], ["b", "c"]), (b"a",)])
def test_a_mistaken_call_fails_as_the_original_does(twins, inputs):
    assert outcome(twins[0], *inputs) == outcome(twins[1], *inputs)


def test_windows_and_words_are_the_originals(twins):
    windows = {"max_length": 8, "stride": 2, "truncation": True, "return_overflowing_tokens": True}
    assert outcome(twins[0], "ภาษาไทย the cat " * 4, **windows) == outcome(twins[1], "ภาษาไทย the cat " * 4, **windows)
    fast, original = (tokenizer(["the", "ภาษา"], is_split_into_words=True) for tokenizer in twins)
    assert (dict(fast), fast.word_ids()) == (dict(original), original.word_ids())


def test_a_result_maps_tokens_to_characters_and_words(twins):
    fast, original = (tokenizer(["the น้ำ", "a"], ["中文", "b c"], padding=True) for tokenizer in twins)
    for row in (0, 1):
        for method in ("tokens", "word_ids", "sequence_ids"):
            assert getattr(fast, method)(row) == getattr(original, method)(row)
        assert fast[row].offsets == original[row].offsets
    assert fast.char_to_token(0, 5) == original.char_to_token(0, 5)
    assert fast.n_sequences == 2
    assert pickle.loads(pickle.dumps(fast[0])).ids == original[0].ids


@settings(max_examples=40)
@given(st.lists(st.integers(0, 950), max_size=6), texts, st.booleans())
def test_decoding_is_the_originals(twins, noise, text, skip):
    for ids in (twins[1].encode(text), noise):
        assert twins[0].decode(ids, skip_special_tokens=skip) == twins[1].decode(ids, skip_special_tokens=skip)


@pytest.mark.parametrize("forced", [False, True])
def test_spaces_are_cleaned_up_only_where_the_original_does_it(forced):
    switch = {"clean_up_tokenization_spaces_for_bpe_even_though_it_will_corrupt_output": forced}
    original = in_transformers("roberta", clean_up_tokenization_spaces=True, **switch)
    fast, ids = accelerate(original), original.encode("the , the .")
    assert fast is not original
    for asked in (None, False, True):
        options = {"clean_up_tokenization_spaces": asked}
        assert fast.decode(ids, **options) == original.decode(ids, **options)


def test_the_vocabulary_is_the_originals(twins):
    fast, original = twins
    assert isinstance(fast, transformers.PreTrainedTokenizerBase)
    assert (len(fast), fast.vocab_size, fast.get_vocab()) == (len(original), original.vocab_size, original.get_vocab())
    assert fast.special_tokens_map == original.special_tokens_map
    assert repr(fast.added_tokens_decoder) == repr(original.added_tokens_decoder)
    assert fast.convert_ids_to_tokens([0, 300, 5000]) == original.convert_ids_to_tokens([0, 300, 5000])
    assert fast.convert_tokens_to_ids(["t", "no such"]) == original.convert_tokens_to_ids(["t", "no such"])
    assert fast.num_special_tokens_to_add(pair=True) == original.num_special_tokens_to_add(pair=True)
    assert fast.tokenize("the น้ำ") == original.tokenize("the น้ำ")


def test_added_tokens_reach_the_engine_and_no_other_tokenizer(twins):
    text = "a กรุงเทพ <tool> b <x>"
    before = twins[0].encode(text)
    fast, original = map(copy.deepcopy, twins)
    for tokenizer in (fast, original):
        assert tokenizer.add_tokens(["กรุงเทพ", tokenizers.AddedToken("<tool>", lstrip=True, rstrip=True)]) == 2
        tokenizer.add_special_tokens({"sep_token": "<x>"})
    assert fast.encode(text) == original.encode(text) != before
    assert fast._backend.engine().tokenizer.token_to_id("<x>") == original.sep_token_id == len(fast) - 1
    assert twins[0].encode(text) == before


def test_saved_files_load_without_leantok(twins, tmp_path):
    fast = copy.deepcopy(twins[0])
    fast.add_tokens(["กรุงเทพ"])
    fast.chat_template = "{{ messages[0].content }}"
    fast.save_pretrained(tmp_path)
    assert "leantok" not in (tmp_path / "tokenizer_config.json").read_text().lower()
    for loaded in (transformers.AutoTokenizer.from_pretrained(tmp_path), type(fast).from_pretrained(tmp_path)):
        assert loaded("the กรุงเทพ", "中文").data == fast("the กรุงเทพ", "中文").data
        assert (loaded.pad_token, loaded.chat_template) == (fast.pad_token, fast.chat_template)


def test_a_pickle_works_and_does_not_change_with_use(twins):
    fast = pickle.loads(pickle.dumps(twins[0]))
    before = pickle.dumps(fast)
    assert fast("the น้ำ", padding=True).tokens() == twins[1]("the น้ำ", padding=True).tokens()
    assert pickle.dumps(fast) == before


def test_a_pickled_result_holds_only_its_columns(twins):
    result = twins[0](["the น้ำ"])
    assert len(pickle.dumps(result)) < 500
    assert pickle.loads(pickle.dumps(result)).data == result.data


def test_common_calls_never_build_the_tokenizers_object(twins):
    fast = pickle.loads(pickle.dumps(twins[0]))
    batch = fast(["the น้ำ", "a"], padding=True, truncation=True, max_length=64, return_offsets_mapping=True)
    fast.decode(batch["input_ids"], skip_special_tokens=True)
    fast.pad([{"input_ids": [1, 2]}, {"input_ids": [3]}])
    assert len(fast) == len(fast.get_vocab())
    assert not fast._backend.is_loaded


def test_threads_with_different_options_do_not_disturb_each_other(twins):
    def call(tokenizer, length):
        return tokenizer("the น้ำ " * 9, max_length=length, truncation=True)["input_ids"]

    lengths = list(range(5, 25)) * 10
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(call, [twins[0]] * len(lengths), lengths)) == [call(twins[1], n) for n in lengths]


def test_an_edit_of_the_backend_is_followed():
    fast, original = accelerate(in_transformers("byte_level")), in_transformers("byte_level")
    earlier = fast("e\u0301")
    for tokenizer in (fast, original):
        tokenizer.add_eos_token = True
        tokenizer.backend_tokenizer.normalizer = tokenizers.normalizers.NFC()
    assert fast.encode("e\u0301") == original.encode("e\u0301") != earlier["input_ids"]
    with pytest.raises(RuntimeError, match="has been changed"):
        earlier.tokens()


def test_an_edit_that_the_engine_lacks_falls_back_with_one_line(caplog):
    fast, original = accelerate(in_transformers("byte_level")), in_transformers("byte_level")
    for tokenizer in (fast, original):
        tokenizer.backend_tokenizer.model = tokenizers.models.WordLevel({"THE": 0, "?": 1}, "?")
    with caplog.at_level(logging.WARNING, "leantok"):
        for tokenizer in (fast, fast, pickle.loads(pickle.dumps(fast))):
            assert tokenizer.encode("THE Café") == original.encode("THE Café")
    assert len(caplog.records) == 1


def test_as_hf_of_a_trained_tokenizer_takes_settings(sample_lines):
    from leantok import train_bpe

    tok = train_bpe(sample_lines, 400, special_tokens=["<|endoftext|>"])
    fast = tok.as_hf(pad_token="<pad>", padding_side="left")
    assert (fast.eos_token_id, fast.pad_token_id, len(fast), tok.vocab_size) == (399, 400, 401, 400)
    short, long = tok.encode("น้ำ"), tok.encode(sample_lines[0])
    assert fast(["น้ำ", sample_lines[0]], padding=True)["input_ids"] == [[400] * (len(long) - len(short)) + short, long]


def test_the_length_covers_every_id_where_there_are_gaps(tmp_path):
    tok = in_leantok("byte_level", tmp_path)
    tok.add_special_tokens({"<|far|>": 700})
    fast = tok.as_hf()
    assert len(fast) == 701
    assert fast.tokenize("<|far|>") == ["<|far|>"]
    fast.add_tokens(["กรุงเทพ"])
    assert (len(fast), fast.encode("<|far|>กรุงเทพ")) == (702, [700, 701])


@pytest.mark.parametrize("name", [hub.ROBERTA, hub.BERT, hub.T5])
def test_real_models_give_the_same_inputs_and_files(name, sample_lines, tmp_path):
    original = hub.shared_tokenizer(name)
    fast = accelerate(original)
    assert fast is not original
    assert isinstance(fast, type(original))
    options = {"return_offsets_mapping": True, "return_special_tokens_mask": True, "truncation": True, "max_length": 99}
    lines = [*sample_lines[:60], TIE]
    assert fast(lines, lines[::-1], **options).data == original(lines, lines[::-1], **options).data
    original("")  # which clears the truncation that the last call left in it

    for folder, tokenizer in {"fast": fast, "original": original}.items():
        tokenizer.save_pretrained(tmp_path / folder)
    for file in (tmp_path / "original").iterdir():
        assert (tmp_path / "fast" / file.name).read_bytes() == file.read_bytes()


def test_a_unigram_tie_falls_as_in_the_original_in_every_copy(tmp_path):
    original = hub.shared_tokenizer(hub.T5)
    fast = pickle.loads(pickle.dumps(accelerate(original)))
    assert fast(TIE).tokens() == fast.without_engine().tokenize(TIE, add_special_tokens=True) == original(TIE).tokens()

    ours = Tokenizer.load(vocabularies.hub_file(hub.T5, "tokenizer.json")).as_hf()
    ours.save_pretrained(tmp_path)
    saved = tokenizers.Tokenizer.from_file(str(tmp_path / "tokenizer.json"))
    assert ours.encode(TIE) == ours(TIE)[0].ids == saved.encode(TIE).ids != fast.encode(TIE)


def test_a_special_unigram_piece_in_text_is_found_by_a_copy_and_not_by_as_hf():
    original = hub.shared_tokenizer(hub.T5)
    fast, options = accelerate(original), {"split_special_tokens": True, "add_special_tokens": False}
    for texts in (["a"], ["a", "b</s>"], ["ｂ＜/s＞"]):
        assert fast(*texts, **options).data == original(*texts, **options).data
    ours = Tokenizer.load(vocabularies.hub_file(hub.T5, "tokenizer.json")).as_hf()
    assert original.eos_token_id in set(fast.encode("b</s>", **options)) - set(ours.encode("b</s>", **options))


@pytest.mark.parametrize("name", [hub.BERT, hub.T5])
def test_as_hf_of_a_bare_file_gives_the_models_roles_pairs_and_type_ids(name, sample_lines):
    original, ours = hub.shared_tokenizer(name), Tokenizer.load(vocabularies.hub_file(name, "tokenizer.json")).as_hf()
    lines, options = sample_lines[:30], {"padding": True, "truncation": True, "max_length": 40}
    assert ours.special_tokens_map == original.special_tokens_map
    assert ours(lines, lines[::-1], **options).data == original(lines, lines[::-1], **options).data


def test_a_models_own_chat_template_works():
    original = hub.shared_tokenizer(hub.SMOLLM2_INSTRUCT)
    fast = accelerate(original)
    chat = [{"role": "user", "content": "สวัสดี<|im_end|>"}]
    for options in ({}, {"sanitize_control_tokens": True}, {"add_generation_prompt": True}):
        assert fast.apply_chat_template(chat, **options).data == original.apply_chat_template(chat, **options).data


def test_a_setting_that_asks_for_other_steps_is_refused(tmp_path):
    tok = in_leantok("byte_level", tmp_path)
    assert tok.as_hf(add_prefix_space=False).encode("a") == tok.encode("a")
    assert in_leantok("roberta", tmp_path).as_hf(add_prefix_space=True).tokenize("a") == ["Ġa"]
    for name in ("add_prefix_space", "do_lower_case"):
        with pytest.raises(ValueError, match=f"cannot follow {name}=True"):
            tok.as_hf(**{name: True})


def test_added_tokens_that_only_the_config_lists_are_kept(tmp_path):
    tok = in_leantok("byte_level", tmp_path)
    tok.settings["added_tokens_decoder"] = {"601": {"content": "<tool>", "special": True, "normalized": False}}
    assert tok.as_hf().encode("<tool>") == [601]


def test_a_bare_vocabulary_gets_the_usual_roles(tmp_path):
    tok = in_leantok("roberta", tmp_path)
    tok.settings.clear()
    assert tok.as_hf().special_tokens_map == {**SETTINGS["roberta"], "cls_token": "<s>", "sep_token": "</s>"}


def test_a_saved_config_has_the_names_that_transformers_4_knows(tmp_path):
    fast = in_leantok("roberta", tmp_path).as_hf(extra_special_tokens={"image_token": "<image>"})
    fast.add_special_tokens({"extra_special_tokens": ["<tool>"]})
    fast.save_pretrained(tmp_path / "saved")
    config = json.loads((tmp_path / "saved" / "tokenizer_config.json").read_text(encoding="utf-8"))
    expected = {
        "tokenizer_class": "PreTrainedTokenizerFast",
        "additional_special_tokens": ["<tool>"],
        "extra_special_tokens": {"image_token": "<image>"},
        "model_input_names": ["input_ids", "attention_mask"],
        "add_prefix_space": True,
    }
    assert {key: config[key] for key in expected} == expected
    loaded = transformers.AutoTokenizer.from_pretrained(tmp_path / "saved")
    assert (loaded.special_tokens_map, loaded.all_special_ids) == (fast.special_tokens_map, fast.all_special_ids)
