"""The paper and the key, each one HTML file that needs no network."""

from jinja2 import Environment, PackageLoader

from examc.build.notebook import exercise_title, heading, instruction, points_in_words
from examc.markup import CODE_CSS, highlight, render_markdown
from examc.model.exam import Exam


def printed(paper: Exam, key: bool) -> str:
    pages = Environment(
        loader=PackageLoader("examc.pipeline"), autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
    return pages.get_template("paper.html").render(
        paper=paper,
        key=key,
        heading=heading(paper),
        kind=lambda value: type(value).__name__,
        say=paper.messages.say,
        markdown=render_markdown,
        highlight=highlight,
        code_css=CODE_CSS,
        title=lambda exercise: exercise_title(exercise, paper.messages),
        instruction=lambda exercise: instruction(exercise, paper.messages),
        points=lambda number: points_in_words(number, paper.messages),
    )
