"""Merkle trees over SHA-256, as in RFC 6962 section 2.1. Leaves and inner nodes are hashed apart."""

from __future__ import annotations

from collections.abc import Sequence
from hashlib import sha256


def leaf_hash(chunk: bytes | memoryview) -> bytes:
    """The leaf that stands for `chunk`."""
    state = sha256(b"\x00")
    state.update(chunk)
    return state.digest()


def _node_hash(left: bytes, right: bytes) -> bytes:
    return sha256(b"\x01" + left + right).digest()


def _level_above(level: Sequence[bytes]) -> list[bytes]:
    """Neighbours are joined and an odd last node moves up as it is, which gives the RFC's tree from below."""
    return [_node_hash(level[i], level[i + 1]) if i + 1 < len(level) else level[i] for i in range(0, len(level), 2)]


def merkle_root(leaves: Sequence[bytes]) -> bytes:
    """The root over `leaves`; with none, the hash of the empty string."""
    while len(leaves) > 1:
        leaves = _level_above(leaves)
    return leaves[0] if leaves else sha256().digest()


def audit_path(leaves: Sequence[bytes], index: int) -> list[bytes]:
    """The siblings on the way from leaf `index` to the root, lowest first."""
    path = []
    while len(leaves) > 1:
        if index ^ 1 < len(leaves):
            path.append(leaves[index ^ 1])
        leaves, index = _level_above(leaves), index // 2
    return path


def root_from_path(leaf: bytes, index: int, count: int, path: Sequence[bytes]) -> bytes | None:
    """The root that `path` leads to from leaf `index` of `count`, or None if no such tree has a path of its length."""
    if not 0 <= index < count:
        return None
    node, siblings = leaf, list(reversed(path))
    while count > 1:
        if index ^ 1 < count:
            if not siblings:
                return None
            sibling = siblings.pop()
            node = _node_hash(sibling, node) if index & 1 else _node_hash(node, sibling)
        index, count = index // 2, (count + 1) // 2
    return None if siblings else node
