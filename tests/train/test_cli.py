import json
import re

import pytest

from leantok_train.cli import main
from tests.train.tiny import TINY, flip, rehash


@pytest.fixture
def command(capsys):
    def call(*arguments):
        status = main([str(argument) for argument in arguments])
        return status, *capsys.readouterr()

    return call


def test_run_prints_its_figures_and_the_verified_hash(command, sample_path, tmp_path):
    (tmp_path / "tiny.json").write_text(json.dumps(TINY))
    options = ["--config", tmp_path / "tiny.json", "--steps", 3, "--vocab-size", 300, "--pattern", "marks"]
    status, out, err = command("run", sample_path, "-o", tmp_path / "run", *options)
    assert status == 0 and "step 3:" in err
    assert re.search(r"validation loss +\d.*\nunigram entropy +\d", out)
    assert re.search(r"(?s)weights sha256 +(\w{64})\nverified: .*\1", out)


def test_verify_tells_its_verdicts_apart_by_status(command, flow):
    assert command("verify", flow, "--replay", "8:16")[0] == 0
    flip(flow / "checkpoints/step-000008/model.safetensors")
    status, out, _ = command("verify", flow)
    assert status == 1 and out.startswith("broken: 000003-checkpoint.json")
    rehash(flow, lambda link: link["facts"].get("environment", {}).update(machine="abacus"))
    status, out, _ = command("verify", flow, "--replay", ":8")
    assert status == 3 and out.startswith("another environment")


@pytest.mark.filterwarnings("default:the source")
def test_verify_says_what_it_left_out(command, flow):
    assert re.fullmatch(r"(?s)verified: .*only hashes were checked.*", command("verify", flow)[1])
    (flow.parent / "sample.txt").unlink()
    status, out, _ = command("verify", flow)
    assert status == 0 and re.match(r"(?s)verified in part: .*not checked: \.\./sample\.txt", out)


def test_generate_prints_the_prompt_and_what_follows(command, fitted):
    status, out, _ = command("generate", fitted.folder, "--prompt", "ภาษา", "--max-tokens", 5, "--top-k", 9)
    assert status == 0 and re.fullmatch(r"(?s)ภาษา.+\n", out)


@pytest.mark.parametrize(
    "arguments",
    [["verify"], ["generate"], ["export", "-o", "hf"], ["run", "-o", "x"], ["fit", "-ox", "--tokenizer=nowhere"]],
)
def test_a_missing_input_is_one_line(command, arguments, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    status, out, err = command(*arguments, "nowhere")
    assert (status, out, err.count("\n")) == (1, "", 1) and "nowhere" in err
    assert not list(tmp_path.iterdir())
