WHOLE: int
GPT2: int
GPT4: int
CASED: int
FAMILY: int
DIGIT: int
MARKS: int
FINAL_SPACE: int
NO_CONTRACTIONS: int
PORTABLE: int

def split(scanner: int, data: bytes) -> list[str]: ...
def last_cut(scanner: int, data: bytes) -> int: ...
