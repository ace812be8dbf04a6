"""Thai learns from gold alone: it is small and often cuts one string two ways, so a teacher gains next to nothing."""

from leantok.words.learned.model import SegmenterModel, gap_reader, pack_model
from leantok.words.learned.training import learn_weights
from recipes.data import Data


def make(data: Data) -> SegmenterModel:
    gold = data.gold("th-tud-train") + data.gold("th-wisesight-train")
    weights = learn_weights(gold, gap_reader("th", None, (), joins_spaces=False))
    return pack_model("th", (), {"weights": weights}, None, version=2)
