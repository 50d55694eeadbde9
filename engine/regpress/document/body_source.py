"""Prepares a body's file for Jinja2, and finds the mistakes that Jinja2 would report far from their cause."""

import re

from regpress.document.key_only import KEY_MARKS
from regpress.notices.faults import Fault
from regpress.notices.notice import Place
from regpress.text.placeholders import CODE

_RAW = r"\{%-?\s*raw\s*-?%\}.*?\{%-?\s*endraw\s*-?%\}"
# Jinja2's usual comment. A `{#label}` and a macro's `{#1}` start alike, but neither ends in `#}`.
_USUAL_COMMENT = r"\{\#(?:-?\s(?:(?!\{\#[\s\#]).)*?|[^{}\#]+)(?<!\\)\#\}"
_COMMENT = re.compile(
    rf"{_RAW}|\{{\#\#.*?\#\#\}}|{CODE}|(?P<comment>{_USUAL_COMMENT}|<!--.*?(?:-->|\Z))", re.DOTALL | re.MULTILINE
)
_LINE_OF_ITS_OWN = re.compile(
    rf"{_RAW}|^[ \t]*(?P<tag>\{{%(?!-?\s*raw)(?:(?!%\}}).)*?|\{{\#\#(?:(?!\#\#\}}).)*?)(?P<end>-?%\}}|\#\#\}})[ \t]*\n",
    re.DOTALL | re.MULTILINE,
)
_PAIRED = re.compile(rf"{_RAW}|\{{\#\#.*?\#\#\}}|\{{%[-+]?\s*(?P<end>end)?(?P<name>if|for|call|macro)\b", re.DOTALL)
_TAG_ON_ONE_LINE = re.compile(rf"{_RAW}|\{{\#\#.*?\#\#\}}|(?P<tag>\{{[{{%][^\n]*?[%}}]\}})", re.DOTALL)
_INCLUDE = re.compile(r"\{%[-+]?\s*include\b")
# Follows an included file, whose last line break Jinja2 drops.
_LINE_END = "\U0010fff6"
_NEEDLESS_LINE_END = re.compile(rf"(^|{_LINE_END})([{KEY_MARKS}]*){_LINE_END}", re.MULTILINE)
_STRING = re.compile(r""""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'""")


def _place(match: re.Match[str], file: str) -> Place:
    return Place(file, match.string.count("\n", 0, match.start()) + 1)


def _without_comments(source: str, file: str) -> str:
    """Return the source with every comment as an empty `{## ... ##}`, so that nothing in it runs."""

    def hidden(match: re.Match[str]) -> str:
        if not match["comment"]:
            return match[0]
        if match[0].startswith("<!--") and not match[0].endswith("-->"):
            raise Fault("unclosed_comment", "this comment is never closed; end it with -->", at=_place(match, file))
        line_breaks = "\n" * match[0].count("\n")
        return "{##" + line_breaks + " ##}"

    return _COMMENT.sub(hidden, source)


def _check_closed(source: str, file: str) -> None:
    opened: list[re.Match[str]] = []
    for tag in _PAIRED.finditer(source):
        if not tag["name"]:
            continue
        if not tag["end"]:
            opened.append(tag)
        elif opened and opened[-1]["name"] == tag["name"]:
            opened.pop()
        else:
            return  # Jinja2 reports a surplus end at its own line.
    if opened:
        raise Fault(
            "unclosed_tag",
            "this {{% {name} %}} is never closed; add {{% end{name} %}}",
            name=opened[-1]["name"],
            at=_place(opened[-1], file),
        )


def explain_syntax_error(source: str, file: str, line: int) -> None:
    """Raises a plainer fault if a quote or a bracket is left open in a tag, at or above the line of Jinja2's error."""
    for match in _TAG_ON_ONE_LINE.finditer(source):
        tag = match["tag"] or ""
        place = _place(match, file)
        if place.line > line:
            return
        outside_strings = _STRING.sub("", tag)
        if re.search("[“”‘’]", outside_strings):
            raise Fault("curly_quotes", '{tag} has curly quotes; type straight ones, as in "main"', tag=tag, at=place)
        if re.search(r"""[(\[,=]\s*["']|["']\s*[)\],]""", outside_strings):
            raise Fault("unclosed_quote", "a quotation mark is missing in {tag}; add it", tag=tag, at=place)
        if place.line == line and outside_strings.count("(") > outside_strings.count(")"):
            raise Fault("unclosed_bracket", "a closing bracket is missing in {tag}; add it", tag=tag, at=place)


def _without_line_break(match: re.Match[str]) -> str:
    if not match["tag"]:
        return match[0]
    tag = f"{match['tag']}\n{match['end']}"
    if _INCLUDE.match(tag) and match["end"] == "%}":
        return tag + '{{ "' + _LINE_END + '" }}'
    return tag


def with_lines_ended(text: str) -> str:
    """Ends the last line of each included file with a line break, unless it has one."""
    count = 1
    while count:
        text, count = _NEEDLESS_LINE_END.subn(r"\1\2", text)
    return text.replace(_LINE_END, "\n")


def prepared(source: str, file: str) -> str:
    """Return a body's source ready for Jinja2, or raise a fault if a tag or comment is never closed.

    A line that holds only a tag leaves no blank line behind: its line break moves inside the tag.
    """
    text = _without_comments(source.replace("\r\n", "\n").replace("\r", "\n"), file)
    _check_closed(text, file)
    if text.endswith("\n\n"):
        # Jinja2 drops one line break, and the blank line must still end the file's last paragraph.
        text += "\n"
    return _LINE_OF_ITS_OWN.sub(_without_line_break, text)
