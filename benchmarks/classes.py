"""Generates the exams and the classes that the benchmarks grade."""

import json
import random
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

from nbformat.v4 import new_code_cell


class Task(NamedTuple):
    label: str
    solution: str
    check: str
    slip: tuple[str, str]
    setup: str = ""


def _by_example(label, solution, calls, slip):
    scope = {}
    exec(solution, scope)
    return Task(label, solution, "\n".join(f"assert {call} == {eval(call, scope)!r}" for call in calls), slip)


def plain_exam():
    """Five small functions, with nine asserts each."""
    rng = random.Random(1)
    lists = [[rng.randrange(20) for _ in range(size)] for size in range(1, 10)]
    words = ["level up", "a b c", "Noon", "", "rotor", "x", "ab ba", "queue", "stats"]
    return [
        _by_example(
            "runs",
            "def runs(xs):\n    count = 0\n    for a, b in zip(xs, xs[1:]):\n        if b > a:\n"
            "            count += 1\n    return count",
            [f"runs({xs})" for xs in lists],
            ("b > a", "b < a"),
        ),
        _by_example(
            "tally",
            "def tally(text):\n    seen = {}\n    for letter in text:\n"
            "        seen[letter] = seen.get(letter, 0) + 1\n    return seen",
            [f"tally({word!r})" for word in words],
            ("seen.get(letter, 0)", "seen[letter]"),
        ),
        _by_example(
            "mirror",
            "def mirror(text):\n    letters = [c for c in text.lower() if c != ' ']\n"
            "    return letters == letters[::-1]",
            [f"mirror({word!r})" for word in words],
            (".lower()", ""),
        ),
        _by_example(
            "totals",
            "def totals(xs):\n    out, total = [], 0\n    for x in xs:\n        total += x\n"
            "        out.append(total)\n    return out",
            [f"totals({xs})" for xs in lists],
            ("return out", "print(out)"),
        ),
        _by_example(
            "digits",
            "def digits(n):\n    if n < 10:\n        return (n,)\n    return digits(n // 10) + (n % 10,)",
            [f"digits({7**power})" for power in range(9)],
            ("n < 10", "n < 100"),
        ),
    ]


def long_exam(count):
    """The plain exam over and over, with each function under a name of its own."""
    return [
        Task(f"q{n}", *(text.replace(f"{task.label}(", f"q{n}(") for text in task[1:3]), task.slip)
        for n, task in enumerate(plain_exam() * (count // 5))
    ]


def data_exam():
    """Five pandas exercises on 2,000 rows, the last of them a plot."""
    setup = (
        "import matplotlib.pyplot as plt\nimport numpy as np\nimport pandas as pd\n"
        "rng = np.random.default_rng(7)\n"
        "trips = pd.DataFrame({'line': rng.choice(list('NESW'), 2000), 'km': rng.gamma(2, 3, 2000)})"
    )
    return [
        Task(
            "far",
            "far = trips[trips.km > 10]",
            "assert far.km.min() > 10\nassert 0 < len(far) < 2000",
            ("> 10", "< 10"),
            setup,
        ),
        Task(
            "by_line",
            "by_line = trips.groupby('line').km.median()",
            "assert 4 < by_line['N'] < 6",
            ("median", "sum"),
        ),
        Task(
            "clip",
            "def clip(x):\n    return np.minimum(x, x.mean())",
            "import numpy as np\nassert np.allclose(clip(np.array([1.0, 5.0])), [1, 3])",
            ("minimum", "maximum"),
        ),
        Task(
            "counts",
            "counts = trips.line.value_counts()",
            "assert counts.sum() == 2000\nassert len(counts) == 4",
            ("trips", "far"),
        ),
        Task(
            "plot",
            "fig, ax = plt.subplots()\nax.hist(trips.km, bins=12)\nax.set_xlabel('km')",
            "assert len(ax.patches) == 12\nassert ax.get_xlabel() == 'km'",
            ("12", "10"),
        ),
    ]


def papers(tasks, count):
    """No two answers have the same text, and one in four has a slip."""
    rng = random.Random(count)
    for number in range(count):
        yield {
            task.label: f"draft = {number}\n"
            + (task.solution.replace(*task.slip) if rng.random() < 0.25 else task.solution)
            for task in tasks
        }


def markdown(tasks, check_options=""):
    text = "---\ntitle: Benchmark\n---\n\n"
    for task in tasks:
        parts = {role: getattr(task, role) for role in ("setup", "solution", "check") if getattr(task, role)}
        links = "".join(f', exercise.{role}="{task.label}-{role}"' for role in parts)
        text += f"Write `{task.label}`.\n\n```{{python {task.label}, exercise=True{links}}}\n```\n\n"
        for role, body in parts.items():
            text += f"```{{python {task.label}-{role}{check_options * (role == 'check')}}}\n{body}\n```\n\n"
    return text


def nbgrader_cells(tasks):
    def cell(source, name, **roles):
        roles = {"grade": False, "solution": False, "locked": False} | roles
        return new_code_cell(source, metadata={"nbgrader": {"schema_version": 3, "grade_id": name, **roles}})

    cells = []
    for task in tasks:
        cells += [cell(task.setup, f"{task.label}_setup", locked=True)] * bool(task.setup)
        cells.append(
            cell(f"### BEGIN SOLUTION\n{task.solution}\n### END SOLUTION", task.label, solution=True)
        )
        cells.append(cell(task.check, f"{task.label}_check", grade=True, locked=True, points=1))
    return cells


def timed(*command, cwd, **options):
    """Wall-clock seconds for a whole command."""
    start = time.perf_counter()
    done = subprocess.run(
        list(map(str, command)), cwd=cwd, capture_output=True, text=True, check=False, **options
    )
    if done.returncode:
        sys.exit(f"{command} failed:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
    return time.perf_counter() - start


EXAMC = (sys.executable, "-m", "examc")
GRADE = (*EXAMC, "grade", "out/exam.bundle", "submissions", "-o", "results")


def hand_in(folder: Path, answers):
    """Fill in the notebook that was built in `folder`, once for each set of answers."""
    (folder / "submissions").mkdir(exist_ok=True)
    for number, paper in enumerate(answers):
        own = folder / f"out/student/s{number}/exam.ipynb"
        notebook = json.loads((own if own.exists() else folder / "out/student/exam.ipynb").read_bytes())
        for cell in notebook["cells"]:
            marker = cell["metadata"]["examc"]
            if marker["role"] == "answer":
                cell["source"] = paper.get(marker["label"], cell["source"])
        (folder / f"submissions/s{number}.ipynb").write_text(json.dumps(notebook, indent=1))


def make_course(folder: Path, tasks, count, check_options=""):
    folder.mkdir(parents=True)
    (folder / "exam.md").write_text(markdown(tasks, check_options))
    timed(*EXAMC, "build", "exam.md", "-o", "out", cwd=folder)
    hand_in(folder, papers(tasks, count))
    return folder
