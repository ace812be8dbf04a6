"""A large JSON object or array, a slice at a time.

Parsed whole, the tokens and merges of a `tokenizer.json` take ten times the memory of the tables made from them. This
only finds the commas between members; the `json` module still parses and checks every byte.
"""

import json
import re

cdef enum:
    SLICE = 1 << 16  # bytes


cdef Py_ssize_t end_of_members(bytes data, Py_ssize_t start, Py_ssize_t least) noexcept:
    """From the start of a member: the first comma beside it that is `least` bytes on, else the closing bracket."""
    cdef const char* text = data
    cdef Py_ssize_t i = start, depth = 0, size = len(data)
    while i < size:
        if text[i] == b'"':
            i += 1
            while i < size and text[i] != b'"':
                i += 1 + (text[i] == b"\\")
        elif text[i] in b"[{":
            depth += 1
        elif text[i] in b"]}":
            if not depth:
                return i
            depth -= 1
        elif text[i] == b"," and not depth and i - start >= least:
            return i
        i += 1
    return size


def find_value(bytes data not None, Py_ssize_t opening, str key, str brackets):
    """In the object at `opening`, the offset of the value of `key` if that opens with such a bracket; or -1."""
    member = re.compile(rf'\s*"{key}"\s*:\s*[{re.escape(brackets)}]'.encode())
    while 0 <= opening < len(data) and data[opening] in b"{,":
        found = member.match(data, opening + 1)
        if found:
            return found.end() - 1
        opening = end_of_members(data, opening + 1, 0)
    return -1


cdef class Slices:
    """Iterates over the object or array that opens at `start`, as dicts or lists of its members."""

    cdef bytes data
    cdef readonly Py_ssize_t start, stop

    def __cinit__(self, bytes data not None, size_t start):
        self.data, self.start, self.stop = data, start, end_of_members(data, start + 1, len(data))

    def __iter__(self):
        cdef Py_ssize_t end, start = self.start
        opening, closing = self.data[start:start + 1], self.data[self.stop:self.stop + 1]
        while start < self.stop:
            end = end_of_members(self.data, start + 1, SLICE)
            try:
                members = json.loads((opening + self.data[start + 1:end] + closing).decode())
            except (json.JSONDecodeError, UnicodeDecodeError) as error:
                raise ValueError(f"not valid JSON in UTF-8, counting from byte {start:,}: {error}") from None
            yield members
            start = end
