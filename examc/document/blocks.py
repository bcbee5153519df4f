"""What every reader makes of a document: its prose and its chunks, in order, with their places."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

import yaml

from examc.document.header import DEEPEST, HeaderError, Value, parse_header
from examc.model.problems import Place, Problem


class Problems(list[Problem]):
    def add(self, place: Place, cause: str, fix: str) -> None:
        self.append(Problem(place, cause, fix))


class Setting(NamedTuple):
    """`inner` holds the places of a mapping's own keys, where they are known."""

    value: Value
    place: Place
    inner: tuple[tuple[str, Place], ...] = ()


Settings = dict[str, Setting]


@dataclass
class Passage:
    text: str
    place: Place
    attachments: dict[str, dict[str, str]] = field(default_factory=dict)


@dataclass(eq=False)
class Block:
    """A chunk as written. `place` is its header's and `start` its body's.

    No language means the exam's.
    """

    language: str
    body: str
    place: Place
    start: Place
    options: Settings = field(default_factory=dict)
    attachments: dict[str, dict[str, str]] = field(default_factory=dict)

    @property
    def label(self) -> str:
        return str(self.options["label"].value) if "label" in self.options else ""

    def set(self, key: str, value: Value, place: Place, problems: Problems) -> None:
        key = key.strip().lower()
        if key == "exercise" and isinstance(value, dict):
            for name, each in {"": "true", **value}.items():
                self.set(f"exercise.{name}".rstrip("."), each, place, problems)
        elif key == "tags":
            for tag in value if isinstance(value, list) else [value]:
                self._tag(str(tag), place, problems)
        elif str(self.options.setdefault(key, Setting(value, place)).value).lower() != str(value).lower():
            problems.add(place, f"`{key}` is given twice, with different values.", "Keep one.")

    def _tag(self, tag: str, place: Place, problems: Problems) -> None:
        word = tag.lower().replace("_", "-")
        if pair := re.fullmatch(r"([\w.-]+)\s*=(.*)", tag):
            try:
                self.set(*parse_header(tag)[0], place, problems)
            except HeaderError:  # A tag needs no quotes, so it may hold an apostrophe.
                self.set(pair[1], pair[2], place, problems)
        elif word in ("remove-cell", "exercise", "provider"):
            self.set(*(("include", "false") if word == "remove-cell" else (word, "true")), place, problems)
        elif word in ("hide-input", "hide-cell", "remove-input"):
            self.set("echo", "false", place, problems)
        elif re.search(r"solution|^hidden|\b(sol|checks?|tests?)$|^(exercise\W|include\W|label\W)", word):
            self.options["tags"] = Setting(tag, place)

    def take_option_lines(self, problems: Problems, myst: bool = False) -> None:
        """Move the options that open the body, as Quarto or MyST spell them, into `options`."""
        if taken := _OPTION_LINES.match(self.body):
            text = re.sub(rf"(?m)^{OPTION_MARK} ?", "", taken[0])
        elif myst and (taken := _MYST_LINES.match(self.body)):
            text = re.sub(r"(?m)^(?::|---[ \t]*$)", "", taken[0])
        else:
            return
        start, self.body = self.start, self.body[taken.end() :]
        self.start = start.below(taken[0].count("\n"))
        if re.match(r"\s*[\w.-]+\s*[=,]", text):
            self.take_header(",".join(text.split("\n")), start, problems)
        else:
            for key, (value, place, _) in read_yaml(text, start, problems).items():
                self.set(key, value, place, problems)

    def take_header(self, header: str, place: Place, problems: Problems) -> None:
        try:
            for key, value in parse_header(header):
                self.set(key, value, place, problems)
        except HeaderError as error:
            fix = 'Write them as `label, option=value, option="text"`.'
            problems.add(place, f"The chunk's options can't be read: {error}.", fix)
            # Its label is still known, so that an exercise which names it isn't blamed as well.
            if label := re.match(r"[\s,]*([\w.-]+)(?![\w.-]|\s*=)", header):
                self.options = {"label": Setting(label[1], place), "include": Setting("false", place)}


OPTION_MARK = r"[ \t]*(?:#|;+|//|--) ?\|"
_OPTION_LINES = re.compile(rf"(?:(?:[ \t]*\n)*+{OPTION_MARK}(?= ?[ \w\"'-]|\n(?={OPTION_MARK})).*(?:\n|$))+")
_MYST_LINES = re.compile(
    r"\s*(?:---[ \t]*\n(?s:.*?)^---[ \t]*(?:\n|$)|(?::[\w.-]+:.*(?:\n|$))+)", re.MULTILINE
)


def read_yaml(text: str, place: Place, problems: Problems) -> Settings:
    """A YAML mapping whose scalars stay text: `no` and `007` are what the author typed."""
    settings: Settings = {}
    try:
        root = yaml.compose(text, yaml.BaseLoader)
        if root is not None and not isinstance(root, yaml.MappingNode):
            raise yaml.MarkedYAMLError(problem="they aren't pairs", problem_mark=root.start_mark)
        budget = [len(text) * 10]
        for key, node in root.value if root else ():
            pairs = node.value if isinstance(node, yaml.MappingNode) else ()
            inner = tuple((str(_plain(k, budget)), place.below(k.start_mark.line)) for k, _ in pairs)
            setting = Setting(_plain(node, budget), place.below(key.start_mark.line), inner)
            if settings.setdefault(str(_plain(key, budget)), setting).value != setting.value:
                problems.add(
                    setting.place, f"`{key.value}` is given twice, with different values.", "Keep one."
                )
    except yaml.YAMLError as error:
        line = getattr(getattr(error, "problem_mark", None), "line", 0)
        cause = getattr(error, "problem", None) or "they hold a control character"
        fix = "Write `name: value`, indent with spaces, and put quotes round a value that holds a colon."
        problems.add(place.below(line), f"These settings can't be read: {cause}.", fix)
    except RecursionError:
        problems.add(
            place, "These settings are nested or repeated too much.", f"Keep within {DEEPEST} levels."
        )
    return settings


def _plain(node: yaml.Node, budget: list[int], depth: int = 0) -> Value:
    budget[0] -= 1  # Aliases could otherwise make a few lines stand for billions of values.
    if depth > DEEPEST or budget[0] < 0:
        raise RecursionError
    if isinstance(node, yaml.MappingNode):
        return {str(_plain(k, budget, depth + 1)): _plain(v, budget, depth + 1) for k, v in node.value}
    if isinstance(node, yaml.SequenceNode):
        return [_plain(each, budget, depth + 1) for each in node.value]
    return str(node.value)


@dataclass
class Document:
    front: Settings = field(default_factory=dict)
    blocks: list[Passage | Block] = field(default_factory=list)
