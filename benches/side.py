"""The process in which one side of a case runs. Until it has measured, it imports no more than a bare one."""

import sys
import time


def status_bytes(field):
    with open("/proc/self/status", "rb") as status:
        return next(int(line.split()[1]) * 1024 for line in status if line.startswith(field))


class Clock:
    """`with clock:` times its block, and notes the process's peak resident memory when the block ends."""

    def __init__(self):
        self.seconds = 0.0
        self.peak = self.floor = 0
        self.figures = {}

    def __enter__(self):
        self.start = time.perf_counter()

    def __exit__(self, *_):
        self.seconds += time.perf_counter() - self.start
        self.peak = status_bytes(b"VmHWM")

    def count_memory_from_here(self):
        """Leave what the process now holds (say, torch) out of the peak."""
        with open("/proc/self/clear_refs", "w") as file:
            file.write("5")
        self.floor = status_bytes(b"VmRSS")

    def note(self, name, value):
        """Report one more figure, such as a loss or an F1."""
        self.figures[name] = value


def main(source, name, arguments, result_path):
    namespace = {}
    exec(source, namespace)
    clock = Clock()
    outputs = namespace[name](clock, *eval(arguments))

    import hashlib
    import json

    digest = hashlib.sha256()
    for output in outputs or ():
        digest.update(output if isinstance(output, bytes) else ascii(output).encode())
    result = {"digest": None if outputs is None else digest.hexdigest(), **vars(clock)}
    with open(result_path, "w") as file:
        json.dump(result, file)


if __name__ == "__main__":
    main(*sys.argv[1:])
