"""Puts the app together."""

import threading
from collections.abc import Callable
from pathlib import Path

from flask import Flask, Response, g, request

from examc.gradebook import Conflict, Gradebook, Marking
from examc.model.problems import ExamcError
from examc.review.edits import edits
from examc.review.guard import guard
from examc.review.names import Names
from examc.review.views import views


def create_app(
    folder: Path,
    token: str,
    marker: str = "",
    anonymous: bool = False,
    changed: Callable[[], None] = lambda: None,
) -> Flask:
    """`changed` is called after each edit."""
    app = Flask(__name__, static_url_path=f"/{token}/static")
    guard(app, token)
    app.register_blueprint(views, url_prefix=f"/{token}")
    app.register_blueprint(edits, url_prefix=f"/{token}")
    # Each thread keeps its connection, and with it the unpacked bundle.
    own = threading.local()

    @app.before_request
    def open_gradebook() -> None:
        if not hasattr(own, "book"):
            own.book = Gradebook(folder)
        g.book, g.marking = own.book, Marking(own.book, marker)
        g.names = Names(hidden=request.cookies.get("names", "hidden" if anonymous else "") == "hidden")

    @app.after_request
    def tell(response: Response) -> Response:
        if request.method == "POST" and response.status_code == 200:
            changed()
        return response

    @app.errorhandler(ExamcError)
    def explain(error: ExamcError) -> Response:
        return Response(str(error), 409 if isinstance(error, Conflict) else 400, mimetype="text/plain")

    return app
