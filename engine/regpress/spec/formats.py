"""The type of a key that names a number or date format."""

from typing import TYPE_CHECKING

from regpress.spec.loader import Located
from regpress.spec.params import Params, fill
from regpress.spec.parts import Word
from regpress.text.number_formats import NumberFormat, format_named

if TYPE_CHECKING:
    NamedFormat = NumberFormat
else:

    class NamedFormat(Word):
        """A name such as `percent`, `$` or `%d %b`. It validates to a `NumberFormat`."""

        @classmethod
        def read(cls, value: Located, params: Params) -> NumberFormat:
            return format_named(Located(fill(value, params), value.place))
