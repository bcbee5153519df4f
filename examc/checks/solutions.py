"""The solution as one more kernel, whose replies are remembered for the next student."""

from collections.abc import Callable
from dataclasses import dataclass, field

from msgspec.structs import replace

from examc.checks.subject import Reply
from examc.model.exam import Exam, Exercise, Given
from examc.model.options import Options
from examc.runner import Allowance, Kernel, Launcher, Ran, Session, Stopped
from examc.runner.outputs import Outputs
from examc_kernels.python.suite.verdicts import AuthorFault

_REMEMBERED = 32 << 20
_SLACK = 4


def _eased(options: Options) -> Options:
    """A solution near the limit is for `examc check` to report. Here it mustn't cost anyone a mark."""
    return replace(options, timelimit=_SLACK * options.timelimit + 5)


def model_session(launcher: Launcher, paper: Exam, exercise: Exercise) -> tuple[Session, Ran | None, Ran]:
    """A session that has followed the model answers to the end of `exercise`, and how its setup and answer ran."""
    session = Session(lambda: launcher.start(trusted=True))
    options = _eased(exercise.options)
    if paper.private:
        session.defer(paper.private, options)
    for part in paper.parts:
        if part is exercise:
            break
        if isinstance(part, Given):
            session.defer(part.chunk.source, options)
        elif isinstance(part, Exercise) and not part.question and not exercise.options.isolated:
            for chunk in filter(None, (part.setup, part.solution or part.starter)):
                session.defer(chunk.source, _eased(part.options), part.options.input)
    setup = exercise.setup and session.run(exercise.setup.source, options)
    return (
        session,
        setup,
        session.run(exercise.solution.source if exercise.solution else "", options, options.input),
    )


def trouble(ran: Ran | None) -> str:
    if ran and ran.stop:
        return ran.stop.reason
    return f"raised {ran.error[0]}: {ran.error[1]}" if ran and ran.error else ""


@dataclass
class _Step:
    """What the solution answered after the requests that lead here. A kernel's state is that whole path."""

    reply: Reply | None = None
    after: dict[bytes, "_Step"] = field(default_factory=dict)


class Solution:
    """One exercise's model answer on one paper. `ran` is how it went, once it has been needed."""

    def __init__(self, launcher: Launcher, paper: Exam, exercise: Exercise) -> None:
        self._launcher, self._paper, self._exercise = launcher, paper, exercise
        self._root, self._held = _Step(), 0
        self._session: Session | None = None
        self._position: _Step | None = None
        self._ran: Ran | None = None
        self._fault = ""

    def ran(self) -> Ran:
        if self._ran is None:
            self._restart()
        assert self._ran is not None
        if self._fault:
            raise AuthorFault(self._fault)
        return self._ran

    def _restart(self) -> Kernel:
        self.close()
        self._session, setup, self._ran = model_session(self._launcher, self._paper, self._exercise)
        for role, ran in (("solution", self._ran), ("setup", setup)):
            if trouble(ran) and trouble(self._ran):
                self._fault = f"The {role} {trouble(ran)}"
        self._position = self._root
        return self._session.kernel()

    def line(self) -> Callable[[bytes, Callable[[str], str]], Reply]:
        """A conversation that starts from the solution's own state, whatever earlier checks did to it."""
        self.ran()
        path: list[tuple[bytes, list[str]]] = []
        step = self._root

        def exchange(message: bytes, type_line: Callable[[str], str]) -> Reply:
            nonlocal step
            typed: list[str] = []
            following = step.after.get(message)
            if following is None:
                if self._position is not step:
                    self._restart()
                    for earlier, lines in path:
                        self._send(earlier, lambda _, lines=iter(lines): next(lines, ""))  # type: ignore[misc]
                following = _Step(
                    self._send(message, lambda prompt: typed.append(type_line(prompt)) or typed[-1])
                )
                self._position = following
                self._held += len(message) + len(following.reply.message if following.reply else b"") + 300
                if not typed and self._held < _REMEMBERED:
                    step.after[message] = following
            step = following
            path.append((message, typed))
            assert step.reply
            return step.reply

        return exchange

    def _send(self, message: bytes, type_line: Callable[[str], str]) -> Reply:
        assert self._session
        options, outputs, self._position = _eased(self._exercise.options), Outputs(), None
        try:
            allowance = Allowance(options.timelimit, options.memory)
            reply, stop = self._session.kernel().exchange(message, allowance, outputs, type_line)
            if stop:
                raise stop
        except Stopped as stop:
            raise AuthorFault(f"The solution {stop.reason}.") from None
        return Reply(reply, outputs.printed(), outputs.printed("stderr"))

    def close(self) -> None:
        """End the kernel. Its replies are kept."""
        if self._session:
            self._session.close()
        self._session = self._position = None
