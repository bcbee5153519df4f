"""Values survive the wire, and nothing that comes down it can do worse than be refused."""

import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from examc_kernels.wire import kinds
from examc_kernels.wire.peer import Malformed, Peer

seeded = settings(derandomize=True, deadline=None, max_examples=200, database=None)
keys = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(st.characters()) | st.binary()
    | st.dates() | st.datetimes(timezones=st.none() | st.timezones()) | st.timedeltas() | st.fractions()
    | st.decimals(allow_nan=False) | st.complex_numbers(allow_nan=False),
    lambda inner: st.tuples(inner, inner) | st.frozensets(inner, max_size=3),
    max_leaves=4,
)  # fmt: skip
values = st.recursive(
    keys, lambda inner: st.lists(inner) | st.dictionaries(keys, inner) | st.sets(keys), max_leaves=8
)


def crossed(value):
    return Peer(0).read(Peer(1).write("value", value))["value"]


@seeded
@given(values)
def test_a_value_comes_back_equal_and_of_its_type(value):
    back = crossed(value)
    assert back == value
    assert type(back) is type(value)


@seeded
@given(
    arrays.arrays(
        arrays.scalar_dtypes() | arrays.unicode_string_dtypes() | arrays.array_dtypes(),
        arrays.array_shapes(min_dims=0, max_side=3),
    )
)
def test_an_array_comes_back_bit_for_bit(array):
    back = crossed(array.T)
    assert (back.dtype, back.shape, back.tobytes()) == (array.dtype, array.T.shape, array.T.tobytes())


WHEN = pd.date_range("2020-03-28", periods=3, tz="Europe/Berlin")
FRAME = pd.DataFrame({
    "text": ["a", None, "c"], "objects": pd.Series(["a", 1, [2]], dtype=object), "when": WHEN,
    "naive": WHEN.tz_localize(None), "gap": WHEN - WHEN[0], "month": pd.period_range("2020", periods=3, freq="M"),
    "nullable": pd.array([1, None, 3], "Int64"), "bins": pd.cut([1, 2, 3], 2), "x": [0.1, np.nan, np.inf],
    "kind": pd.Categorical(list("aba"), ordered=True), "flag": [True, False, True], "small": np.int8([1, 2, 3]),
})  # fmt: skip


@pytest.mark.parametrize(
    "frame",
    [
        FRAME,
        FRAME.iloc[:0],
        FRAME.set_index(WHEN),
        FRAME.set_index(WHEN.tz_localize(None)),
        FRAME.set_index("month"),
        FRAME.set_index(["kind", "bins", "text"]),
        FRAME[["x", "x"]],
        FRAME.groupby("kind", observed=True)[["x", "small"]].agg(["min", "max"]),
        pd.DataFrame(),
    ],
)
def test_a_frame_comes_back_the_same(frame):
    pd.testing.assert_frame_equal(crossed(frame), frame, check_exact=True, check_index_type=True)
    for _, column in frame.items():
        pd.testing.assert_series_equal(crossed(column), column)


kinds.load("numpy")
kinds.load("pandas")
tags = st.sampled_from([*kinds.TAGS, "known", "handle", "class", "error", "builtin", "pickle", "os.system"])
words = st.sampled_from(
    ["O", "<f8", "AAAAAAAAAAA=", "int", "ValueError", "type", "os", "__call__", "0x1", ""]
)
noise = st.recursive(
    st.none() | st.integers(-2, 9) | st.floats() | words,
    lambda inner: (
        st.builds(lambda tag, rest: [tag, *rest], tags, st.lists(inner, max_size=5)) | st.lists(inner)
    ),
)


@settings(seeded, max_examples=600)
@given(
    st.dictionaries(
        st.sampled_from(["value", "raised", "changed", "dropped", "op", "args"]), noise, min_size=1
    )
)
@pytest.mark.filterwarnings("ignore")
def test_any_message_is_read_or_refused(message):
    try:
        read = Peer(0).read(json.dumps(message).encode())
    except Malformed:
        return
    assert read.keys() & {"value", "raised", "op"}


@pytest.mark.parametrize(
    "data",
    [
        b"",
        b"\xff",
        b"[]",
        b"[" * 100_000,
        b'{"value":' + b'["tuple",' * 500 + b"1" + b"]" * 500 + b"}",
        b'{"value":' + b"9" * 10_000 + b"}",
        b'{"value":["pickle",2,["bytes","gAQu"]]}',
        b'{"value":["builtin","eval"]}',
        b'{"value":["builtin","type"]}',
        b'{"value":["range",0,9000000000000,1]}',
        b'{"value":["numpy.array",0,"O",["tuple",1],"QUFBQUFBQUE="]}',
        b'{"value":["numpy.array",0,"<f8",["tuple",99999999999],""]}',
        b'{"raised":["builtin","ValueError"]}',
    ],
)
def test_these_are_refused(data):
    with pytest.raises(Malformed):
        Peer(0).read(data)
