from typing import final

from leantok_train.model.config import LlamaConfig

@final
class Loss:
    def __init__(self, config: LlamaConfig, room: dict[str, memoryview]) -> None: ...
    @staticmethod
    def sizes(config: LlamaConfig) -> dict[str, int]: ...
