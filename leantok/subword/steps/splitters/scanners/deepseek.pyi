from leantok.subword.steps.splitters.scanners.scanner import Scanner

class DeepSeek(Scanner):
    def __init__(self) -> None: ...
