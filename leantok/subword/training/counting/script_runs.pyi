from array import array

SCRIPTS: tuple[str, ...]

def script_of(code_point: int) -> str: ...
def is_letter_or_mark(code_point: int) -> bool: ...
def combining_marks() -> list[str]: ...
def run_ends(
    data: bytes,
    ends: array[int],
    split_by_unicode_script: bool = True,
    split_by_number: bool = True,
    split_digits: bool = False,
) -> array[int]: ...
