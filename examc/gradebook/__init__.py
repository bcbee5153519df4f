"""The gradebook: automatic results and a marker's decisions, kept apart in one SQLite file."""

from examc.gradebook.book import Gradebook, Move, read_results
from examc.gradebook.grades import ExerciseGrade, Grade, Item, Mark
from examc.gradebook.marking import Conflict, Marking

__all__ = [
    "Conflict",
    "ExerciseGrade",
    "Grade",
    "Gradebook",
    "Item",
    "Mark",
    "Marking",
    "Move",
    "read_results",
]
