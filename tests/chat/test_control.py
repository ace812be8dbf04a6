import json

import pytest

from leantok import train_bpe
from leantok.chat import chat_template, prepare_tokenizer
from leantok.chat.views import view_of
from tests import hub
from tests.small_tokenizers import STYLES, in_leantok, in_transformers

CONTROL = ["<think>", "</think>", "<|im_start|>", "<|im_end|>"]


@pytest.mark.parametrize("style", STYLES)
def test_control_tokens_become_single_and_keep_their_recipe(make_tokenizer, style):
    tokenizer, original = make_tokenizer(style), in_transformers(style)
    info = prepare_tokenizer(tokenizer)
    new_ids = list(range(len(original), len(original) + 4))

    assert (info["added"], info["resized"]) == (CONTROL, False)
    assert [info["ids"][name] for name in ("think_open", "think_close", "im_start", "im_end")] == new_ids
    assert info["recipe"] == {
        i: original.encode(t, add_special_tokens=False) for i, t in zip(new_ids, CONTROL, strict=True)
    }
    view = view_of(tokenizer)
    assert view.encode("".join(CONTROL), allow_special=True) == new_ids
    assert set(view.special_tokens()) == {*original.all_special_tokens, *CONTROL}


@pytest.mark.parametrize(
    ("style", "pad"), [("byte_level", "<|endoftext|>"), ("roberta", "<pad>"), ("sentencepiece", "</s>")]
)
def test_padding_and_end_tokens_are_chosen_and_saved(make_tokenizer, style, pad, tmp_path):
    transformers = pytest.importorskip("transformers")
    tokenizer = make_tokenizer(style)
    view_of(tokenizer).configure(padding_side="left", model_max_length=16)
    ids = prepare_tokenizer(tokenizer)["ids"]
    (tokenizer.as_hf() if hasattr(tokenizer, "as_hf") else tokenizer).save_pretrained(tmp_path / "saved")

    saved = transformers.AutoTokenizer.from_pretrained(tmp_path / "saved")
    assert (saved.pad_token, saved.pad_token_id, saved.padding_side) == (pad, ids["pad"], "right")
    assert (saved.eos_token, saved.chat_template) == ("<|im_end|>", chat_template())
    assert saved.model_max_length > 10**20
    assert ids["eos_ids"] == [ids["im_end"]] + [ids["pad"]] * (style == "byte_level")


@pytest.mark.parametrize(("special", "pad"), [(["<s>", "</s>"], "</s>"), ([], "<|im_end|>")])
def test_a_bare_vocabulary_pads_with_its_end_token(sample_lines, special, pad):
    tokenizer = train_bpe(sample_lines, 300, special_tokens=special)
    assert prepare_tokenizer(tokenizer)["ids"]["pad"] == tokenizer.special_tokens[pad]


def test_a_second_call_adds_nothing_and_takes_a_saved_recipe(make_tokenizer):
    tokenizer = make_tokenizer("sentencepiece")
    first = prepare_tokenizer(tokenizer)
    assert prepare_tokenizer(tokenizer) == first | {"added": [], "recipe": {}}
    assert prepare_tokenizer(tokenizer, json.loads(json.dumps(first["recipe"]))) == first | {"added": []}


def test_a_bad_recipe_is_refused_before_any_change(tmp_path):
    tokenizer = in_leantok("byte_level", tmp_path)
    with pytest.raises(ValueError, match="recipe"):
        prepare_tokenizer(tokenizer, {"<think>": [1, 2]})
    assert list(tokenizer.special_tokens) == ["<|endoftext|>"]


def test_smollm2_gets_only_the_tokens_that_it_lacks():
    tokenizer = hub.own_tokenizer(hub.SMOLLM2)
    special = set(tokenizer.all_special_tokens)
    info = prepare_tokenizer(tokenizer)
    assert info["added"] == ["<think>", "</think>"]
    assert info["ids"] == {
        "think_open": 49152,
        "think_close": 49153,
        "im_start": 1,
        "im_end": 2,
        "pad": 0,
        "eos_ids": [2, 0],
    }
    assert set(tokenizer.all_special_tokens) == special | set(CONTROL)


def test_something_else_than_a_tokenizer_is_refused():
    with pytest.raises(TypeError, match="not str"):
        prepare_tokenizer("gpt2")
