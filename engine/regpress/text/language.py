"""The reader's language, which holds for whatever is written inside `with in_language(...)`."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple

# Each has a folder under words/.
LANGUAGES = {"en": "English", "es": "Spanish", "de": "German", "fr": "French", "pt": "Portuguese"}


class Language(NamedTuple):
    """A language, and a spec's changes to its words.

    `tag` is such as `pt` or `pt-BR`. `words` are a spec's own entries, each with its key in the catalogue.
    """

    tag: str = "en"
    words: tuple[tuple[str, str], ...] = ()

    @property
    def code(self) -> str:
        """The tag without its region."""
        return self.tag.partition("-")[0]

    def is_singular(self, count: float) -> bool:
        """Return whether a noun is singular after this count. French and Portuguese say "1,5 point" and "0,5 ponto"."""
        return count < 2 if self.code in ("fr", "pt") else count == 1


ENGLISH = Language()
_current = ContextVar("language", default=ENGLISH)


def current_language() -> Language:
    return _current.get()


@contextmanager
def in_language(language: Language) -> Iterator[None]:
    """Set the reader's language inside the block, for this thread alone and for the processes that it forks."""
    earlier = _current.set(language)
    try:
        yield
    finally:
        _current.reset(earlier)
