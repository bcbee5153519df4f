import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from examc.document.header import HeaderError, parse_header

quick = settings(max_examples=300, derandomize=True, deadline=None)
texts = st.text(st.sampled_from("ab ,=:'\"\\(){}[]é\n"), max_size=8)
values = st.recursive(
    texts, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(texts, inner, min_size=1), max_leaves=6
)


def test_expressions_are_text_and_never_run():
    assert parse_header(" q, a=__import__('os').abort(), b=(1)*(2), c = x == 1,") == [
        ("label", "q"),
        ("a", "__import__('os').abort()"),
        ("b", "(1)*(2)"),
        ("c", "x == 1"),
    ]


@pytest.mark.parametrize("text", ["a, b", "a='x", "a=(1", "a=1)", "a=[1)", "a=1 b=2", "a=" + "[" * 10**5])
def test_malformed(text):
    with pytest.raises(HeaderError):
        parse_header(text)


@quick
@given(st.dictionaries(st.text("ab.", min_size=1, max_size=3), values, max_size=3))
def test_what_is_written_is_read_back(options):
    header = ", ".join(f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in options.items())
    assert parse_header(header) == list(options.items())


@quick
@given(st.text(st.sampled_from("ac ,=:'\"\\(){}[]"), max_size=30) | st.text())
def test_any_text_is_read_or_refused(text):
    try:
        assert all(isinstance(key, str) for key, _ in parse_header(text))
    except HeaderError as error:
        assert str(error)
