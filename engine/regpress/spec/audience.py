"""Who an entry is built for."""

from enum import Enum, auto


class Audience(Enum):
    """Who an entry is for. It is decided once for each entry, before its document is composed."""

    # Solutions are hidden, and the folder holds no answer and nothing of another student.
    STUDENT = auto()
    # Solutions are shown, and every page is marked as the key.
    INSTRUCTOR = auto()
    # The report has no solutions to show or to hide.
    GENERAL = auto()
