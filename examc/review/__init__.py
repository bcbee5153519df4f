"""The marking app."""

from examc.review.app import create_app
from examc.review.server import serve

__all__ = ["create_app", "serve"]
