"""Students' names, or stand-ins for them."""

import re
from functools import lru_cache

from msgspec import Struct

from examc.gradebook import Grade
from examc.gradebook.answers import digest


@lru_cache(20_000)
def key(student: str) -> str:
    """What stands for a student in addresses, so that none gives away a name."""
    return digest(student)[:16]


class Names(Struct, frozen=True):
    hidden: bool

    def short(self, student: str) -> str:
        return f"Paper {key(student)[:6].upper()}" if self.hidden else student

    def full(self, grade: Grade) -> str:
        name = "" if self.hidden else grade.identity.get("name", "")
        return f"{name} ({grade.student})" if name not in grade.student else self.short(grade.student)

    def order(self, student: str) -> str:
        return key(student) if self.hidden else student.casefold()

    def veiled(self, text: str, grade: Grade) -> str:
        """A flag often quotes a file's name, which often holds the student's."""
        if not self.hidden:
            return text
        own = set(re.findall(r"[^\W_]{2,}", " ".join([grade.student, *grade.identity.values()]).casefold()))
        return re.sub(r"[^\W_]+", lambda word: "…" if word[0].casefold() in own else word[0], text)
