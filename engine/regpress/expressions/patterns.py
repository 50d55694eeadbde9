"""R's regular expressions and replacements, put into the terms of the `regex` library."""

import re
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from regpress.notices.faults import Fault, unknown

if TYPE_CHECKING:
    import regex

_NO_BREAK_SPACES = r"\xa0\u2007\u202f"
# The members of R's named classes in a UTF-8 locale.
_CLASSES = {
    "alpha": r"\p{Alphabetic}",
    "digit": "0-9",
    "alnum": r"\p{Alphabetic}\p{Nd}",
    "upper": r"\p{Uppercase}",
    "lower": r"\p{Lowercase}",
    "space": r"\t-\r \u1680\u2000-\u2006\u2008-\u200a\u2028\u2029\u205f\u3000",
    "blank": r"\t \u1680\u2000-\u2006\u2008-\u200a\u205f\u3000",
    "punct": r"\p{P}\p{S}\p{No}" + _NO_BREAK_SPACES,
    "cntrl": r"\p{Cc}",
    "xdigit": "0-9A-Fa-f",
    "graph": r"\p{L}\p{M}\p{N}\p{P}\p{S}\p{Cf}" + _NO_BREAK_SPACES,
    "print": r"\p{L}\p{M}\p{N}\p{P}\p{S}\p{Cf}\p{Zs}",
}
_OUTSIDE_BRACKETS = {
    r"\d": "[0-9]",
    r"\D": "[^0-9]",
    r"\s": f"[{_CLASSES['space']}]",
    r"\S": f"[^{_CLASSES['space']}]",
    r"\<": r"\m",
    r"\>": r"\M",
    "$": r"\Z",
}
_TOKEN = re.compile(r"\\.|\[\^?\]?(?:\[:\w+:\]|[^\]])*\]|.", re.DOTALL)
_MEMBER = re.compile(r"\[:(\w+):\]|[\\\[]")
_REPEAT_IN_A_REPEAT = re.compile(r"\([^()]*[+*][^()]*\)[+*{]")
_LAZY_REPEAT = re.compile(r"[*+?}]\?")
_LOOKS_AROUND = re.compile(r"\\[bB<>K]|\(\?<?[=!]")
_ESCAPE = re.compile(r"\\(.?)", re.DOTALL)


class Pattern(NamedTuple):
    """A pattern as a user wrote it, with R's three switches."""

    source: str
    ignore_case: bool
    fixed: bool
    perl: bool

    def finder(self) -> Callable[[str], object]:
        """Return a function whose result is true for a text that the pattern occurs in."""
        if self.fixed:
            return lambda word: self.source in word
        return self._compiled().search

    def replacer(self, replacement: str, *, only_first: bool) -> Callable[[str], str]:
        if self.fixed:
            return lambda word: word.replace(self.source, replacement, 1 if only_first else -1)
        compiled = self._compiled()
        template = _ESCAPE.sub(partial(self._in_template, groups=compiled.groups), replacement)
        if only_first:
            return lambda word: compiled.sub(template, word, 1)
        if compiled.search("") or _LOOKS_AROUND.search(self.source):
            return lambda word: compiled.sub(_once_at_each_place(template), word)
        return partial(compiled.sub, template)

    def _compiled(self) -> "regex.Pattern[str]":
        import regex

        if _REPEAT_IN_A_REPEAT.search(self.source):
            raise Fault(
                "unsupported_pattern",
                "the pattern {source:quoted} has a repeat inside a repeat, which can take for ever; simplify it",
                source=self.source,
            )
        flags = regex.IGNORECASE if self.ignore_case else 0
        if self.perl:
            translated = self.source
            flags |= 0 if r"\p" in self.source.lower() else regex.ASCII
        else:
            translated = "".join(map(self._translated, _TOKEN.findall(self.source)))
            flags |= regex.DOTALL
            # Of several alternatives R takes the longest, where Perl takes the first.
            if "|" in self.source and not _LAZY_REPEAT.search(self.source):
                flags |= regex.POSIX
        try:
            return regex.compile(translated, flags)
        except (regex.error, ValueError, OverflowError, RecursionError) as error:
            raise Fault(
                "invalid_pattern",
                "{source:quoted} is not a pattern ({error}); for plain text add fixed = TRUE",
                source=self.source,
                error=error,
            ) from None

    def _translated(self, token: str) -> str:
        if not token.startswith("[") or token == "[":
            return _OUTSIDE_BRACKETS.get(token, token)
        if re.fullmatch(r"\[:\w+:\]", token):
            raise Fault("bare_class", "a named class goes inside brackets of its own; write [{token}]", token=token)
        if re.search(r"\\[dswDSW]", token):
            raise Fault(
                "escape_in_brackets",
                "R reads a backslash in {token} as itself; add perl = TRUE, or write [:digit:] for \\d, "
                "[:space:] for \\s and [:alnum:]_ for \\w there",
                token=token,
            )
        return "[" + _MEMBER.sub(_members, token[1:])

    def _in_template(self, escape: re.Match[str], groups: int) -> str:
        character = escape[1]
        if character == "0" or (self.perl and character in ("U", "L", "E")):
            raise Fault(
                "invalid_replacement",
                "a replacement cannot hold {escape}; use a numbered group, toupper() or tolower()",
                escape=escape[0],
            )
        if character.isdecimal():
            return rf"\g<{character}>" if int(character) <= groups else ""
        return r"\\" if character == "\\" else character


def _members(match: re.Match[str]) -> str:
    name = match[1]
    if name is None:
        return "\\" + match[0]
    if name not in _CLASSES:
        raise unknown("class of characters", name, _CLASSES)
    return _CLASSES[name]


def _once_at_each_place(template: str) -> Callable[["regex.Match[str]"], str]:
    """Return a replacing function for one text. Like R, it skips an empty match where the one before it ended."""
    last_end = -1

    def replaced(match: "regex.Match[str]") -> str:
        nonlocal last_end
        if match.end() == last_end:
            return ""
        last_end = match.end()
        return match.expand(template)

    return replaced
