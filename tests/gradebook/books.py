"""A real gradebook, filled with results that no kernel had to produce."""

from exams import chunk, exercise

from examc.bundle import Bundle, pack
from examc.document import parse_exam
from examc.gradebook import Gradebook, Mark, Marking
from examc.model.result import Cell, CheckResult, ExerciseResult, Result
from examc.reports import Publisher

RUBRIC = '{"Names the cause": 2, "Gives an example": 1}'


def source(points=2, rubric=RUBRIC, essay="why", front=""):
    code = exercise(
        "double",
        "def double(x):\n    ...",
        f"exercise.points={points}",
        solution="def double(x):\n    return x + x  # model",
        check="assert double(21) == 42",
    )
    header = f'{essay}, type="essay", exercise.points=3, exercise.rubric={rubric}'
    question = chunk(header, "Model essay.", "question")
    return f"---\ntitle: Midterm\n{front}---\n\n{code}Why is $x^2$ even?\n\n{question}"


class Book:
    def __init__(self, folder, text=None, feedback="full"):
        self.folder = folder
        self.book = Gradebook(folder, create=True)
        self.marking = Marking(self.book, "ta")
        self.publisher = Publisher(self.book)
        self.begin(text or source(), feedback)

    def begin(self, text, feedback="full"):
        self.book.set_exam(pack(Bundle(parse_exam(text, "exam.md"))), feedback)

    def save(self, student, code="return 2 * x", share=1, essay="Because.", outputs=(), found=None, **facts):
        first, second = self.book.paper(student).exercises
        most = first.options.points
        check = CheckResult(
            share == 1, *(("Expected `42`.", "Wrong value.") if share < 1 else ("", "")), "double(21) == 42"
        )
        status = {0: "wrong", 1: "correct"}.get(share, "partial")
        exercises = (
            found
            or ExerciseResult(first.label, status, share * most, most, check.message, check.hint, (check,)),
            ExerciseResult(second.label, "manual", None, second.options.points),
        )
        cells = (Cell(first.id, "answer", code, tuple(outputs)), Cell(second.id, "answer", essay))
        result = Result(student, "graded", exercises, cells, **facts)
        move = self.book.save(result, "fingerprint")
        self.publisher.page(result)
        return move

    def absent(self, student, status="missing", **facts):
        return self.book.save(Result(student, status, **facts), "fingerprint")

    def mark(self, student, label="why", **mark):
        (answer,) = self.marking.answers(label, student)
        self.marking.decide(label, {student: answer.revision}, Mark(**mark))

    def exercise(self, student, label="why"):
        return next(e for e in self.book.grade(student).exercises if e.label == label)

    def page(self, student):
        return self.publisher.path(student).read_text(encoding="utf-8")
