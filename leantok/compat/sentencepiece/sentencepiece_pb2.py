"""The messages of `return_type="proto"`, as classes of the `protobuf` package."""

from leantok.compat.sentencepiece.messages import Field, message_classes

_MESSAGES = {
    "SentencePieceText": [
        Field(1, "text", "string"),
        Field(2, "pieces", "SentencePieceText.SentencePiece", repeated=True),
        Field(3, "score", "float"),
    ],
    "SentencePieceText.SentencePiece": [
        Field(1, "piece", "string"),
        Field(2, "id", "uint32"),
        Field(3, "surface", "string"),
        Field(4, "begin", "uint32"),
        Field(5, "end", "uint32"),
    ],
    "NBestSentencePieceText": [Field(1, "nbests", "SentencePieceText", repeated=True)],
}
_CLASSES = message_classes(__name__, _MESSAGES, {})

SentencePieceText = _CLASSES["SentencePieceText"]
NBestSentencePieceText = _CLASSES["NBestSentencePieceText"]
