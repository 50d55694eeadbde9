"""The settings of live sources, and the secrets that they may take from the environment."""

import os
import re
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any
from urllib.parse import parse_qsl, quote, unquote

from pydantic_core import core_schema

from regpress.notices.faults import Fault
from regpress.spec.loader import Located
from regpress.spec.params import Params, fill, shown
from regpress.spec.parts import Filled, Part, Word, key
from regpress.spec.validation import validate


class Secret(Part):
    """A value kept out of the spec."""

    env: Word = key(..., "The environment variable that holds the value.")

    def check(self) -> None:
        if not re.fullmatch(r"[A-Za-z_]\w*", self.env):
            raise Fault(
                "invalid_variable_name",
                "`env` takes the name of an environment variable, such as DATABASE_URL, not its value",
            )


if TYPE_CHECKING:
    TextOrSecret = Secret | Filled
    Address = Secret | Filled
else:

    class TextOrSecret(Filled):
        """Text, or {env: NAME}."""

        @classmethod
        def __get_pydantic_core_schema__(cls, *_: Any) -> core_schema.CoreSchema:
            def read(raw: Any, info: core_schema.ValidationInfo) -> Any:
                params = info.context or {}
                return cls.read(raw, params) if isinstance(raw, Located) else validate(Secret, raw, params)

            return core_schema.with_info_plain_validator_function(read)

        @classmethod
        def __get_pydantic_json_schema__(cls, *_: Any) -> dict[str, Any]:
            return {"anyOf": [{"type": "string"}, Secret.model_json_schema()]}

        @classmethod
        def read(cls, value: Located, params: Params) -> Any:
            if re.match(r"[\w+]+://[^/@]*:[^/]*@|.*[?&;](password|pwd)=", value, re.IGNORECASE):
                raise Fault(
                    "password_in_spec",
                    "this holds a password; put the whole value in a variable and write {{env: NAME}}",
                )
            return cls(fill(value, params, cls.prepare), value.place)

        prepare = staticmethod(shown)

    class Address(TextOrSecret):
        """A URL, in which parameters are percent-encoded."""

        prepare = staticmethod(lambda value: quote(shown(value), safe=""))


def revealed(setting: TextOrSecret) -> str:
    if not isinstance(setting, Secret):
        return str(setting)
    if not (value := os.environ.get(setting.env, "").strip()):
        raise Fault(
            "variable_not_set",
            "the environment variable {env} is not set; set it where the build runs",
            env=setting.env,
            at=setting,
        )
    return value


def public_name(setting: TextOrSecret) -> str:
    return f"env:{setting.env}" if isinstance(setting, Secret) else str(setting)


def scrubbed(message: str, settings: Iterable[TextOrSecret]) -> str:
    """Return a message from another program, without any secret or part of one."""
    pieces: set[str] = set()
    for value in (revealed(setting) for setting in settings if isinstance(setting, Secret)):
        rest = value.partition("://")[2] or value
        pieces.add(value)
        pieces.update(re.split(r"[:/@?&=;\s]+", rest))
        pieces.update(argument for _, argument in parse_qsl(rest.partition("?")[2]))
    for piece in sorted({*pieces, *map(unquote, pieces)} - {""}, key=len, reverse=True):
        pattern = re.escape(piece)
        if len(piece) < 6:
            # A short piece is also part of many innocent words.
            pattern = rf"(?<!\w){pattern}(?!\w)"
        message = re.sub(pattern, "***", message)
    return " ".join(message.split())
