"""Who may use the app, and what its pages may do.

The token is the first part of every path. A cookie would be sent to every other port on this machine too.
"""

import hmac
from urllib.parse import urlsplit

from flask import Flask, Response, request

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; img-src data:; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}


def _is_ours(token: str) -> bool:
    own = f"http://{request.host}"
    return (
        urlsplit(own).hostname in ("127.0.0.1", "localhost")
        and hmac.compare_digest(request.path.split("/")[1].encode(), token.encode())
        and request.headers.get("Sec-Fetch-Site", "none") in ("none", "same-origin")
        and request.headers.get("Origin", own) == own
        # No other site's form can send JSON.
        and (request.method in ("GET", "HEAD") or request.is_json)
    )


def guard(app: Flask, token: str) -> None:
    @app.before_request
    def refuse_strangers() -> Response | None:
        if _is_ours(token):
            return None
        advice = "Paste the address that `examc review` printed into the browser's address bar."
        return Response(advice, 403, mimetype="text/plain")

    @app.after_request
    def restrict(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response
