# SPDX-License-Identifier: GPL-3.0-or-later
"""Which known word an unknown one was meant to be, where that is likely."""

import difflib
import re
from collections.abc import Iterable

UNIT = re.compile(r"_([kmg]?hz|[mun]?s|sec|seconds|[kcm]?m|deg|db)$")
NEARLY_THE_SAME = 0.8  # of the letters: one slip in five


def likely(word: str, known: Iterable[str]) -> list[str]:
    """The known word that `word` mistypes, or else those that it shortens. Often there is none."""
    words = list(known)
    bare = UNIT.sub("", word)
    return (
        [each for each in words if each == bare or sorted(each) == sorted(word)]
        or [each for each in words if _shortens(word, each)]
        or difflib.get_close_matches(word, words, n=1, cutoff=NEARLY_THE_SAME)
    )


def _shortens(word: str, known: str) -> bool:
    """Whether `word` abbreviates `known`, as carrier and carrier_freq do carrier_frequency."""
    parts = iter(known.split("_"))
    return len(word) > 2 and all(
        any(part == given or (len(given) > 2 and part.startswith(given)) for part in parts)
        for given in word.split("_")
    )


def suggestion(word: str, known: Iterable[str]) -> str:
    """The cure for an unknown word: the likely ones, or else all that are known."""
    words = list(known)
    meant = likely(word, words)
    return f"did you mean {' or '.join(meant)}?" if meant else f"use one of {', '.join(words)}"
