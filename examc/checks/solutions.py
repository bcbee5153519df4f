"""The solution as one more kernel, whose replies are remembered for the next student."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

from msgspec.structs import replace

from examc.checks.subject import Line, Reply, only_reads
from examc.model.exam import Exam, Exercise, Given
from examc.model.options import Options
from examc.runner import Allowance, Launcher, Ran, Session, Stopped
from examc.runner.outputs import Outputs
from examc_kernels.python.suite.verdicts import AuthorFault

_REMEMBERED = 64 << 20
_ENVIRONMENT = (
    "ImportError",
    "ModuleNotFoundError",
    "FileNotFoundError",
    "PermissionError",
    "URLError",
    "OSError",
)


def eased(options: Options) -> Options:
    """The limits on the author's cells, which mustn't cost a mark. `examc check` reports slow ones."""
    return replace(options, timelimit=max(4 * options.timelimit, 20))


def trouble(what: str, ran: Ran) -> str:
    if ran.stop:
        return f"{what} {ran.stop.reason}."
    return f"{what} raised {ran.error[0]}: {ran.error[1]}" if ran.error else ""


class Model:
    """A session that follows the model answers. `trouble` is the first failure that students share."""

    def __init__(self, launcher: Launcher, paper: Exam) -> None:
        self.session = Session(lambda: launcher.start(trusted=True))
        self.reached, self.trouble = 0, ""
        self._paper = paper
        if paper.private:
            self.session.defer(paper.private, eased(Options()))

    def follow(self, exercise: Exercise) -> Ran:
        """Go on to the end of `exercise`, and say how its solution ran."""
        options, parts = eased(exercise.options), self._paper.parts
        end = next(index for index, part in enumerate(parts) if part is exercise)
        for part in parts[self.reached : end]:
            if isinstance(part, Given):
                ran = self.session.run(part.chunk.source, options)
                if ran.stop or (
                    ran.error and ran.error[0] in _ENVIRONMENT
                ):  # Any other may be there to teach.
                    self.trouble = self.trouble or trouble(f"The chunk at {part.chunk.place}", ran)
            elif isinstance(part, Exercise) and not part.question and not exercise.options.isolated:
                for chunk in filter(None, (part.setup, part.solution or part.starter)):
                    self.session.defer(chunk.source, eased(part.options), part.options.input)
        self.reached = end + 1
        if exercise.setup:
            self.trouble = self.trouble or trouble(
                "The setup", self.session.run(exercise.setup.source, options)
            )
        return self.session.run((exercise.solution or exercise.starter).source, options, options.input)


@dataclass
class _Step:
    """What the solution answered after the requests that lead here. A kernel's state is that whole path."""

    reply: Reply | AuthorFault | None = None
    after: dict[bytes, "_Step"] = field(default_factory=dict)


class Solution:
    """One exercise's model answer on one paper. `fresh` gives a Model that hasn't reached it yet."""

    def __init__(self, exercise: Exercise, fresh: Callable[[], Model]) -> None:
        self._exercise, self._fresh = exercise, fresh
        self._root, self._held = _Step(), 0
        self._model: Model | None = None
        self._position: _Step | None = None
        self._only_read = False
        self._ran: Ran | None = None
        self._fault = ""

    def ran(self) -> Ran:
        ran = self._ran or self._restart()
        if self._fault:
            raise AuthorFault(self._fault)
        return ran

    def _restart(self) -> Ran:
        self.close()
        self._model = self._fresh()
        self._ran = self._model.follow(self._exercise)
        if self._exercise.solution and (failure := trouble("The solution", self._ran)):
            self._fault = f"{self._model.trouble} {failure}".strip()
        self._position, self._only_read = self._root, not self._exercise.options.isolated
        return self._ran

    def release(self) -> Model | None:
        """Give up the kernel to a later exercise, if checks have done nothing to it but read names."""
        model = self._model if self._only_read else None
        if model:
            self._model = self._position = None
        return model

    def line(self) -> Line:
        """A conversation that starts from the solution's own state, whatever earlier checks did to it."""
        self.ran()
        path: list[tuple[bytes, list[str]]] = []
        step = self._root

        def exchange(message: bytes, type_line: Callable[[str], str]) -> Reply:
            nonlocal step
            typed: list[str] = []
            step = step.after.get(message) or self._extend(step, path, message, type_line, typed)
            path.append((message, typed))
            if not isinstance(step.reply, Reply):
                raise AuthorFault(str(step.reply))
            return step.reply

        return exchange

    def _extend(
        self,
        step: _Step,
        path: list[tuple[bytes, list[str]]],
        message: bytes,
        type_line: Callable[[str], str],
        typed: list[str],
    ) -> _Step:
        def noting(prompt: str) -> str:
            typed.append(type_line(prompt))
            return typed[-1]

        if self._position is not step:
            self._restart()
            for earlier, lines in path:
                self._send(earlier, partial(next, iter(lines)))
        self._position = following = _Step(self._send(message, noting))
        self._held += len(message) + len(getattr(following.reply, "message", b"")) + 300
        if not typed and self._held < _REMEMBERED:
            step.after[message] = following
        return following

    def _send(self, message: bytes, type_line: Callable[[str], str]) -> Reply | AuthorFault:
        assert self._model
        options, outputs, self._position = self._exercise.options, Outputs(), None
        self._only_read &= only_reads(message)
        try:
            allowance = Allowance(4 * options.timelimit + 1, options.memory)
            reply, stop = self._model.session.kernel().exchange(message, allowance, outputs, type_line)
        except Stopped as fatal:
            stop = fatal
        if stop:
            return AuthorFault(f"The solution {stop.reason}.")
        return Reply(reply, outputs.printed(), outputs.printed("stderr"))

    def close(self) -> None:
        """End the kernel. Its replies are kept."""
        if self._model:
            self._model.session.close()
        self._model = self._position = None
