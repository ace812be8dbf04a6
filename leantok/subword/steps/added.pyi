from leantok.subword.steps.description import AddedToken

class Matcher:
    def __new__(cls, tokens: dict[bytes, AddedToken], spaces_are_marks: bool) -> Matcher: ...
