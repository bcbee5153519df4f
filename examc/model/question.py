"""Exercises that are answered in words or numbers, not code."""

from msgspec import Struct


class Essay(Struct, frozen=True, tag="essay"):
    """Answered in a Markdown cell, and marked by a person."""


Question = Essay
