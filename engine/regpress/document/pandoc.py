"""Block syntax that R Markdown's authors know from Pandoc: lettered lists, page breaks and vertical space."""

import re

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, list_block

# A capital with a full stop is more often an initial, and "p. 3" a page.
_MARKER = re.compile(r"(?!p\. \d|[A-Z]\.)(?P<open>\(?)(?P<name>[ivx]{2,4}|[a-zA-Z])(?P<close>[.)])(?=[ \t])")
_ROMAN = [tens + ones for tens in ("", "x") for ones in ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")]
_LAYOUT = re.compile(
    r"\\(?:newpage|clearpage|pagebreak|vspace\*?\{(?P<length>\d\d?(?:\.\d+)?(?:cm|in|em)|\d{1,3}(?:mm|pt))\})[ \t]*$"
)


def _at(state: StateBlock, line: int, pattern: re.Pattern[str]) -> re.Match[str] | None:
    start = state.bMarks[line] + state.tShift[line]
    return None if state.is_code_block(line) else pattern.match(state.src, start, state.eMarks[line])


def _markers(state: StateBlock, first: re.Match[str], start: int, end: int) -> list[re.Match[str]]:
    """Return the markers that may belong to one list: at the same indent, with the same punctuation."""
    found = [first]
    indent = state.sCount[start]
    for line in range(start + 1, end):
        if state.isEmpty(line) or state.sCount[line] > indent:
            continue
        marker = _at(state, line, _MARKER) if state.sCount[line] == indent else None
        if marker and marker.group("open", "close") == first.group("open", "close"):
            found.append(marker)
        elif marker or state.isEmpty(line - 1):
            break
    return found


def _style(first: re.Match[str]) -> dict[str, object]:
    name = first["name"]
    bracketed = first["close"] == ")"
    if name == "i" or (len(name) > 1 and name in _ROMAN):
        return {"start": _ROMAN.index(name), "numerals": "i", "bracketed": bracketed}
    start = ord(name[0].lower()) - ord("a") + 1
    return {"start": start, "numerals": "A" if name.isupper() else "a", "bracketed": bracketed}


def _lettered_list(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    first = _at(state, start, _MARKER)
    if not first or first.group("open", "close") == ("(", "."):
        return False
    markers = _markers(state, first, start, end)
    if silent:
        # In running text, a line that happens to begin with "(a)" starts no list.
        return first["name"] in ("a", "A", "i") and (len(markers) > 1 or state.listIndent >= 0)
    # CommonMark's own rule does the work, on a text whose markers are numbers of the same width.
    source = state.src
    opening = len(state.tokens)
    ends = [0, *(marker.end() for marker in markers)]
    pieces = [source[after : marker.start()] + "1.".zfill(len(marker[0])) for after, marker in zip(ends, markers)]
    state.src = "".join(pieces) + source[ends[-1] :]
    is_list = list_block(state, start, end, False)
    state.src = source
    if is_list:
        state.tokens[opening].meta |= _style(first)
    return is_list


def _layout_command(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    command = _at(state, start, _LAYOUT)
    if command and not silent:
        token = state.push("space" if command["length"] else "page_break", "", 0)
        token.map = [start, start + 1]
        token.meta = command.groupdict()
        state.line = start + 1
    return bool(command)


def pandoc_plugin(markdown: MarkdownIt) -> None:
    markdown.block.ruler.after("list", "lettered_list", _lettered_list, {"alt": ["paragraph"]})
    markdown.block.ruler.after("list", "layout_command", _layout_command, {"alt": ["paragraph"]})
