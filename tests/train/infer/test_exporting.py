import pytest
import torch

from leantok_train import export, fit
from leantok_train.cli import main
from leantok_train.record.checkpoints import load_run
from tests.faults import each_fault
from tests.train.tiny import TINY, module_of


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
    torch.testing.assert_close(model(**inputs).logits, module_of(tmp_path / "run")(inputs.input_ids), rtol=0, atol=1e-4)


def test_an_export_never_replaces_a_runs_weights(flow):
    with pytest.raises(FileExistsError):
        export(flow, flow)


def test_a_fault_leaves_the_old_export_or_the_new(flow, fitted, tmp_path):
    def contents(folder):
        return {path.name: path.read_bytes() for path in folder.glob("[!.]*")}

    old, new = contents(export(flow, tmp_path / "out/model")), contents(export(fitted.folder, tmp_path / "new"))
    assert all(old[name] != new[name] for name in ("config.json", "model.safetensors", "tokenizer.json"))
    command = ["export", str(fitted.folder), "-o", str(tmp_path / "out/model")]
    for fault in each_fault(lambda: main(command), tmp_path / "out"):
        assert contents(tmp_path / "out/model") in (old, new), fault
