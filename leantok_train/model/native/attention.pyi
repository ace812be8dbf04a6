from typing import final

from leantok_train.model.config import LlamaConfig

@final
class Attention:
    def __init__(self, config: LlamaConfig, longest: int, room: dict[str, memoryview]) -> None: ...
    @staticmethod
    def sizes(config: LlamaConfig, longest: int) -> dict[str, int]: ...
