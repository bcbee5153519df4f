"""Marks that need no kernel: questions, and lateness."""

from examc.questions.deadlines import lateness
from examc.questions.marking import mark, model_answer

__all__ = ["lateness", "mark", "model_answer"]
