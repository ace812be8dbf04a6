from collections.abc import Mapping, Sequence
from typing import final

from leantok_train.model.config import LlamaConfig

@final
class Decoder:
    def __init__(
        self, config: LlamaConfig, weights: Mapping[str, memoryview], context: int, active_ids: Sequence[int]
    ) -> None: ...
    def forget(self) -> None: ...
    def logits_after(self, ids: Sequence[int]) -> memoryview: ...
