"""examc beside nbgrader and otter, on the same exams and answers, each held to one core.

    python benchmarks/peers.py PEERS/bin

PEERS is another environment, with nbgrader, otter-grader, ipykernel, pandas and matplotlib.
"""

import json
import os
import sys
import tempfile
from pathlib import Path

import nbformat
from classes import (
    EXAMC,
    GRADE,
    data_exam,
    long_exam,
    make_course,
    markdown,
    nbgrader_cells,
    papers,
    plain_exam,
    timed,
)
from nbformat.v4 import new_code_cell, new_notebook, new_raw_cell

PEERS = Path(sys.argv[1]).absolute()
ENVIRONMENT = os.environ | {"PATH": f"{PEERS}{os.pathsep}{os.environ['PATH']}"}
MORE = 8


def save(path, cells):
    path.parent.mkdir(parents=True, exist_ok=True)
    kernel = {"name": "python3", "language": "python", "display_name": "Python 3"}
    nbformat.write(new_notebook(cells=cells, metadata={"kernelspec": kernel}), path)


def nbgrader_source(folder, tasks):
    save(folder / "source/exam/exam.ipynb", nbgrader_cells(tasks))
    return timed(PEERS / "nbgrader", "generate_assignment", "exam", "--force", cwd=folder, env=ENVIRONMENT)


def nbgrader(folder, tasks):
    """What one more student adds to `nbgrader autograde`."""
    nbgrader_source(folder, tasks)
    times = []
    for number, paper in enumerate(papers(tasks, 1 + MORE)):
        cells = nbformat.read(folder / "release/exam/exam.ipynb", 4).cells
        for cell in cells:
            cell.source = paper.get(cell.metadata.nbgrader.grade_id, cell.source)
        save(folder / f"submitted/s{number}/exam/exam.ipynb", cells)
        for _ in range({0: 2, MORE: 1}.get(number, 0)):
            times.append(
                timed(PEERS / "nbgrader", "autograde", "exam", "--force", cwd=folder, env=ENVIRONMENT)
            )
    return (times[2] - times[1]) / MORE


def otter(folder, tasks):
    """What one more student adds in one process that calls otter's `grade_submission`, without Docker."""
    cells = [new_raw_cell("# ASSIGNMENT CONFIG\ngenerate: true\nrun_tests: false\nexport_cell: false")]
    for task in tasks:
        body = "".join(f"    {line}\n" for line in task.check.splitlines())
        name = task.solution.split("(")[0].split("=")[0].removeprefix("def").split(",")[-1].strip()
        cells += [new_code_cell(task.setup)] * bool(task.setup)
        cells += [
            new_raw_cell(f"# BEGIN QUESTION\nname: {task.label}"),
            new_raw_cell("# BEGIN SOLUTION"),
            new_code_cell(f"# answer {task.label}\n# BEGIN SOLUTION\n{task.solution}\n# END SOLUTION"),
            new_raw_cell("# END SOLUTION"),
            new_raw_cell("# BEGIN TESTS"),
            new_code_cell(f"def test_it({name}):\n{body}\ntest_it({name})"),
            new_raw_cell("# END TESTS"),
            new_raw_cell("# END QUESTION"),
        ]
    cells[0].source += "\ntests:\n  ok_format: false"
    save(folder / "exam.ipynb", cells)
    timed(PEERS / "otter", "assign", "exam.ipynb", "dist", cwd=folder, env=ENVIRONMENT)
    for number, paper in enumerate(papers(tasks, MORE)):
        notebook = json.loads((folder / "dist/student/exam.ipynb").read_bytes())
        for cell in notebook["cells"]:
            label = "".join(cell["source"]).partition("\n")[0].removeprefix("# answer ")
            cell["source"] = paper.get(label, cell["source"])
        (folder / f"s{number}.ipynb").write_text(json.dumps(notebook))
    script = (
        "import glob, sys; from otter.api import grade_submission as grade\n"
        "zip = glob.glob('dist/autograder/*.zip')[0]\n"
        "assert sum(grade(f's{n}.ipynb', zip, quiet=True).total for n in range(int(sys.argv[1]))) > 0"
    )
    _, one, all_ = (
        timed(PEERS / "python", "-c", script, n, cwd=folder, env=ENVIRONMENT) for n in (1, 1, MORE)
    )
    return (all_ - one) / (MORE - 1)


def main():
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        for name, tasks, count in (("plain", plain_exam(), 300), ("data", data_exam(), 120)):
            ours = timed(*GRADE, cwd=make_course(root / name, tasks, count)) / count
            print(f"{name}, {count} students: examc {ours * 1000:.1f} ms a student", flush=True)
            for peer in (nbgrader, otter):
                theirs = peer(root / f"{name}-{peer.__name__}", tasks)
                print(f"  {peer.__name__} {theirs * 1000:.0f} ms: {theirs / ours:.1f}x", flush=True)
        for size in (50, 500):
            tasks = long_exam(size)
            (root / "exam.md").write_text(markdown(tasks))
            ours = min(timed(*EXAMC, "build", "exam.md", "-o", "out", cwd=root) for _ in range(3))
            theirs = min(nbgrader_source(root / f"build-{size}", tasks) for _ in range(2))
            print(
                f"build, {size} exercises: examc {ours:.2f} s, nbgrader {theirs:.2f} s: {theirs / ours:.1f}x"
            )


if __name__ == "__main__":
    main()
