"""What the compiler knows of each language. Any other runs on the kernel of its own name."""

from msgspec import Struct


class Language(Struct, frozen=True):
    """`blank` is a typed answer's starter. `switches` holds the code that sets an option to a value."""

    kernel: str
    title: str
    comment: str = "#"
    blank: str = ""
    switches: dict[str, dict[object, str]] = {}


_PANDAS = """\
if __import__("importlib.util").util.find_spec("pandas"):
    __import__("pandas").set_option("display.notebook_repr_html", {})"""
_MATCHERS = "get_ipython().Completer.disable_matchers = [{}]"
_R_TYPES = "options(jupyter.display_mimetypes = c({}))"

_RACKET = Language(
    "examc-racket",
    "Racket",
    ";",
    '(define {name} "")',
    {"autocomplete": {False: "(examc-autocomplete #f)", True: "(examc-autocomplete #t)"}},
)
_KNOWN = {
    "python": Language(
        "python3",
        "Python 3",
        blank='{name} = ""',
        switches={
            "autocomplete": {
                False: _MATCHERS.format("m.matcher_identifier for m in get_ipython().Completer.matchers"),
                True: _MATCHERS.format(""),
            },
            "df_print": {"text": _PANDAS.format(False), "table": _PANDAS.format(True)},
        },
    ),
    "r": Language(
        "ir",
        "R",
        blank='{name} <- ""',
        switches={
            "autocomplete": {
                False: "utils::rc.options(custom.completer = function(state) state$comps <- character())",
                True: "utils::rc.options(custom.completer = NULL)",
            },
            "df_print": {
                "text": _R_TYPES.format('"text/plain", "image/png"'),
                "table": _R_TYPES.format('"text/plain", "text/html", "text/markdown", "image/png"'),
            },
        },
    ),
    "racket": _RACKET,
    "scheme": _RACKET,
    "bash": Language("bash", "Bash", blank='{name}=""'),
}
_ALIASES = {"python3": "python", "ipython": "python", "ipython3": "python", "py": "python", "ir": "r"}


def language_named(name: str) -> str:
    return _ALIASES.get(name.lower(), name.lower())


def facts_of(language: str) -> Language:
    return _KNOWN.get(language) or Language(language, language)
