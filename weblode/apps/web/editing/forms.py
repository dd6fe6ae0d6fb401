"""A form's fields, and how what is typed in each becomes a value of the file."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from weblode.base.errors import WeblodeError
from weblode.base.messages import _
from weblode.base.query import LONGEST_QUERY
from weblode.home import Home
from weblode.settings.digest import BETWEEN_WORDS
from weblode.settings.group import cause_of


@dataclass(frozen=True)
class Field:
    name: str
    label: str
    hint: str = ""
    example: str = ""
    kind: Literal["text", "words", "addresses", "number", "switch", "choice"] = "text"
    required: bool = False
    choices: Callable[[Home], Mapping[str, str]] | None = None  # each value's label

    def shown(self, value: Any) -> str:
        if isinstance(value, list):
            return ("\n" if self.kind == "addresses" else "、").join(value)
        return str(value or "")

    def value_of(self, typed: str) -> Any:
        """Something false for an empty field, which the file leaves out."""
        if len(typed) > LONGEST_QUERY:
            raise self._refusal(_("At most %(most)s characters fit here.", most=LONGEST_QUERY))
        text = "".join(filter(str.isprintable, " ".join(typed.split())))
        if self.kind == "number" and not re.fullmatch(r"\d{0,9}", text):
            raise self._refusal(_("Give a whole number."))
        if self.kind == "words":
            value: Any = list(filter(None, map(str.strip, BETWEEN_WORDS.split(text))))
        else:
            value = {"addresses": text.split(), "switch": bool(text)}.get(self.kind, text)
        if self.required and not value:
            raise self._refusal(_("This must be filled in."))
        return int(text) if self.kind == "number" and text else value

    def _refusal(self, cause: str) -> WeblodeError:
        return WeblodeError(_("%(field)s: %(cause)s", field=_(self.label), cause=cause))


def explain(error: ValidationError, fields: Sequence[Field]) -> str:
    """Each cause, after the label of its field if it has one."""
    labels, causes = {field.name: _(field.label) for field in fields}, []
    for fault in error.errors():
        label = next((labels[part] for part in fault["loc"][::-1] if part in labels), None)
        causes.append(_("%(field)s: %(cause)s", field=label, cause=_cause(fault)) if label else _cause(fault))
    return "\n".join(causes)


def _cause(fault: ErrorDetails) -> str:
    """pydantic words its own messages in English alone."""
    limits = fault.get("ctx", {})
    if fault["type"] == "greater_than_equal":
        return _("Give at least %(least)s.", least=limits["ge"])
    if fault["type"] == "string_too_long":
        return _("At most %(most)s characters fit here.", most=limits["max_length"])
    return cause_of(fault)
