from typing import Any

from numpy.typing import NDArray

class Perceptron:
    def __new__(
        cls,
        units: NDArray[Any],
        rows: NDArray[Any],
        gold: NDArray[Any],
        starts: NDArray[Any],
        weights: NDArray[Any],
        lags: NDArray[Any],
    ) -> Perceptron: ...
    @property
    def tick(self) -> int: ...
    def learn(self, sentences: list[int], step: int, handicap: int) -> None: ...
