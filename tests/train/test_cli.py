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


def test_run_hints_at_the_marks_pattern_once_and_passes_the_reading_options_on(command, sample_lines, tmp_path):
    (tmp_path / "tiny.json").write_text(json.dumps(TINY))
    records = [{"body": line} for line in sample_lines if "า" in line]
    (tmp_path / "records").write_text(json.dumps([*records, {"body": None}]))
    run = ["run", tmp_path / "records", "-o", tmp_path / "run", "--config", tmp_path / "tiny.json", "--steps", 1]
    run += ["--input-format", "json", "--field", "body", "--vocab-size", 300]
    status, _, err = command(*run)
    assert status == 1 and "--skip-missing" in err
    status, _, err = command(*run, "--skip-missing")
    assert status == 0 and err.count("--pattern marks") == 1 and "skipped 1 record" in err
    assert command("verify", tmp_path / "run", "--replay")[0] == 0
    assert "hint:" not in command(*run, "--skip-missing", "--pattern", "marks")[2]


def test_the_whole_flow_imports_no_torch(python, sample_path, tmp_path):
    (tmp_path / "tiny.json").write_text(json.dumps(TINY))
    (tmp_path / "chat.jsonl").write_text('{"user": "a", "assistant": "b"}')
    commands = [
        ["run", str(sample_path), "-o", "run", "--config", "tiny.json", "--steps", "2"],
        ["fit", "run/tokens.bin", "--tokenizer", "run/tokenizer.leantok", "-o", "fit", "--init", "run", "--steps", "1"],
        ["sft", "fit", "chat.jsonl", "-o", "sft", "--steps", "1"],
        ["verify", "sft", "--replay"],
        ["generate", "sft", "--chat", "--max-tokens", "3"],
        ["export", "sft", "-o", "exported"],
    ]
    program = (
        "import sys; sys.modules |= dict.fromkeys(['torch', 'safetensors', 'matplotlib'])\n"  # as if not installed
        f"from leantok_train.cli import main; sys.exit(any(map(main, {commands})))"
    )
    done = python("-c", program, cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert (tmp_path / "exported/model.safetensors").exists() and not (tmp_path / "run/loss.png").exists()


def test_verify_tells_its_verdicts_apart_by_status(command, flow, torch_run):
    assert command("verify", flow, "--replay", "8:16")[0] == 0
    flip(flow / "checkpoints/step-000008/model.safetensors")
    status, out, _ = command("verify", flow)
    assert status == 1 and out.startswith("broken: 000003-checkpoint.json")
    flip(torch_run / "checkpoints/step-000008/model.safetensors")
    rehash(torch_run, lambda link: link["facts"].get("environment", {}).update(machine="abacus"))
    status, out, _ = command("verify", torch_run, "--replay", ":8")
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
