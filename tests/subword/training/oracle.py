"""BPE training as it is defined, too slow for anything but a test."""

from collections import Counter
from itertools import pairwise

from leantok import ChunkCounts


def learn(chunks, wanted, first_id=256, accept=lambda left, right: True, record=lambda left, right: None):
    """The merges for `chunks`, pairs of a sequence of IDs and its count."""
    chunks, merges = [(list(ids), count) for ids, count in chunks], []
    while len(merges) < wanted:
        pairs = Counter()
        for ids, count in chunks:
            for pair in pairwise(ids):
                pairs[pair] += count
        allowed = [pair for pair in pairs if accept(*pair)]
        if not allowed:
            break
        best = min(allowed, key=lambda pair: (-pairs[pair], pair))
        for ids, _ in chunks:
            for i, _ in enumerate(ids):
                if tuple(ids[i : i + 2]) == best:
                    ids[i : i + 2] = [first_id + len(merges)]
        merges.append(best)
        record(*best)
    return merges


def counts_of(mapping):
    counts = ChunkCounts()
    for chunk, count in mapping.items():
        counts.add(chunk, count)
    return counts


def learned(tokenizer):
    """The tokens after the bytes, in the order of their merges."""
    ranks = tokenizer.mergeable_ranks()
    return sorted(ranks, key=ranks.get)[256:]
