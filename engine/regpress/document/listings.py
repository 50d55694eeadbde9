"""Code as a listing, highlighted by Pygments."""

from collections.abc import Iterator

from regpress.document.nodes import Listing, StyledCode
from regpress.notices.notice import Place

_UNHIGHLIGHTED = ("", "output", "text")


def _styled(code: str, language: str) -> Iterator[StyledCode]:
    from pygments.lexers import get_lexer_by_name
    from pygments.token import Comment, Keyword, Name, Number, String
    from pygments.util import ClassNotFound

    try:
        lexer = get_lexer_by_name(language, stripnl=False, ensurenl=False)
    except ClassNotFound:
        yield StyledCode("", code)
        return
    styles = {
        Comment: "comment",
        String: "string",
        Number: "number",
        Keyword: "keyword",
        Name.Tag: "name",
        Name.Function: "name",
    }
    for token, text in lexer.get_tokens(code):
        yield StyledCode(next((style for family, style in styles.items() if token in family), ""), text)


def listing(code: str, language: str, place: Place | None = None) -> Listing:
    """Return the code as a highlighted listing. A language that Pygments does not know is left plain."""
    code = code.expandtabs(4).rstrip("\n")
    pieces = [StyledCode("", code)] if language in _UNHIGHLIGHTED else _styled(code, language)
    lines: list[list[StyledCode]] = [[]]
    for style, text in pieces:
        for index, part in enumerate(text.split("\n")):
            if index:
                lines.append([])
            if part:
                lines[-1].append(StyledCode(style, part))
    return Listing(text=code, language=language, lines=tuple(map(tuple, lines)), place=place)
