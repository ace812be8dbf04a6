import json
import shutil

import numpy as np
import pytest

import leantok
from leantok.corpus.manifest import file_sha256
from leantok_train import export, fit, verify
from leantok_train.record.chain import Chain
from leantok_train.record.checkpoints import load_run
from tests.train.tiny import SHAPE, TINY, module_of

pytestmark = pytest.mark.usefixtures("no_plot")
STILL = {"steps": 1, "seq_len": 16, "learning_rate": 1e-12}  # leaves the first weights to be looked at
TABLE = "embed_tokens.weight"


@pytest.fixture(scope="module")
def extended(corpus, sample_lines, sample_path, tmp_path_factory):
    """(tokens.bin, the tokenizer of `corpus` with 50 more tokens)"""
    tokenizer = leantok.train_bpe(sample_lines, 650, base=leantok.Tokenizer.load(corpus[1]))
    tokens = tmp_path_factory.mktemp("extended") / "tokens.bin"
    leantok.encode_files(tokenizer, [sample_path], tokens)
    return tokens, tokenizer


@pytest.fixture
def folder(fitted, tmp_path):
    """A transformers folder."""
    return export(fitted.folder, tmp_path / "exported")


def test_new_rows_start_from_their_recipe_or_at_random_and_all_else_from_the_base(extended, fitted, tmp_path):
    base, (_, tokenizer) = load_run(fitted.folder), extended
    old = np.asarray(base.weights[TABLE])
    means = np.array([old[tokenizer.recipe[token]].mean(axis=0) for token in range(600, 650)])
    for new_rows in ("recipe", "random"):
        weights = load_run(
            fit(*extended, tmp_path / new_rows, init=fitted.folder, new_rows=new_rows, **STILL).folder
        ).weights
        for name, weight in base.weights.items():
            np.testing.assert_allclose(np.asarray(weights[name])[: len(weight)], weight, atol=1e-7)
        assert np.allclose(np.asarray(weights[TABLE])[600:], means, atol=1e-7) == (new_rows == "recipe")


def test_the_chain_records_the_source_and_the_run_resumes_and_replays_without_it(extended, fitted, tmp_path):
    base = shutil.copytree(fitted.folder, tmp_path / "base")
    whole = fit(*extended, tmp_path / "whole", init=base, steps=3, seq_len=16)
    fit(*extended, tmp_path / "run", init=base, steps=3, seq_len=16, stop_at=1)
    shutil.rmtree(base)
    assert fit(*extended, tmp_path / "run", resume=True).sha256 == whole.sha256
    plan = Chain(tmp_path / "run").plan
    assert (plan.settings["base"]["link"], plan.inputs["base"].digest.sha256) == (fitted.head, fitted.sha256)
    assert verify(tmp_path / "run", replay=True)


def test_a_sharded_bfloat16_model_of_transformers_keeps_its_logits(extended, corpus, tmp_path):
    torch, transformers = pytest.importorskip("torch"), pytest.importorskip("transformers")
    config = transformers.LlamaConfig(vocab_size=608, rope_theta=500.0, initializer_range=0.2, **SHAPE)
    theirs = transformers.LlamaForCausalLM(config).bfloat16()
    theirs.save_pretrained(tmp_path / "base", max_shard_size="50KB")
    leantok.Tokenizer.load(corpus[1]).save(tmp_path / "base/tokenizer.json")
    fit(*extended, tmp_path / "run", init=tmp_path / "base", **STILL)
    shards = {file_sha256(path) for path in (tmp_path / "base").glob("*.safetensors")}
    assert len(shards) > 1 and shards < {file.digest.sha256 for file in Chain(tmp_path / "run").plan.inputs.values()}
    ids = torch.arange(0, 600, 25)[None]
    theirs = transformers.LlamaForCausalLM.from_pretrained(tmp_path / "base", dtype=torch.float32)
    torch.testing.assert_close(
        module_of(tmp_path / "run")(ids)[..., :600], theirs(ids).logits[..., :600], rtol=0, atol=1e-4
    )


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"model_type": "qwen2"}, "'qwen2'"),
        ({"attention_bias": True}, "attention_bias"),
        ({"hidden_act": "gelu"}, "hidden_act"),
        ({"rope_scaling": {"rope_type": "llama3"}}, "'llama3'"),
        ({"head_dim": 16}, "head_dim"),
        ({"hidden_size": None}, "no hidden_size"),
        ({"num_hidden_layers": 3}, "layers.2.* is missing"),
    ],
)
def test_a_model_that_computes_anything_else_is_refused_by_name(extended, folder, tmp_path, change, cause):
    (folder / "config.json").write_text(json.dumps(json.loads((folder / "config.json").read_text()) | change))
    with pytest.raises(ValueError, match=cause):
        fit(*extended, tmp_path / "run", init=folder, **STILL)
    assert not (tmp_path / "run").exists()


def test_mistakes_are_refused_by_name(extended, corpus, folder, sample_lines, tmp_path):
    other = leantok.train_bpe(sample_lines, 650, pattern="marks")
    with pytest.raises(ValueError, match="not the base model's"):
        fit(extended[0], other, tmp_path / "run", init=folder)
    with pytest.raises(ValueError, match="hidden_size is 32 in the base"):
        fit(*extended, tmp_path / "run", init=folder, preset="1m")
    with pytest.raises(ValueError, match="new_rows goes with init"):
        fit(*corpus, tmp_path / "run", config=TINY, new_rows="random")
    with pytest.raises(FileNotFoundError, match="neither a run"):
        fit(*extended, tmp_path / "run", init=tmp_path)
    (folder / "model.safetensors").rename(folder / "pytorch_model.bin")
    with pytest.raises(FileNotFoundError, match="pickle"):
        fit(*extended, tmp_path / "run", init=folder)
