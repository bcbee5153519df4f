"""learnr tutorials and examinr exams, where a chunk's role follows from its name."""

import json
import re
from pathlib import Path

from examc.document import settings
from examc.document.blocks import Block
from examc.document.markdown import read_markdown
from examc.importers.draft import Chunk, Draft, Options, Passage
from examc.importers.learnr_questions import ASKS, add_questions
from examc.importers.r_calls import read_call
from examc.intake import code
from examc.model.problems import Place

_HIDDEN = re.compile(r"(.+?)-(solution|hint(?:-\d+)?|(?:code-|error-)?check|tests)")
_OWN_CALLS = re.compile(
    r"\s*((library|require)\(['\"]?(learnr|gradethis|examinr|shiny)\b|(\w+::)?"
    r"(tutorial_options|gradethis_setup|exercise_options|data_provider|exam_config\w*|opts_chunk\$set)\()"
)
_OPTIONS = {"timelimit": "timelimit", "timeout": "timelimit", "lines": "lines", "points": "points"}
_OPTIONS |= {"cap": "title", "title": "title", "df_print": "df_print"}
# The first verdict ends a gradethis check, and a check that reaches none has failed.
_VERDICTS = """\
verdict <- callCC(function(stop) {
  pass <- function(...) stop(TRUE)
  fail <- function(message = "Not right.", ...) stop(message)
  pass_if <- function(cond, ...) if (isTRUE(cond)) pass()
  fail_if <- function(cond, ...) if (isTRUE(cond)) fail(...)
  pass_if_equal <- function(y = .solution, ..., x = .result) pass_if(all.equal(x, y))
  fail_if_equal <- function(y, ..., x = .result) fail_if(all.equal(x, y), ...)
  fail_if_not_equal <- function(y, ..., x = .result) fail_if(!isTRUE(all.equal(x, y)), ...)
%s
  "Not right."
})
testthat::expect(isTRUE(verdict), as.character(verdict))"""
_UNKNOWN_TO_US = re.compile(r"\.(envir_\w+|evaluate_result|solution_code|last_value)|code_feedback|tbl_\w+\(")


def convert(text: str, path: Path) -> Draft:
    draft = Draft("learnr", "r", defaults={"timelimit": 30, "isolated": True})
    document = read_markdown(text, str(path), draft.problems)
    blocks = [block for block in document.blocks if isinstance(block, Block)]
    exercises = [block for block in blocks if _is(block, "exercise")]
    languages = [block.language for block in exercises]
    draft.language = max(languages, key=languages.count, default="r")
    draft.title = str(document.front["title"].value) if "title" in document.front else ""
    if left := [key for key in document.front if key not in ("title", "runtime")]:
        draft.note(Place(str(path), 1), f"These settings were left out: {', '.join(left)}.")
    tutorial = _Tutorial(draft, {block.label: block for block in blocks if block.label}, exercises)
    for block in document.blocks:
        if isinstance(block, Block):
            tutorial.add(block)
            continue
        prose, count = re.subn(r"`r ([^`\n]+)`", r"`\1`", block.text)
        if count:
            draft.note(block.place, "Inline R is no longer run.", "Write the value, or add a data provider.")
        prose, hints = re.subn(r'(?s)<div id="[^"]*-(hint|solution)[^"]*">.*?(</div>|\Z)', "", prose)
        if hints:
            draft.note(block.place, "A hint was left out.")
        prose = re.sub(r"(?ms)^```\{=html\}.*?^```", "", prose)
        draft.parts += [Passage(prose.strip(), block.place)] * bool(prose.strip())
    return draft


def _is(block: Block, option: str, default: bool = False) -> bool:
    return settings.yes_or_no(block.options[option]) is not False if option in block.options else default


class _Tutorial:
    def __init__(self, draft: Draft, named: dict[str, Block], exercises: list[Block]) -> None:
        self.draft, self.named, self.exercises = draft, named, exercises
        self.default_setup, self.echo = "", True
        self.setups = {self._setup_name(block) for block in named.values()}
        self.linked = {
            str(b.options["exercise.solution"].value) for b in exercises if "exercise.solution" in b.options
        }

    def add(self, block: Block) -> None:
        draft, body = self.draft, block.body.strip("\n").rstrip()
        hidden = _HIDDEN.fullmatch(block.label)
        if block in self.exercises:
            self._exercise(block, body)
        elif hidden or re.search(r"(?i)[-_.](sol|hint|ch?eck)", block.label) or block.label in self.linked:
            used = hidden and hidden[2] in ("solution", "check", "code-check") and self.named.get(hidden[1])
            if used not in self.exercises and block.label not in self.linked:
                self._withheld(block, f"`{block.label}` is a hint, or belongs to no exercise.")
        elif block.label in self.setups or block.label == self.default_setup != "":
            return
        elif ASKS.search(body):
            calls = [read_call(statement) for statement in code.statements(body, "r")]
            if not all([call and add_questions(call, block.label, block.place, draft) for call in calls]):  # noqa: C419
                self._withheld(block, "A question here can't be read without running R.")
        elif image := re.fullmatch(r"""(?:knitr::)?include_graphics\(["']([^"']+)["'],?\)""", body):
            draft.parts.append(Passage(f"![](<{image[1]}>)", block.place))
        elif "context" in block.options or block.language != draft.language:
            self._withheld(block, "This chunk is for Shiny's server, or in another language than the exam's.")
        elif block.label == "setup":
            self._global_setup(block, body)
        elif not _is(block, "include", True) or not _is(block, "echo", self.echo):
            self._withheld(block, "The tutorial hid this code, and a notebook can't show only its output.")
        else:
            draft.parts.append(
                Chunk(draft.language, body, options={} if _is(block, "eval", True) else {"eval": False})
            )

    def _withheld(self, block: Block, cause: str) -> None:
        self.draft.note(block.place, cause, "It is kept in the exam with `include=False`.")
        label = self.draft.label(f"unused-{block.label}") if block.label else ""
        self.draft.parts.append(Chunk(block.language, block.body.strip("\n"), label, {"include": False}))

    def _global_setup(self, block: Block, body: str) -> None:
        kept = []
        for statement in code.statements(body, "r"):
            if not _OWN_CALLS.match(code.essence(statement, "r")):
                kept.append(statement)
                continue
            if re.search(r"opts_chunk.*echo *= *F", statement, re.S):
                self.echo = False
            if not (call := read_call(statement)):
                continue
            if call.name == "data_provider":
                self.draft.note(
                    block.place, "The data provider was left out.", "Write a `provider=True` chunk."
                )
            self.default_setup = call.text("setup") or self.default_setup
            for name in call.named:
                if (ours := _OPTIONS.get(name.removeprefix("exercise."))) and (value := call.text(name)):
                    self.draft.defaults[ours] = int(value) if value.isdecimal() else value
        if code.essence("".join(kept), "r"):
            self.draft.parts.append(Chunk("r", "".join(kept).strip("\n"), options={"echo": False}))
            self.draft.note(
                block.place, "Students can now read the setup chunk.", "Check that it holds no answers."
            )

    def _setup_name(self, block: Block) -> str:
        named = str(block.options["exercise.setup"].value) if "exercise.setup" in block.options else ""
        if named in self.named:
            return named
        if f"{block.label}-setup" in self.named:
            return f"{block.label}-setup"
        return self.default_setup if block in self.exercises else ""

    def _exercise(self, block: Block, body: str) -> None:
        draft = self.draft
        if block.language != draft.language:
            draft.note(
                block.place,
                f"This exercise is in {block.language}, but an exam has one language.",
                "It is now only shown.",
            )
            draft.parts.append(Chunk(block.language, body, options={"eval": False}))
            return
        label = draft.label(block.label or "exercise")
        own = {
            key.removeprefix("exercise."): s.value for key, s in block.options.items() if "exercise." in key
        }
        model = self.named.get(str(own.pop("solution", ""))) or self.named.get(f"{block.label}-solution")
        solution = model.body.strip("\n") if model else ""
        carried: Options = {
            f"exercise.{_OPTIONS[k]}": _number(str(v)) for k, v in own.items() if k in _OPTIONS
        }
        points = carried.get("exercise.points", draft.defaults.get("points", 1))
        options = draft.exercise(label, body, 1 if isinstance(points, str) else points, solution)
        options.update(carried)
        if left := sorted(own.keys() - _OPTIONS.keys() - {"setup"}):
            draft.note(block.place, f"These options were left out: {', '.join(left)}.")
        chain = [block]
        while (setup := self.named.get(self._setup_name(chain[0]))) and setup not in chain:
            chain.insert(0, setup)
        draft.link(options, label, "setup", "\n\n".join(setup.body.strip("\n") for setup in chain[:-1]))
        checks = [
            check for role in ("code-check", "check") if (check := self.named.get(f"{block.label}-{role}"))
        ]
        tests = [self._test(check, solution) for check in checks]
        if tests and all(tests):
            body = "\n".join(tests)
            draft.link(
                options, label, "check", f'testthat::test_that("{label}", {{\n{body}\n}})', {"inside": True}
            )
        else:
            for check in checks:
                self._withheld(check, "This check can't be converted, so a person marks the exercise.")

    def _test(self, check: Block, solution: str) -> str:
        call = read_call(check.body)
        if not call or self.draft.language != "r" or _UNKNOWN_TO_US.search(check.body):
            return ""
        model = f"parse(text = {json.dumps(solution, ensure_ascii=False)}, keep.source = FALSE)"
        if call.name in ("grade_this_code", "grade_code") and solution:
            self.draft.note(
                check.place, "The code must now match the solution's in all but layout and comments."
            )
            same = f"identical(parse(text = .user_code, keep.source = FALSE), {model})"
            return f'testthat::expect({same}, "The code is not the one that was asked for.")'
        if call.name == "grade_this" and call.unnamed:
            body = call.unnamed[0]
        elif call.name == "grade_result":
            body = "\n".join(re.sub(r"^((?:pass|fail)_if\(\s*)~", r"\1", step) for step in call.unnamed)
            body += "\npass()" * ("pass_if" not in body)
            if "function" in body or not all(
                re.match(r"(pass|fail)_if\(\s*~", step) for step in call.unnamed
            ):
                return ""
        else:
            return ""
        needs_model = re.search(r"\.solution\b|pass_if_equal\(\s*(\)|message)", body)
        if needs_model and not solution:
            return ""
        return (
            f".solution <- eval({model}, new.env(parent = globalenv()))\n" * bool(needs_model)
            + _VERDICTS % body
        )


def _number(text: str) -> float | str:
    return float(text) if re.fullmatch(r"\d+(\.\d+)?", text) else text
