from leantok.subword.steps.splitters.scanners.scanner import Scanner

class Bloom(Scanner):
    def __init__(self) -> None: ...
