from leantok.subword.steps.splitters.scanners.scanner import Scanner

class Cased(Scanner):
    def __init__(self, *, digits: int, contractions: bool, slashes: bool) -> None: ...

class Kimi(Cased):
    def __init__(self) -> None: ...
