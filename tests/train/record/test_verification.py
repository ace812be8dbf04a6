import shutil

import numpy as np
import pytest

from leantok_train import fit, generate, verify
from leantok_train.record.chain import Chain
from leantok_train.record.tensors import TensorFile, write_tensors
from tests.conftest import ROOT
from tests.train.tiny import TINY, flip, rehash


def nudge(path, name="norm.weight"):
    """Change one weight by one unit in the last place."""
    tensors = dict(TensorFile(path))
    np.asarray(tensors[name]).view(np.int32)[0] += 1
    write_tensors(path, tensors)


def test_a_whole_replay_recomputes_every_stage(flow):
    verdict = verify(flow, replay=True, threads=3)
    assert verdict
    assert verdict.message.endswith("tokenizer, tokens, steps 0 to 20")


def test_a_flipped_byte_in_any_file_is_found_and_named(flow):
    files = [path for path in flow.parent.rglob("*") if path.is_file()]
    assert len(files) > 20
    for path in files:
        for offset in (0, None, -1):
            flip(path, offset)
            verdict = verify(flow)
            assert verdict.status == "broken" and path.name in verdict.message, (path, offset)
            assert path.parent.name == "chain" or "chunk 0" in verdict.message
            flip(path, offset)
    assert verify(flow)


def test_every_byte_of_the_last_manifest_counts(flow):
    path = Chain(flow).links[-1].path
    original = path.read_bytes()
    for changed in (original.replace(b"  ", b" \t", 1), original + b"\n", original.replace(b'"3.', b'"4.')):
        path.write_bytes(changed)
        assert not verify(flow)


def test_the_first_broken_link_is_named_with_the_chunk(corpus, tmp_path):
    np.tile(np.fromfile(corpus[0], "<u2"), 600).tofile(tmp_path / "tokens.bin")
    fit(tmp_path / "tokens.bin", corpus[1], tmp_path / "run", config=TINY, steps=1)
    flip(tmp_path / "run/model.safetensors")
    flip(tmp_path / "run/inputs/tokens.bin", 2**20 + 5)
    message = verify(tmp_path / "run").message
    assert message.startswith("000000-copy.json") and "chunk 1 " in message


def test_a_missing_file_or_link_is_found(flow, tmp_path):
    for path in [path for path in flow.rglob("*") if path.is_file()]:
        path.rename(tmp_path / "aside")
        assert not verify(flow), path
        (tmp_path / "aside").rename(path)


def test_a_run_moved_from_its_text_holds_and_says_what_it_could_not_check(flow, tmp_path):
    moved = shutil.move(flow, tmp_path / "far/away")
    with pytest.warns(UserWarning, match="sample.txt .* is not here"):
        verdict = verify(moved, replay=True)
    assert verdict and verdict.unchecked == ("../sample.txt",)
    assert "not checked: ../sample.txt" in verdict.message and verdict.message.endswith("bit for bit: steps 0 to 20")
    assert "tokenizer, tokens" in verify(moved, replay=True, sources=tmp_path).message
    assert "sample.txt is missing" in verify(moved, sources=tmp_path / "far").message


def test_a_fit_needs_nothing_outside_its_folder(fitted, tmp_path):
    assert verify(shutil.copytree(fitted.folder, tmp_path / "far/away"), replay=(16, None))


@pytest.mark.parametrize(("role", "name"), [("model", "norm.weight"), ("optimizer", "exp_avg.norm.weight")])
def test_a_checkpoint_forged_with_consistent_hashes_is_caught_only_by_a_replay_that_covers_it(flow, role, name):
    nudge(flow / f"checkpoints/step-000020/{role}.safetensors", name)
    shutil.copy(flow / "checkpoints/step-000020/model.safetensors", flow)
    rehash(flow)
    assert verify(flow) and verify(flow, replay=(8, 16))
    for span in (True, (16, 20)):
        verdict = verify(flow, replay=span)
        assert verdict.status == "does not match" and name in verdict.message


def test_forged_tokens_are_caught_by_a_replay(flow):
    flip(flow / "tokens.bin", 0)
    rehash(flow)
    assert verify(flow)
    verdict = verify(flow, replay=True)
    assert verdict.status == "does not match" and "tokens.bin is not what its inputs give" in verdict.message


def test_a_field_taken_out_of_a_forged_link_is_named(flow):
    rehash(flow, lambda link: link["settings"].pop("min_freq", None))
    with pytest.raises(ValueError, match=r"tokenizer\.json is damaged: its settings lack 'min_freq'"):
        verify(flow, replay=True)
    rehash(flow, lambda link: link["settings"].pop("train", None))
    assert "its settings lack 'train'" in verify(flow).message
    with pytest.raises(ValueError, match=r"fit\.json is damaged: its settings lack 'train'"):
        generate(flow, "a")


def test_final_weights_that_are_not_the_last_checkpoints_need_no_replay(flow):
    nudge(flow / "model.safetensors")
    rehash(flow)
    assert "it is not the last checkpoint" in verify(flow).message


def test_the_last_link_cannot_vouch_for_another_file_than_the_final_weights(flow):
    nudge(flow / "model.safetensors")
    rehash(flow, lambda link: link["kind"] == "model" and link["outputs"].update(model=link["inputs"]["model"]))
    verdict = verify(flow, replay=True)
    assert verdict.status == "broken" and "in place of model.safetensors" in verdict.message


def test_a_recorded_name_that_no_file_can_have_is_missing(flow):
    chain = Chain(flow)
    with pytest.raises(ValueError, match="is missing"):
        chain.checked(chain.plan.inputs["tokens"]._replace(path="x" * 5000))


@pytest.mark.parametrize(
    ("kind", "edit", "complaint"),
    [
        ("fit", lambda link: link["inputs"]["tokens"].update(path="tokens.bin.idx"), "not what the link before"),
        ("tokens", lambda link: link["inputs"]["text-000000"].update(path="log.jsonl"), "text or tokenizer"),
        ("checkpoint", lambda link: link["settings"]["train"].update(seed=1), "config is not the plan's"),
        ("checkpoint", lambda link: link["facts"]["log"].pop(0), "out of order"),
        ("checkpoint", lambda link: link["facts"]["log"][0].update(loss=0.1), "log is another run's"),
        ("checkpoint", lambda link: link["facts"].pop("log"), "its facts lack 'log'"),
        ("checkpoint", lambda link: link["facts"].update(log=[{}]), "missing or malformed"),
        ("model", lambda link: link["outputs"]["plot"].update(path="../sample.txt"), "outside the run"),
    ],
)
def test_a_link_with_right_hashes_that_does_not_build_on_the_others_is_broken(flow, kind, edit, complaint):
    rehash(flow, lambda link: link["kind"] == kind and edit(link))
    verdict = verify(flow)
    assert verdict.status == "broken" and complaint in verdict.message


def test_another_environment_is_blamed_only_when_the_bits_differ(torch_run):
    rehash(torch_run, lambda link: link["facts"].get("environment", {}).update(torch="0.1"))
    assert verify(torch_run, replay=(0, 8))
    nudge(torch_run / "checkpoints/step-000008/model.safetensors")
    rehash(torch_run)
    verdict = verify(torch_run, replay=(0, 8))
    assert not verdict and verdict.status == "another environment" and "torch was 0.1" in verdict.message


def test_a_native_run_is_never_in_another_environment(flow):
    def claim_another(link):
        link["facts"].get("environment", {}).update(machine="abacus")
        link["versions"].update(python="3.0", leantok="0.0")

    nudge(flow / "checkpoints/step-000008/model.safetensors")
    rehash(flow, claim_another)
    assert verify(flow, replay=(0, 8)).status == "does not match"


def test_arithmetic_from_a_later_version_is_refused_by_name(flow):
    rehash(flow, lambda link: "arithmetic" in link["settings"] and link["settings"].update(arithmetic=99))
    with pytest.raises(ValueError, match="version 99 of the native back end's arithmetic"):
        verify(flow, replay=(0, 8))


@pytest.mark.parametrize("span", [(3, 8), (8, 9), (16, 8), (0, 0)])
def test_a_span_that_is_not_between_checkpoints_lists_them(flow, span):
    with pytest.raises(ValueError, match="0, 8, 16, 20"):
        verify(flow, replay=span)


def test_a_kept_run_of_version_1_still_verifies_and_samples():
    run = ROOT / "tests/formats/run-v1"
    assert verify(run)
    assert "".join(generate(run, "the", max_tokens=4))
