# SPDX-License-Identifier: GPL-3.0-or-later
"""Reads a table into a section, and back, from what the section's fields declare.

A field is `key: Annotated[type, Value, When...] = default`. With no default, it must be given.
"""

import re
from collections.abc import Callable, Mapping
from dataclasses import MISSING, dataclass, fields
from datetime import datetime
from pathlib import Path
from typing import Any, ClassVar, get_type_hints

from ..support.errors import InputError
from .hints import suggestion
from .values import Value, is_list, refusal, spelling


@dataclass(frozen=True)
class Section:
    """A table of the description."""

    always_on: ClassVar[bool] = False  # with its defaults, if the description leaves it out

    @classmethod
    def title(cls) -> str:
        """Its heading: clutter_map for ClutterMap."""
        return re.sub(r"\B([A-Z])", r"_\1", cls.__name__).lower()

    def check(self, name: str) -> None:
        """Refuses keys that contradict each other. `name` is the section's, for messages."""

    def as_given(self, key: str) -> Any:
        """The value that a description would give the key."""
        return getattr(self, key)


@dataclass(frozen=True)
class When:
    """The case in which a key applies. With `needed`, it must then be given."""

    case: str
    holds: Callable[[Any], bool]
    needed: bool = False


def when(key: str, *choices: str, needed: bool = False) -> When:
    case = f"with {key} = " + " or ".join(f'"{choice}"' for choice in choices)
    return When(case, lambda section: getattr(section, key) in choices, needed)


def without(key: str, needed: bool = False) -> When:
    return When(f"without {key}", lambda section: getattr(section, key) is None, needed)


@dataclass(frozen=True)
class Key:
    value: Value
    cases: tuple[When, ...]
    default: Any

    def applies(self, section: Section) -> bool:
        return all(case.holds(section) for case in self.cases)

    def case(self) -> str:
        return " and ".join(case.case for case in self.cases)


def keys_of(kind: type[Section]) -> dict[str, Key]:
    hints = get_type_hints(kind, include_extras=True)
    declared = ((field, getattr(hints[field.name], "__metadata__", ())) for field in fields(kind))
    return {f.name: Key(notes[0], notes[1:], f.default) for f, notes in declared if notes}


def entries(table: Any, name: str) -> dict[str, Any]:
    """A table's entries under their one spelling. None counts as absent."""
    if not isinstance(table, Mapping):
        raise refusal(name, table, "a table of keys and values")
    found: dict[str, Any] = {}
    for key, value in table.items():
        if spelling(key) in found:
            raise InputError(f"{name} has {spelling(key)} twice; remove one")
        if value is not None:
            found[spelling(key)] = value
    return found


@dataclass(frozen=True)
class Table(Value):
    kind: type[Section]

    def read(self, value: Any, name: str, folder: Path) -> Any:
        keys, given = keys_of(self.kind), entries(value, name)
        for word in given:
            if word not in keys:
                raise InputError(f"{name} has the unknown key {word}; {suggestion(word, keys)}")
        for word, key in keys.items():
            if key.default is MISSING and word not in given:
                raise InputError(f"{name} {word} is missing; add it as {key.value.wanted()}")
        values = {k: keys[k].value.read(v, f"{name} {k}", folder) for k, v in given.items()}
        section = self.kind(**values)
        _check_cases(section, values, name)
        section.check(name)
        return section

    def wanted(self) -> str:
        return "a table with " + ", ".join(
            word for word, key in keys_of(self.kind).items() if key.default is MISSING
        )


@dataclass(frozen=True)
class Tables(Value):
    """[[name]], any number of times."""

    kind: type[Section]

    def read(self, value: Any, name: str, folder: Path) -> tuple[Any, ...]:
        tables = enumerate(value if is_list(value) else [value])
        return tuple(Table(self.kind).read(table, f"{name}[{i}]", folder) for i, table in tables)

    def wanted(self) -> str:
        return "a list of tables"


def _check_cases(section: Section, given: dict[str, Any], name: str) -> None:
    keys = keys_of(type(section))
    for word, value in given.items():
        key = keys[word]
        # A key left at its default asks for nothing, so changing `method` alone is enough.
        if not key.applies(section) and value != key.default:
            raise InputError(f"{name} {word} applies only {key.case()}; remove it")
    for word, key in keys.items():
        if word not in given and key.applies(section) and any(c.needed for c in key.cases):
            raise InputError(
                f"{name} {word} is needed {key.case()}; add it as {key.value.wanted()}"
            )


def plain(value: Any) -> Any:
    """A section or value as JSON holds it, with every key that is set and applies."""
    if isinstance(value, Section):
        held = ((w, value.as_given(w)) for w, k in keys_of(type(value)).items() if k.applies(value))
        return {word: plain(item) for word, item in held if item is not None and item != ()}
    if isinstance(value, tuple):
        return [plain(item) for item in value]
    if isinstance(value, complex):
        return [value.real, value.imag]
    if isinstance(value, datetime):
        return value.isoformat().replace("+00:00", "Z")
    return str(value) if isinstance(value, Path) else value
