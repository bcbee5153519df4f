"""Runs the app on this machine alone, and keeps the files in the results folder up to date meanwhile."""

import logging
import secrets
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from pathlib import Path

from waitress.server import create_server

from examc.gradebook import Gradebook
from examc.model.problems import ExamcError
from examc.review.app import create_app

_PAUSE_SECONDS = 2


def serve(folder: Path, port: int, marker: str, anonymous: bool, announce: Callable[[str], None]) -> None:
    """Until Ctrl-C."""
    with Gradebook(folder) as book:
        title = book.bundle.exam.title
    token, changed, closing = secrets.token_urlsafe(24), threading.Event(), threading.Event()
    app = create_app(folder, token, marker, anonymous, changed.set)
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    try:
        server = create_server(app, host="127.0.0.1", port=port, threads=2, max_request_body_size=4 << 20)
    except OSError as error:
        raise ExamcError(f"Port {port} can't be used ({error.strerror}). Leave out --port.") from error

    def publish() -> None:
        last = False
        while not last:
            last = closing.wait(_PAUSE_SECONDS)
            if changed.is_set():
                changed.clear()
                # In a thread, rewriting a class's pages would slow the app. Ctrl-C must not cut it short.
                command = [sys.executable, "-P", "-m", "examc", "marks", str(folder.resolve()), "--refresh"]
                if subprocess.run(command, start_new_session=True).returncode:
                    announce("The marks are saved, but grades.csv and the feedback are not up to date.")

    # An earlier session may have been killed before it wrote the files.
    changed.set()
    publisher = threading.Thread(target=publish)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    publisher.start()
    try:
        announce(f"http://127.0.0.1:{server.effective_port}/{token}/")  # type: ignore[union-attr]
        announce(f"Open that address to mark {title}. Whoever has it can change marks. Ctrl-C stops.")
        server.run()
    finally:
        closing.set()
        publisher.join()
