"""Fail or kill an action at each of its file operations in turn, in forked processes.

An audit hook sees what opens, renames, links and removes; a profile hook sees the writes, which are not audited.
"""

import errno
import io
import os
import shutil
import sys
import tempfile
import traceback
from collections import Counter
from pathlib import Path

KILLED, CRASHED = 137, 99
_EVENTS = ("os.rename", "os.link", "os.symlink", "os.remove", "os.mkdir", "os.rmdir", "os.chmod", "os.truncate")
_WRITES_PER_FILE = 3  # later ones are like these


def each_fault(action, folder, kinds=("fail", "kill")):
    """Yield `(kind, operation, status)` after each run of `action` that a fault has met, for the caller to look.

    Only operations below `folder` count. It is put back as it was before each run, and is left as a run with no fault
    leaves it. "fail" raises `OSError` in place of the operation, and "kill" ends the process there with no cleaning
    up. `action` returns an exit status. Call it once beforehand, so that the forks have nothing to import.
    """
    folder = Path(folder).resolve()
    with tempfile.TemporaryDirectory() as scratch:
        saved, log = Path(scratch, "saved"), Path(scratch, "log")
        shutil.copytree(folder, saved, symlinks=True)

        def run(kind=None, number=None):
            shutil.rmtree(folder)
            shutil.copytree(saved, folder, symlinks=True)
            status = _run_forked(action, folder, log, kind, number)
            assert status != CRASHED, f"an exception escaped after {kind} at {log.read_text().splitlines()[-1:]}"
            return status, log.read_text().splitlines()

        status, operations = run()
        assert status == 0 and operations
        for number, operation in enumerate(operations):
            for kind in kinds:
                status, reached = run(kind, number)
                assert len(reached) > number, f"the action did not come to {operation} again"
                yield kind, operation, status
        run()


def _run_forked(action, folder, log, kind, number):
    if process := os.fork():
        return os.waitstatus_to_exitcode(os.waitpid(process, 0)[1])
    status = CRASHED
    try:
        _Saboteur(str(folder), os.open(log, os.O_WRONLY | os.O_CREAT | os.O_TRUNC), kind, number)
        status = action() or 0
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(status)


class _Saboteur:
    def __init__(self, folder, log, kind, number):
        self.folder, self.log, self.kind, self.number = folder, log, kind, number
        self.count, self.writes = 0, Counter()
        sys.addaudithook(self.audit)

    def audit(self, event, args):
        if event in _EVENTS or (event == "open" and args[2] & (os.O_WRONLY | os.O_RDWR)):
            path = args[1] if event in ("os.rename", "os.link", "os.symlink") else args[0]
            self.meet(event, path)

    def profile(self, frame, event, function):
        if event != "c_call":
            return
        if function is os.fsync:
            self.meet("fsync", self.folder)
        elif function.__name__ in ("write", "flush", "close"):
            file = function.__self__
            if isinstance(file, io.BufferedWriter | io.BufferedRandom):
                self.writes[file.name] += function.__name__ == "write"
                if function.__name__ != "write" or self.writes[file.name] <= _WRITES_PER_FILE:
                    self.meet(function.__name__, file.name)

    def meet(self, operation, path):
        if isinstance(path, int) or not os.path.abspath(os.fsdecode(path)).startswith(self.folder):
            return
        os.write(self.log, f"{operation} {os.path.basename(path)}\n".encode())
        self.count += 1
        # The profile hook slows every call, so it is on only from the first operation to the fault.
        sys.setprofile(self.profile if self.number is None or self.count <= self.number else None)
        if self.count - 1 == self.number:
            if self.kind == "kill":
                os._exit(KILLED)
            raise OSError(errno.EIO, os.strerror(errno.EIO))
