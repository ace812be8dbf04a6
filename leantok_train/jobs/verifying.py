"""`verify`: check every link of a run and, if asked, recompute it."""

from __future__ import annotations

import warnings
from collections.abc import Iterator

from leantok_train.record.chain import WEIGHTS, Chain, StrPath
from leantok_train.record.verification import BROKEN, HOLDS, Files, Verdict, first_break


def verify(
    run: StrPath,
    *,
    replay: bool | tuple[int | None, int | None] = False,
    sources: StrPath | None = None,
    threads: int | None = None,
    device: str | None = None,
) -> Verdict:
    """Check the hashes of the run in the folder `run`, and name the first link that is broken.

    `replay` also recomputes it: everything, or `(a, b)`, from the checkpoint of step `a` (or 0) to that of step `b`.
    Text from outside the folder is checked if it is still in its place; if not, there is a warning, and the verdict
    lists it as `unchecked`. Given `sources`, a folder to look in as well, it must be found.
    """
    chain = Chain.open(run)
    files = Files(chain, sources)
    if complaint := first_break(chain, files):
        return Verdict(BROKEN, complaint)
    for file in files.absent:
        message = f"the source {file.path} (sha256 {file.digest.sha256}) is not here, so it was not checked"
        warnings.warn(f"{message}; --sources names a folder that has it", stacklevel=2)

    extent = "only hashes were checked; --replay also recomputes the weights"
    if replay:
        from leantok_train.jobs.replay import replay as recompute  # with every job and stage

        if not (verdict := recompute(chain, replay, files.found, threads, device)):
            return verdict
        extent = verdict.message
    unchecked = tuple(file.path for file in files.absent)
    return Verdict(HOLDS, "\n".join([*_summary(chain, unchecked), extent]), unchecked)


def _summary(chain: Chain, unchecked: tuple[str, ...]) -> Iterator[str]:
    yield f"{len(chain.links)} links, the last with hash {chain.head}"
    if chain.finished:
        yield f"{WEIGHTS} has sha256 {chain.links[-1].outputs['model'].digest.sha256}"
    else:
        yield f"the run is unfinished, at step {chain.step}"
    for path in unchecked:
        yield f"not checked: {path} is not here, so nothing shows that the run was made from it"
