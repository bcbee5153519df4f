"""Numbers as people type them, read exactly."""

import re
from fractions import Fraction

_DECIMAL = r"[+-]?(?:\d{1,400}\.?\d{0,400}|\.\d{1,400})(?:e[+-]?\d{1,3})?"
_TIMES_TEN = re.compile(r"(?<=[\d.])[x×*·]10(?:\^|\*\*)[({]?([+-]?\d+)[)}]?")
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}(?:,\d{3})+(?:\.\d*)?")
_MIXED = re.compile(r"([+-]?)(\d{1,9}) +(\d{1,9}/\d{1,9})")


def readings(text: str) -> tuple[Fraction, ...]:
    """What `text` could mean: nothing, one number, or two for the likes of `1,234` and `25%`."""
    text = text.strip().lower().replace("−", "-").replace("⁄", "/")
    if text.endswith("%") and "%" not in text[:-1]:
        return tuple(each for value in readings(text[:-1]) for each in (value, value / 100))
    if mixed := _MIXED.fullmatch(text):
        sign = -1 if mixed[1] == "-" else 1
        return tuple(sign * (int(mixed[2]) + part) for part in readings(mixed[3]))
    text = re.sub(r"(?<=\d)[\s_'](?=\d{3}(?!\d))", "", text)
    if re.search(r"[\d.,]\s+[\d.,]", text):
        return ()
    text = _TIMES_TEN.sub(r"e\1", "".join(text.split()))
    spellings = [text.replace(",", ".")]
    if _GROUPED.fullmatch(text):
        spellings.append(text.replace(",", ""))
    values = []
    for spelling in spellings:
        match = re.fullmatch(rf"({_DECIMAL})(?:/({_DECIMAL}))?", spelling)
        if match and (divisor := Fraction(match[2] or 1)):
            values.append(Fraction(match[1]) / divisor)
    return tuple(values)
