"""Word files (ECMA-376, WordprocessingML): a whole document, or one table."""

from regpress.formats.word.document import write
from regpress.formats.word.single_table import as_word

__all__ = ["as_word", "write"]
