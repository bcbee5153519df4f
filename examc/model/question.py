"""Exercises that are answered in words or numbers, not code."""

from string import ascii_uppercase

from msgspec import Struct

LETTERS = ascii_uppercase


class Item(Struct, frozen=True, omit_defaults=True):
    """An option of a choice, or an accepted answer. `weight` is a share of the question's points.

    `correct_if` is an inline value that decides `correct` for each student.
    """

    text: str
    correct: bool = True
    weight: float | None = None
    feedback: str = ""
    fixed: bool = False
    correct_if: str = ""


class Choice(Struct, frozen=True, omit_defaults=True, tag="choice"):
    """On a student's paper, `items` are the options that they saw, in the order of `LETTERS`."""

    items: tuple[Item, ...]
    multiple: bool = False
    shuffle: bool = False
    show: int = 0
    floor: float = 0


class Number(Struct, frozen=True, omit_defaults=True, tag="number"):
    """An answer counts if it is within any tolerance that is set."""

    items: tuple[Item, ...]
    tolerance: float | None = None
    relative: float | None = None
    digits: int | None = None
    figures: int | None = None


class Text(Struct, frozen=True, omit_defaults=True, tag="text"):
    """An item written as /.../ is a regular expression for the whole answer."""

    items: tuple[Item, ...]
    match_case: bool = False


class Essay(Struct, frozen=True, tag="essay"):
    """Answered in a Markdown cell, and marked by a person."""


Question = Choice | Number | Text | Essay


def pattern_of(item: Item) -> str | None:
    is_pattern = len(item.text) > 2 and item.text[0] == item.text[-1] == "/"
    return item.text[1:-1] if is_pattern else None
