"""What lets the fuzzer and the sanitizer see inside our binary files."""

import mmap
import os
import random

from leantok._runtime.mapped import HEADER, MAGIC, Tables, pack_tables

ANONYMOUS = -1  # the descriptor of a mapping of no file


class Unmapped(bytes):
    """A file read onto the heap, where AddressSanitizer sees a read past its end. In a mapping it does not."""

    __slots__ = ()

    def __new__(cls, descriptor, length, **_options):
        if descriptor == ANONYMOUS:
            return bytearray(length)
        return super().__new__(cls, os.pread(descriptor, os.fstat(descriptor).st_size, 0))

    def __enter__(self):
        return self

    def __exit__(self, *_exception):
        pass

    def madvise(self, *_arguments):
        pass


def guard_sections():
    """Give each mapped file, and each section of a container, an allocation of its own."""
    open_tables = Tables.__init__

    def open_apart(tables, *arguments):
        open_tables(tables, *arguments)
        tables._sections = {name: memoryview(bytes(section)) for name, section in tables._sections.items()}

    Tables.__init__, mmap.mmap = open_apart, Unmapped


def mutate_section(data, most, seed, mutate):
    """Change one section of a container, small ones as often as large ones, and make header and checksum right.

    Other input, and one container in ten, is changed as plain bytes.
    """
    choice = random.Random(seed)
    if not data.startswith(MAGIC) or len(data) < HEADER.size or choice.random() < 0.1:
        return mutate(data, most)
    _, kind, version, *_ = HEADER.unpack_from(data)
    try:
        tables = Tables.from_bytes(data, kind.rstrip(b"\0").decode(), version)
        sections = {name: bytes(content) for name, content in tables._sections.items()}
        name, old = choice.choice([*sections.items()])
        new = mutate(old, len(old) + 64)
        sections[name] = new if choice.random() < 0.2 else (new + old[len(new) :])[: len(old)]
        return pack_tables(tables.kind, version, sections)[:most]
    except (ValueError, IndexError):
        return mutate(data, most)
