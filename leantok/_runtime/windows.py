"""The calls to Windows for which Python has none. Only Windows imports this."""

from __future__ import annotations

import sys

if sys.platform == "win32":
    import ctypes
    import msvcrt
    import os
    from ctypes import wintypes

    GENERIC_READ = 0x8000_0000
    SHARE_READ_WRITE_AND_DELETE = 0x7  # renaming counts as deleting
    OPEN_EXISTING = 3
    THIS_PROCESS = INVALID_HANDLE = wintypes.HANDLE(-1).value

    class _MemoryCounters(ctypes.Structure):  # PROCESS_MEMORY_COUNTERS
        _fields_ = (
            ("size", wintypes.DWORD),
            ("page_faults", wintypes.DWORD),
            ("peak_working_set", ctypes.c_size_t),
            ("working_set", ctypes.c_size_t),
            ("pools_and_page_file", ctypes.c_size_t * 6),
        )

    _kernel32 = ctypes.WinDLL("kernel32", use_last_error=True)  # our own, so no other user sees these signatures
    _memory_info, _create_file = _kernel32.K32GetProcessMemoryInfo, _kernel32.CreateFileW
    _memory_info.argtypes = wintypes.HANDLE, ctypes.POINTER(_MemoryCounters), wintypes.DWORD
    _create_file.argtypes = (
        *(wintypes.LPCWSTR, wintypes.DWORD, wintypes.DWORD, wintypes.LPVOID),
        *(wintypes.DWORD, wintypes.DWORD, wintypes.HANDLE),
    )
    _create_file.restype = wintypes.HANDLE

    def memory_counters() -> _MemoryCounters:
        counters = _MemoryCounters(ctypes.sizeof(_MemoryCounters))
        if not _memory_info(THIS_PROCESS, counters, counters.size):
            raise ctypes.WinError(ctypes.get_last_error())
        return counters

    def open_renamable(path: str | os.PathLike[str], flags: int) -> int:
        """An opener for reading. Unlike Python's own, it lets the file be renamed while it is open or mapped."""
        handle = _create_file(
            os.fsdecode(path), GENERIC_READ, SHARE_READ_WRITE_AND_DELETE, None, OPEN_EXISTING, 0, None
        )
        if handle == INVALID_HANDLE:
            code = ctypes.get_last_error()
            raise OSError(None, ctypes.FormatError(code), os.fspath(path), code)
        return msvcrt.open_osfhandle(handle, os.O_RDONLY | os.O_NOINHERIT)
