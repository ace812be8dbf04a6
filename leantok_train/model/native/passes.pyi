from typing import final

from leantok_train.model.config import LlamaConfig

@final
class Passes:
    def __init__(self, config: LlamaConfig, longest: int, weights: memoryview, room: dict[str, memoryview]) -> None: ...
    @staticmethod
    def sizes(config: LlamaConfig, longest: int) -> dict[str, int]: ...
    def run(self, ids: memoryview, labels: memoryview, gradients: memoryview | None) -> float: ...
