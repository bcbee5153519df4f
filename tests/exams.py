"""Small exams and filled-in notebooks, made through the public API."""

import json

import examc


def chunk(header, body="", language="python"):
    return f"```{{{language} {header}}}\n{body}\n```\n\n"


def exercise(label, starter="", options="", inside=False, language="python", **linked):
    """An exercise in Markdown. `linked` gives the bodies of its setup, solution, check and examples."""
    linked = {role: body for role, body in linked.items() if body}
    header = [label, "exercise=True", *(f'exercise.{role}="{label}-{role}"' for role in linked)]
    text = f"Write {label}.\n\n" + chunk(", ".join(filter(None, [*header, options])), starter, language)
    for role, body in linked.items():
        if role == "check" and not inside:
            text += chunk(f"{label}-check", body)
        else:
            text += chunk(f"{label}-{role}" + (", inside=True" if role == "check" else ""), body, language)
    return text


class Course:
    """One exam in `folder`, with `out/`, `submissions/` and `results/` beside it."""

    def __init__(self, folder, source):
        self.folder = folder
        self.bundle = folder / "out/exam.bundle"
        self.submissions = folder / "submissions"
        self.results = folder / "results"
        self.submissions.mkdir(parents=True)
        self.build(source)

    def build(self, source):
        (self.folder / "exam.md").write_text(source, encoding="utf-8")
        examc.build_exam(self.folder / "exam.md", self.folder / "out")

    def notebook(self, answers):
        notebook = json.loads((self.folder / "out/student/exam.ipynb").read_bytes())
        for cell in notebook["cells"]:
            marker = cell["metadata"].get("examc", {})
            if marker.get("role") == "answer" and marker["label"] in answers:
                cell["source"] = answers[marker["label"]]
        return notebook

    def submit(self, student, answers):
        self.save(student, self.notebook(answers))

    def save(self, student, notebook):
        (self.submissions / f"{student}.ipynb").write_text(json.dumps(notebook), encoding="utf-8")

    def grade(self, **settings):
        """Each student's exercise results, by student and label."""
        examc.grade_exam(self.bundle, self.submissions, self.results, **{"jobs": 1, **settings})
        return {r.student: {e.label: e for e in r.exercises} for r in examc.read_results(self.results)}
