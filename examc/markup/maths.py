"""TeX as MathML, which browsers draw by themselves."""

import re
from html import escape, unescape
from xml.etree.ElementTree import tostring

from latex2mathml.converter import convert_to_element

LONGEST = 5000
_DEFINITION = re.compile(r"\\(?:re)?new|\\[gex]?def|\\let|\\Declare")
_ENVIRONMENT = re.compile(r"\\(begin|end)\{(aligned|eqnarray\*?|gather\*?|equation\*?)\}")


class Formulas:
    """Renders one text's formulas in turn, so that a macro defined in one serves the next."""

    def __init__(self, macros: bool) -> None:
        self._macros = macros
        self._definitions = ""

    def render(self, tex: str, block: bool) -> str:
        source = f'<code class="tex">{escape(tex)}</code>'
        defines = _DEFINITION.search(tex)
        # Macros can expand without bound, so a student's are shown as they were typed.
        if len(tex) > LONGEST or (defines and not self._macros):
            return source
        tex = _ENVIRONMENT.sub(lambda m: "" if "equation" in m[2] else rf"\{m[1]}{{align*}}", tex)
        try:
            math = convert_to_element(self._definitions + tex, display="block" if block else "inline")
            # latex2mathml's own writer unescapes everything, which turns `\text{<b>}` into a tag.
            for element in math.iter():
                element.text = element.text and unescape(element.text)
            html = tostring(math, encoding="unicode", short_empty_elements=False)
        except Exception:  # noqa: BLE001 (its errors share no base class, and bad TeX also raises built-in ones)
            return source
        if defines and not any(math.itertext()):
            self._definitions += tex
        return html
