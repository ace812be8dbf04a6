from leantok.subword.steps.description import Step
from leantok.subword.steps.splitters.scanners.scanner import Scanner

class Runs(Scanner):
    def __init__(self, step: Step) -> None: ...
