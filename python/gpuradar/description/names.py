# SPDX-License-Identifier: GPL-3.0-or-later
"""Refuses sections that don't exist and keys that are in the wrong one."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..keys.hints import likely
from ..keys.reader import Section, Tables, entries, keys_of
from ..keys.values import is_list
from ..support.errors import InputError

Kinds = Mapping[str, type[Section]]


def check_names(tables: dict[str, Any], sections: Kinds) -> None:
    headings = _headings(sections)
    for name, table in tables.items():
        if name not in sections:
            raise _unknown(name, table, sections, headings)
        known = keys_of(sections[name])
        for word, value in entries(table, f"[{name}]").items():
            # The section's own reader tells of any other unknown key.
            stray = word not in known and not likely(word, known)
            if stray and (homes := _homes(word, value, headings)):
                raise InputError(
                    f"[{name}] has the key {word}, which belongs under {homes}; move it there"
                )


def _headings(sections: Kinds) -> Kinds:
    """Every table that a file may have, by its heading as it is typed."""
    nested = {
        f"[[{name}.{word}]]": key.value.kind
        for name, kind in sections.items()
        for word, key in keys_of(kind).items()
        if isinstance(key.value, Tables)
    }
    return {f"[{name}]": kind for name, kind in sections.items()} | nested


def _takes(kind: type[Section], word: str, value: Any) -> bool:
    try:
        keys_of(kind)[word].value.read(value, word, Path())
    except (KeyError, InputError):
        return False
    return True


def _homes(word: str, value: Any, headings: Kinds) -> str:
    return " or ".join(heading for heading, kind in headings.items() if _takes(kind, word, value))


def _unknown(name: str, value: Any, sections: Kinds, headings: Kinds) -> InputError:
    table = value[0] if is_list(value) and len(value) else value
    if not isinstance(table, Mapping):
        if homes := _homes(name, value, headings):
            return InputError(f"{name} is outside any section; move it under {homes}")
        cure = "did you mean format_version?" if likely(name, ["format_version"]) else "remove it"
        return InputError(f"{name} is an unknown key, outside any section; {cure}")
    meant = _sections_like(name, set(entries(table, f"[{name}]")), headings)
    every = ", ".join(sections)
    cure = f"did you mean {' or '.join(meant)}?" if meant else f"remove it, or use one of {every}"
    return InputError(f"[{name}] is an unknown section; {cure}")


def _sections_like(name: str, words: set[str], headings: Kinds) -> list[str]:
    """The sections that an unknown one, with the keys `words`, may have been meant as.

    Those have a similar name and most of the keys. Failing that, it is the only one with them all.
    """
    shared = {heading: len(words & set(keys_of(kind))) for heading, kind in headings.items()}
    names = {heading.strip("[]").rpartition(".")[2]: heading for heading in headings}
    shown = {heading: heading if "." in heading else heading.strip("[]") for heading in headings}
    if not words:  # then nothing speaks for a table inside another
        return [each for each in likely(name, names) if "." not in names[each]]
    fitting = {each: heading for each, heading in names.items() if shared[heading] > len(words) / 2}
    if alike := likely(name, fitting):
        return [shown[names[each]] for each in alike]
    whole = [heading for heading in headings if shared[heading] == len(words) > 1]
    whole = [heading for heading in whole if "." not in heading] or whole
    return [shown[whole[0]]] if len(whole) == 1 else []
