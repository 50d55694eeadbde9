"""The type of a key that names a number or date format."""

from typing import TYPE_CHECKING

from regpress.spec.loader import Located
from regpress.spec.params import Params, fill
from regpress.spec.parts import Word
from regpress.text.number_formats import Format, format_named

if TYPE_CHECKING:
    NamedFormat = Format
else:

    class NamedFormat(Word):
        """A name such as `percent`, `$` or `%d %b`. It validates to a `Format`."""

        @classmethod
        def read(cls, value: Located, params: Params) -> Format:
            return format_named(Located(fill(value, params), value.place))
