"""A run's records, as far as they are read without torch: its links, the digests in them, and a file of settings."""

import hashlib
import json
import shutil
import tempfile
import warnings
from contextlib import suppress
from pathlib import Path

from leantok.corpus.manifest import file_sha256, manifest_bytes
from leantok_train.chain import FORMAT, VERSION
from leantok_train.config import choose, configs_from
from leantok_train.verification import verify

KEPT = Path(__file__).parents[2] / "tests" / "formats" / "run-v1"
LINKS = sorted(path.relative_to(KEPT) for path in KEPT.glob("chain/*"))
SETTINGS = b'{"preset": "1m", "steps": 20, "seq_len": 32, "learning_rate": 1e-3, "tie_word_embeddings": false}'


def run_records(data):
    """The first byte chooses the link that the others replace, or past the last link, the settings."""
    number, content = int.from_bytes(data[:1], "little") % (len(LINKS) + 1), data[1:]
    with tempfile.TemporaryDirectory() as folder:
        if number == len(LINKS):
            read_settings(Path(folder, "config.json"), content)
        else:
            verify_with(shutil.copytree(KEPT, Path(folder, "run")), LINKS[number], content)


def read_settings(path, content):
    path.write_bytes(content)
    with suppress(ValueError):
        model, train = configs_from({"vocab_size": 256} | choose(path))
        assert model.head_dim * model.num_attention_heads == model.hidden_size
        assert train.learning_rate_at(1) >= 0 and train.learning_rate_at(train.steps) >= 0


def verify_with(run, link, content):
    (run / link).write_bytes(content)
    assert bool(verify(run)) == (content == (KEPT / link).read_bytes())
    try:
        seal(run)
    except (ValueError, TypeError, AttributeError, RecursionError):
        return
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)  # of sources that are not here
        if verdict := verify(run):
            assert f"model.safetensors has sha256 {file_sha256(run / 'model.safetensors')}" in verdict.message


def seal(run):
    """Give each link its right hash, as a forger would, so that the damage reaches the checks behind it."""
    previous = None
    for path in (run / link for link in LINKS):
        fields = json.loads(path.read_bytes()) | {"previous": previous}
        fields.pop("sha256", None)
        previous = hashlib.sha256(manifest_bytes(FORMAT, VERSION, fields)).hexdigest()
        path.write_bytes(manifest_bytes(FORMAT, VERSION, fields | {"sha256": previous}))


def seeds():
    contents = [*((KEPT / link).read_bytes() for link in LINKS), SETTINGS]
    return [bytes([number]) + content for number, content in enumerate(contents)]


TARGETS = {"run-records": (run_records, seeds)}
