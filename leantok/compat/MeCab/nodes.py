"""The nodes of the best path, under MeCab's names."""

from __future__ import annotations

from itertools import pairwise

from leantok.words.mecab.output import Token, tokens
from leantok.words.mecab.search import MecabEngine
from leantok.words.mecab.settings import Settings

MECAB_NOR_NODE, MECAB_UNK_NODE, MECAB_BOS_NODE, MECAB_EOS_NODE, MECAB_EON_NODE = range(5)
LEFT_ID, RIGHT_ID, POS_ID, COST = range(4)  # in what `MecabEngine.lexeme` gives


def byte_length(text: str) -> int:
    return len(text.encode("utf-8", "surrogatepass"))


class Morpheme(Token):
    """What the nodes of every binding have. MeCab counts lengths in bytes."""

    __slots__ = ()

    @property
    def length(self) -> int:
        return byte_length(self.surface)

    @property
    def rlength(self) -> int:
        return byte_length(self.white_space + self.surface)

    @property
    def posid(self) -> int:
        return self._lexeme()[POS_ID]

    @property
    def char_type(self) -> int:
        return self.engine.dictionary.class_of(self.surface[0]) if self.surface else 0

    @property
    def stat(self) -> int:
        return MECAB_UNK_NODE if self.engine.is_unknown(self.number) else MECAB_NOR_NODE

    def _lexeme(self) -> tuple[int, int, int, int]:
        return self.engine.lexeme(self.number)


class Node(Morpheme):
    """A word in the chain that `parseToNode` gives. Its `owner` is the `Sentence`."""

    __slots__ = ("_cost", "_start", "next", "prev")
    _cost: int
    _start: int
    prev: Node | None
    next: Node | None
    isbest = 1
    alpha = beta = prob = 0.0  # MeCab too sets them only for marginal probabilities

    @property
    def feature(self) -> str:
        return self.engine.line(self.number)

    @property
    def lcAttr(self) -> int:
        return self._lexeme()[LEFT_ID]

    @property
    def rcAttr(self) -> int:
        return self._lexeme()[RIGHT_ID]

    @property
    def wcost(self) -> int:
        return self._lexeme()[COST]

    @property
    def cost(self) -> int:
        """Of the path up to here."""
        if not hasattr(self, "_cost"):
            self._add_up()
        return self._cost

    @property
    def start(self) -> int:
        """The offset of its first byte."""
        if not hasattr(self, "_start"):
            self._add_up()
        return self._start

    def _add_up(self) -> None:
        """Few programs read costs and offsets, so those of the whole chain are found at the first request."""
        sentence = self.owner
        first, last = sentence.nodes[0], sentence.nodes[-1]
        first._cost = first._start = 0
        for before, node in pairwise(sentence.nodes):
            connection = sentence.engine.dictionary.connection(before.rcAttr, node.lcAttr)
            penalty = sentence.settings.space_penalties.get(node.posid, 0) if node.white_space else 0
            node._cost = before._cost + connection + node.wcost + penalty
            node._start = before._start + before.length + node.rlength - node.length
        last._start = byte_length(sentence.text)


class Boundary(Node):
    """The node before the first word, or after the last."""

    __slots__ = ("stat",)
    stat: int

    def __init__(self, sentence: Sentence, stat: int) -> None:
        self.owner, self.stat = sentence, stat
        self.surface = self.white_space = ""
        self.prev = self.next = None

    @property
    def feature(self) -> str:
        return self.owner.settings.values.get("bos-feature", "")

    def _lexeme(self) -> tuple[int, int, int, int]:
        return 0, 0, 0, 0


class Sentence:
    """A text, and the chain of its nodes."""

    def __init__(self, engine: MecabEngine, settings: Settings, text: str) -> None:
        self.engine, self.settings, self.text = engine, settings, text
        self.nodes = [Boundary(self, MECAB_BOS_NODE), *tokens(engine, text, Node, self), Boundary(self, MECAB_EOS_NODE)]
        for before, node in pairwise(self.nodes):
            before.next, node.prev = node, before
