# SPDX-License-Identifier: GPL-3.0-or-later
"""A number read in another unit than its key's, and how to tell the user so."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

EXPONENTS = {
    "Hz": {"Hz": 0, "kHz": 3, "MHz": 6, "GHz": 9},
    "s": {"s": 0, "ms": -3, "us": -6, "ns": -9},
    "m": {"m": 0, "km": 3, "cm": -2, "mm": -3},
}
BASE_OF = {unit: base for base, units in EXPONENTS.items() for unit in units}


@dataclass(frozen=True)
class Reading:
    typed: float
    unit: str  # one of EXPONENTS's, or "period" for seconds in place of a rate

    @property
    def value(self) -> float:
        return 1 / self.typed if self.unit == "period" else self.typed * 10.0**self._exponent

    @property
    def _exponent(self) -> int:
        return EXPONENTS[BASE_OF[self.unit]][self.unit]

    @property
    def cure(self) -> str:
        if self.unit == "period":
            return f"write {self.value:.12g}"
        digits = f"{self.typed:.12g}"
        plain = "e" in digits or self._exponent == 0
        return f"write {self.value:.12g}" if plain else f"write {digits}e{self._exponent}"

    def guess(self, name: str) -> str:
        meant = "a period in seconds" if self.unit == "period" else f"{self.typed:.12g} {self.unit}"
        base = BASE_OF.get(self.unit, "Hz")
        return f"{name} = {self.typed:.12g} is in {base}, but probably means {meant}: {self.cure}"


def readings(typed: float, units: Iterable[str]) -> list[Reading]:
    """`typed` read in each of the `units` in which someone might write such a number."""
    spans = {"period": (1e-7, 0.1), "kHz": (1e-2, 1e8)}
    bounds = {unit: spans.get(unit, (1e-3, 1e6)) for unit in units}
    return [
        Reading(typed, unit) for unit, (low, high) in bounds.items() if low <= abs(typed) < high
    ]


def with_unit(text: str, base: str) -> Reading | None:
    """Reads text such as "3 GHz". None unless its unit is one of `base`'s, such as Hz's."""
    match = re.fullmatch(r"\s*([-+]?\d+\.?\d*)\s*(\w+)\s*", re.sub("[µμ]", "u", text))
    units = {unit.lower(): unit for unit in EXPONENTS.get(base, ())}
    unit = match and units.get(match[2].lower())
    return Reading(float(match[1]), unit) if match and unit else None
