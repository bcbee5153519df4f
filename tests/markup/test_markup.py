from html.parser import HTMLParser

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from examc.markup import clean_html, highlight, render_markdown, render_message, tokens

ATTACKS = [
    "<script>alert(1)</script>",
    "<img src=x onerror=alert(1)>",
    "[a](javascript:alert(1))",
    '<a href="data:text/html,<script>alert(1)</script>">a</a>',
    "<svg onload=alert(1)><style>*{display:none}</style></svg>",
    '<iframe srcdoc="<script>alert(1)</script>"></iframe>',
    '<form id="mark"><input name="item"></form><div style="position:fixed">',
    '<meta http-equiv="refresh" content="0;url=/x"><base href="/x">',
    r"$\text{<img src=x onerror=alert(1)>}$",
    r"$\text{&lt;script&gt;alert(1)&lt;/script&gt;}$",
    r"$\href{javascript:alert(1)}{x}$",
    r"$\style{position:fixed}{x} \class{card}{y}$",
    '$$\\color{" onclick="alert(1)}{x}$$',
    "<math><mtext><table><mglyph><style><img src=x onerror=alert(1)>",
]


class Parsed(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.text = set(), [], ""
        self.feed(str(html))
        self.close()

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes += attributes

    def handle_data(self, data):
        self.text += data


@pytest.mark.parametrize("attack", ATTACKS)
def test_nothing_active_survives(attack):
    for html in (render_markdown(attack), render_markdown(attack, author=False), clean_html(attack)):
        page = Parsed(html)
        assert not page.tags & {"script", "style", "svg", "iframe", "form", "input", "meta", "base"}
        assert not [
            name for name, _ in page.attributes if name.startswith("on") or name in ("id", "style", "href")
        ]


def test_a_small_output_cannot_swell():
    opened = "".join(f"<b title={n}>" for n in range(1000))
    assert len(clean_html(f"<p>{opened}" + "<p>x" * 1000)) < 100_000


def test_maths_is_mathml_and_money_is_not():
    assert "<mfrac><mrow><mi>α</mi>" in render_markdown(r"Take $\frac{\alpha}{2}$.")
    assert "<mtable" in render_markdown("$$\n\\begin{aligned} a &= 1 \\\\ b &= 2 \\end{aligned}\n$$")
    assert "<mo>&lt;</mo>" in render_markdown("$a<b$")
    assert "math" not in render_markdown("From $5 to $10.")
    assert r'<code class="tex">\frac{1}</code>' not in render_markdown(r"$\frac{1}{2}$")
    assert '<code class="tex">x^</code>' in render_markdown("$x^$")


def test_only_the_author_defines_macros():
    text = r"$\newcommand{\half}{\frac{1}{2}}$ and $\half$"
    assert "<mfrac>" in render_markdown(text)
    assert "<mfrac>" not in render_markdown(text, author=False)


def test_a_students_angle_brackets_stay_words():
    assert Parsed(render_markdown("A List<int> if a<b and b>c", author=False)).text.strip() == (
        "A List<int> if a<b and b>c"
    )


@pytest.mark.parametrize(
    "text", ["![a](attachment:a%20b.png)", '<img src="attachment:a b.png">', "![](<a b.png>)"]
)
def test_images_are_embedded(text):
    assert 'src="data:image/png;base64,QUJD"' in render_markdown(text, {"a b.png": {"image/png": "QUJD"}})


def test_messages_have_code_in_backticks_and_no_other_markup():
    assert render_message("`a<b` is *not* <b>") == "<code>a&lt;b</code> is *not* &lt;b&gt;"


def test_lines_are_marked_even_inside_a_string():
    html = highlight('a = """x\ny"""\nreturn', "python", {2})
    assert 'line 1"><span class="string">y"""</span>\n</mark>' in html
    assert '<span class="keyword">return</span>' in html


@pytest.mark.parametrize("language", ["python", "r", "racket", "bash", "text", "no-such-language"])
@settings(derandomize=True, max_examples=60, deadline=None)
@given(code=st.text("ab1 \n\t\"'`\\#;|<>&(){}.é", max_size=40))
def test_highlighting_keeps_every_character_as_text(language, code):
    assert "".join(text for _, text in tokens(code, language)) == code
    page = Parsed(highlight(code, language))
    assert page.tags <= {"pre", "span"}
    assert page.text == code.rstrip() + "\n"
