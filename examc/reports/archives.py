"""Zips with a file for each student: their feedback page, or their notebook as it ran."""

import zipfile
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, BinaryIO

import msgspec

from examc.build import student_notebook
from examc.gradebook import Gradebook
from examc.gradebook.names import file_stem
from examc.markup import clean_html
from examc.model.exam import Exam
from examc.model.result import Cell, Output
from examc.reports.feedback import feedback_page
from examc.reports.pages import IMAGES
from examc.reports.summary import listed

_MEDIA = {
    **IMAGES,
    "text": "text/plain",
    "html": "text/html",
    "markdown": "text/markdown",
    "latex": "text/latex",
}


def write_archive(book: Gradebook, format: str, file: BinaryIO) -> list[str]:
    left_out = []
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for grade in book.grades():
            student, identity = grade.student, grade.identity
            paper, cells, name = book.paper(student), book.cells(student), f"{book.stem(student)}.html"
            if format == "notebooks":
                if grade.status != "graded":
                    left_out.append(student)
                    continue
                notebook = msgspec.json.format(msgspec.json.encode(executed_notebook(paper, cells)), indent=1)
                archive.writestr(f"{book.stem(student)}.ipynb", notebook)
                continue
            if format == "moodle-feedback":
                if not identity.get("lms_id", "").isdigit():
                    left_out.append(student)
                    continue
                # Moodle takes the participant's number from between the first two underscores.
                owner = file_stem(identity.get("name", student).replace("_", " "))
                name = f"{owner}_{identity['lms_id']}_assignsubmission_file_/feedback.html"
            page = feedback_page(paper, grade, cells, full=book.setting("feedback") == "full")
            archive.writestr(name, f"<!doctype html>\n{page}")
    reason = "nothing of theirs ran" if format == "notebooks" else "their participant number is not known"
    return [f"Left out, because {reason}: {listed(left_out, 1000)}."] if left_out else []


def executed_notebook(paper: Exam, cells: Sequence[Cell]) -> dict[str, Any]:
    """The paper with the student's cells in place of the blank ones, and every output."""
    notebook = student_notebook(paper)
    ran = defaultdict(list)
    for cell in cells:
        ran[cell.part].append(cell)
    blanks = defaultdict(list)
    for blank in notebook["cells"]:
        blanks[blank["metadata"]["examc"]["part"]].append(blank)
    notebook["cells"] = filled = []
    count = 0
    for part, own in {"": [], **blanks}.items():
        by_role = {blank["metadata"]["examc"]["role"]: blank for blank in own}
        filled += [blank for role, blank in by_role.items() if role in ("prose", "title")]
        for cell in ran.pop(part, ()):
            fresh = {"cell_type": "code", "id": f"examc-added-{len(filled)}", "metadata": {}}
            shell = {**by_role.pop(cell.role, fresh), "source": cell.source}
            if shell["cell_type"] == "code":
                count += 1
                shell |= {"execution_count": count, "outputs": [_output(output) for output in cell.outputs]}
            filled.append(shell)
        filled += [blank for role, blank in by_role.items() if role not in ("prose", "title")]
    return notebook


def _output(output: Output) -> dict[str, Any]:
    if output.kind in ("stdout", "stderr"):
        return {"output_type": "stream", "name": output.kind, "text": output.data}
    if output.kind == "error":
        lines = output.data.rstrip().split("\n")
        name, _, value = lines[-1].partition(": ")
        return {"output_type": "error", "ename": name, "evalue": value, "traceback": lines}
    data = str(clean_html(output.data)) if output.kind == "html" else output.data
    return {"output_type": "display_data", "data": {_MEDIA[output.kind]: data}, "metadata": {}}
