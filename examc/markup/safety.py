"""The one list of what HTML may hold."""

import re
from functools import cache

import nh3
from markupsafe import Markup

# Parsing is quadratic in the depth of nesting, which only the number of tags bounds.
MOST_TAGS = 20_000
# A parser reopens these in every later paragraph, and only merges those whose attributes are equal.
_REOPENED = re.compile(r"<(?:b|big|code|em|font|i|nobr|s|small|strike|strong|tt|u)(?=[\s/])", re.IGNORECASE)
_MOST_REOPENED = 200_000

_MATHS = (  # noqa: SIM905
    "math mrow mi mn mo mtext mspace ms mfrac msqrt mroot mstyle merror mpadded mphantom menclose msub msup "
    "msubsup munder mover munderover mmultiscripts mprescripts mtable mtr mtd"
).split()
_MATHS_ATTRIBUTES = (  # noqa: SIM905
    "display displaystyle scriptlevel mathvariant mathcolor stretchy fence form separator accent accentunder "
    "largeop movablelimits minsize maxsize lspace rspace width linethickness columnalign columnlines "
    "rowlines notation"
).split()
_CLASSES = {"pre": {"code"}, "span": {"keyword", "string", "number", "comment"}, "code": {"tex"}}
_ALIGNMENTS = {f"text-align:{side}" for side in ("left", "right", "center")}


def _keep(tag: str, attribute: str, value: str) -> str | None:
    if attribute == "href":
        return value if value.lower().startswith(("http://", "https://", "mailto:")) else None
    if attribute == "style":
        return value if value in _ALIGNMENTS else None
    return value


@cache
def _cleaner() -> nh3.Cleaner:
    cell = {"colspan", "rowspan", "style"}
    return nh3.Cleaner(
        tags=(nh3.ALLOWED_TAGS - {"area", "map", "nav", "header", "footer"}) | {"tfoot", *_MATHS},
        attributes={
            "a": {"href", "title"},
            "img": {"src", "alt", "title", "width", "height"},
            "ol": {"start"},
            "td": cell,
            "th": cell,
            **{tag: set(_MATHS_ATTRIBUTES) for tag in _MATHS},
        },
        allowed_classes=_CLASSES,
        attribute_filter=_keep,
        url_schemes={"http", "https", "mailto", "data"},
    )


def clean_html(html: str) -> Markup:
    """Text, tables, images and maths. No script, style, form, frame or id survives."""
    if html.count("<") > MOST_TAGS:
        html = "<".join(html.split("<", MOST_TAGS)[:-1]) + " …"
    if len(_REOPENED.findall(html)) * html.count("<") > _MOST_REOPENED:
        html = _REOPENED.sub("<span", html)
    return Markup(_cleaner().clean(html))
