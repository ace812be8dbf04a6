import hashlib
import json
import random

import pytest

from leantok.corpus import merkle
from leantok.corpus.digests import CHUNK_SIZE
from leantok.corpus.manifest import (
    DamagedFileError,
    FileDigest,
    digest_file,
    read_manifest,
    verify_chunk,
    write_manifest,
)

DATA = random.Random(0).randbytes(2 * CHUNK_SIZE + 5)
CHUNKS = [DATA[start : start + CHUNK_SIZE] for start in range(0, len(DATA), CHUNK_SIZE)]


def rfc_root(chunks):
    """The Merkle Tree Hash, top down, as the RFC defines it."""
    if len(chunks) < 2:
        return hashlib.sha256(b"\0" + chunks[0] if chunks else b"").digest()
    half = 1 << (len(chunks) - 1).bit_length() - 1
    return hashlib.sha256(b"\1" + rfc_root(chunks[:half]) + rfc_root(chunks[half:])).digest()


@pytest.fixture
def path(tmp_path):
    (tmp_path / "data.bin").write_bytes(DATA)
    return tmp_path / "data.bin"


def test_roots_and_paths_follow_the_rfc_for_every_shape():
    for count in range(20):
        chunks = [bytes([index]) for index in range(count)]
        leaves = [merkle.leaf_hash(chunk) for chunk in chunks]
        root = rfc_root(chunks)
        assert merkle.merkle_root(leaves) == root
        for index, leaf in enumerate(leaves):
            audit = merkle.audit_path(leaves, index)
            assert [at for at in range(-1, count + 1) if merkle.root_from_path(leaf, at, count, audit) == root] == [
                index
            ]
            assert merkle.root_from_path(leaf, index, count, [*audit, root]) is None


def test_a_digest_has_the_standard_hashes_and_survives_json(path):
    digest = digest_file(path)
    assert (digest.size, digest.sha256) == (len(DATA), hashlib.sha256(DATA).hexdigest())
    assert digest.merkle_root == rfc_root(CHUNKS).hex()
    FileDigest.from_json(json.loads(json.dumps(digest.to_json()))).check(path)


@pytest.mark.parametrize(
    ("content", "chunk"),
    [
        (DATA[:CHUNK_SIZE] + b"flip" + DATA[CHUNK_SIZE + 4 :], 1),
        (DATA[: 2 * CHUNK_SIZE], 2),
        (DATA + b"x", 2),
        (b"", 0),
    ],
    ids=["changed", "cut", "longer", "emptied"],
)
def test_check_names_the_damaged_chunk(path, content, chunk):
    digest = digest_file(path)
    path.write_bytes(content)
    with pytest.raises(DamagedFileError, match=rf"data\.bin differs from its record in chunk {chunk}") as caught:
        digest.check(path)
    assert caught.value.chunk == chunk


def test_check_notices_a_forged_sha256(path):
    with pytest.raises(DamagedFileError, match="SHA-256"):
        digest_file(path)._replace(sha256="0" * 64).check(path)


@pytest.mark.parametrize("change", [{"size": 1}, {"sha256": "x"}, {"merkle_root": "0" * 64}, {"chunks": [1, 2, 3]}])
def test_a_digest_whose_parts_disagree_is_refused(path, change):
    with pytest.raises(ValueError, match="digest"):
        FileDigest.from_json(digest_file(path).to_json() | change)


def test_a_proof_holds_for_its_chunk_alone(path):
    digest = digest_file(path)
    assert [verify_chunk(chunk, digest.prove(1), digest.merkle_root) for chunk in CHUNKS] == [False, True, False]
    assert not verify_chunk(CHUNKS[1], digest.prove(1) | {"path": ["?"]}, digest.merkle_root)
    with pytest.raises(ValueError, match="no chunk 3"):
        digest.prove(3)


def test_a_manifest_is_read_only_as_its_own_format_and_a_known_version(tmp_path):
    path = tmp_path / "link.json"
    write_manifest(path, "link", 2, {"name": "ไทย"})
    assert read_manifest(path, "link", 3) == {"format": "link", "version": 2, "name": "ไทย"}
    with pytest.raises(ValueError, match="upgrade leantok"):
        read_manifest(path, "link", 1)
    with pytest.raises(ValueError, match='format "tokens"'):
        read_manifest(path, "tokens", 2)
    path.write_bytes(path.read_bytes()[:-3])
    with pytest.raises(ValueError, match="not valid JSON"):
        read_manifest(path, "link", 2)
