from leantok.subword.steps.stage import Rewriter

FLAGS: tuple[str, ...]

class SentencePieceNormalizer(Rewriter): ...
