import pytest
import torch

from leantok_train import export, fit
from leantok_train.checkpoints import load_run
from tests.train.tiny import TINY


@pytest.mark.parametrize("settings", [{}, {"tie_word_embeddings": False, "rope_theta": 500, "rms_norm_eps": 1e-3}])
def test_transformers_loads_the_export_and_gives_our_ids_and_logits(corpus, sample_lines, tmp_path, settings):
    transformers = pytest.importorskip("transformers")
    fit(*corpus, tmp_path / "run", config=TINY | settings)
    folder, ours = export(tmp_path / "run", tmp_path / "hf"), load_run(tmp_path / "run")
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    model, report = transformers.AutoModelForCausalLM.from_pretrained(folder, output_loading_info=True)
    assert not any(report.values())

    text = "".join(sample_lines[::12])
    inputs = tokenizer(text, return_tensors="pt")
    assert inputs.input_ids.tolist() == [ours.tokenizer.encode(text)]
    assert tokenizer.decode(inputs.input_ids[0]) == text
    assert model.generation_config.eos_token_id == [tokenizer.eos_token_id] == ours.stop_ids
    torch.testing.assert_close(model(**inputs).logits, ours.model(inputs.input_ids), rtol=0, atol=1e-4)


def test_an_export_never_replaces_a_runs_weights(flow):
    with pytest.raises(FileExistsError):
        export(flow, flow)
