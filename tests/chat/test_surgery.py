import copy

import pytest

import leantok_train
from leantok import train_bpe
from leantok.chat import prepare_tokenizer
from tests import hub, vocabularies
from tests.small_tokenizers import in_leantok

torch = pytest.importorskip("torch")

SHAPE = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}


def make_model(kind, rows):
    if kind.startswith("ours"):
        return leantok_train.Llama(leantok_train.LlamaConfig(rows, tie_word_embeddings=kind == "ours", **SHAPE))
    transformers = pytest.importorskip("transformers")
    if kind == "gpt2":
        return transformers.GPT2LMHeadModel(transformers.GPT2Config(vocab_size=rows, n_embd=16, n_layer=1, n_head=2))
    config = transformers.LlamaConfig(vocab_size=rows, tie_word_embeddings=False, **SHAPE)
    return transformers.LlamaForCausalLM(config).bfloat16()


def matrices(model):
    return [layer.weight.detach().clone() for layer in (model.get_input_embeddings(), model.get_output_embeddings())]


@pytest.fixture
def prepared(tmp_path):
    tokenizer = in_leantok("byte_level", tmp_path)
    return tokenizer, prepare_tokenizer(tokenizer)


@pytest.mark.parametrize("kind", ["ours", "ours untied", "gpt2", "llama untied"])
@pytest.mark.parametrize(("rows", "grown"), [(601, 608), (603, 608), (605, 605), (640, 640)])
def test_new_rows_are_their_recipes_mean_also_in_spare_rows(prepared, kind, rows, grown):
    tokenizer, info = prepared
    model = make_model(kind, rows)
    before, keys = matrices(model), list(model.state_dict())
    assert leantok_train.finalize_model_embeddings(model, tokenizer, info)["resized"] == (grown > rows)

    for old, new in zip(before, matrices(model), strict=True):
        assert len(new) == grown == model.config.vocab_size
        assert torch.equal(new[:601], old[:601])
        assert torch.equal(new[605:rows], old[605:])
        for new_id, parts in info["recipe"].items():
            assert torch.equal(new[new_id], old[parts].float().mean(0).to(old.dtype))
    assert (model.get_input_embeddings().weight is model.get_output_embeddings().weight) == ("untied" not in kind)
    assert list(model.state_dict()) == keys
    assert (model.generation_config.eos_token_id, model.generation_config.pad_token_id) == ([604, 0], 0)


def test_the_global_generator_is_neither_read_nor_moved(prepared):
    model, results = make_model("llama untied", 601), []
    for seed in (1, 2):
        grown = copy.deepcopy(model)
        state = torch.manual_seed(seed).get_state()
        leantok_train.finalize_model_embeddings(grown, *prepared)
        assert torch.equal(torch.get_rng_state(), state)
        results.append(torch.cat(matrices(grown)))
    assert torch.equal(*results)


def test_an_empty_recipe_is_skipped(prepared):
    model = make_model("ours", 608)
    before = matrices(model)[0]
    leantok_train.finalize_model_embeddings(model, prepared[0], {"recipe": {"601": []}})
    assert torch.equal(matrices(model)[0], before)


@pytest.mark.parametrize("recipe", [{608: [1]}, {601: [-1]}, {601: [603]}])
def test_a_recipe_outside_the_model_is_refused_before_any_change(prepared, recipe):
    model = make_model("ours", 601)
    with pytest.raises(ValueError, match="recipe"):
        leantok_train.finalize_model_embeddings(model, prepared[0], {"recipe": recipe})
    assert model.config.vocab_size == 601


def test_offloaded_weights_are_refused(prepared):
    model = pytest.importorskip("accelerate").cpu_offload(make_model("gpt2", 601), torch.device("cpu"))
    with pytest.raises(RuntimeError, match="offloaded"):
        leantok_train.finalize_model_embeddings(model, *prepared)


def test_sharded_weights_are_refused(prepared):
    from torch.distributed.fsdp import fully_shard

    store = pytest.importorskip("torch.testing._internal.distributed.fake_pg").FakeStore()
    torch.distributed.init_process_group("fake", store=store, rank=0, world_size=2)
    try:
        model = fully_shard(make_model("ours", 601), mesh=torch.distributed.init_device_mesh("cpu", (2,)))
        with pytest.raises(RuntimeError, match="are sharded"):
            leantok_train.finalize_model_embeddings(model, *prepared)
    finally:
        torch.distributed.destroy_process_group()


def test_gpt2_writes_what_it_wrote_before():
    tokenizer, model = hub.own_tokenizer(hub.GPT2), hub.from_hub("AutoModelForCausalLM", hub.GPT2)
    ids = torch.tensor([tokenizer.encode("The capital of Thailand is")])
    with torch.no_grad():
        before = model(ids).logits
        leantok_train.finalize_model_embeddings(model, tokenizer, prepare_tokenizer(tokenizer))
        after = model(ids).logits
    assert after.shape[-1] == 50264
    assert torch.equal(after.argmax(-1), before.argmax(-1))


def test_smollm2_grown_for_thai_keeps_its_logits_for_the_old_tokens(corpus_lines):
    base = vocabularies.load("smollm2")
    grown = train_bpe(corpus_lines("th", 400_000), base.vocab_size + 4096, base=base)
    model = hub.from_hub("AutoModelForCausalLM", hub.SMOLLM2, dtype=torch.float32)
    text = "The capital of Thailand is Bangkok, since 1782."
    assert grown.encode(text) == base.encode(text)

    with torch.no_grad():
        before = model(torch.tensor([base.encode(text)])).logits
        assert leantok_train.finalize_model_embeddings(model, grown, {"recipe": grown.recipe})["resized"]
        after = model(torch.tensor([grown.encode(text)])).logits
    torch.testing.assert_close(after[..., : base.vocab_size], before, rtol=0, atol=1e-5)
    rows, last = model.get_input_embeddings().weight, grown.vocab_size - 1
    assert torch.equal(rows[last], rows[grown.recipe[last]].mean(0))
