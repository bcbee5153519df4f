import json
import re

import pytest
from gradebook.books import Book

from examc.review import create_app
from examc.review.names import key

TOKEN = "t0ken"


@pytest.fixture
def book(tmp_path):
    book = Book(tmp_path)
    book.save("annie", identity={"name": "Annie Ash"})
    book.save("boris", share=0, essay=" Because.\n")
    book.save("cyril", share=0.5, essay="No idea.", flags=("Cyril_exam.ipynb was renamed.",))
    book.absent("diana")
    book.client = create_app(tmp_path, TOKEN, "ta").test_client()
    return book


def get(book, path):
    return book.client.get(f"/{TOKEN}/{path}", follow_redirects=True)


def seen(book, student):
    page = get(book, f"mark?exercise=why&paper={key(student)}").text
    return json.loads(re.search(r"data-revisions='(.*?)'", page)[1])


def post(book, student, revisions, headers=None, **mark):
    body = {"exercise": "why", "paper": key(student), "revisions": revisions, **mark}
    return book.client.post(f"/{TOKEN}/mark", json=body, headers=headers)


def test_strangers_are_refused(book):
    for path in ("/", "/wrong/", "/é/", f"/{TOKEN}x/static/review.js", "/static/review.js"):
        assert book.client.get(path).status_code == 403
    revisions = seen(book, "annie")
    for headers in (
        {"Origin": "http://example.org"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
        {"Host": "example.org"},
    ):
        assert post(book, "annie", revisions, headers, points="1").status_code == 403
    assert book.client.post(f"/{TOKEN}/mark", data={"points": "1"}).status_code == 403
    assert book.exercise("annie").points is None
    assert "script-src 'self';" in get(book, "").headers["Content-Security-Policy"]


@pytest.mark.parametrize(
    ("query", "order"),
    [
        ("", "cyril diana annie boris"),
        ("?sort=student&descending=1", "diana cyril boris annie"),
        ("?sort=exercise:double&page=9", "diana boris cyril annie"),
        ("?sort=total&descending=1", "annie cyril boris diana"),
        ("?search=ASH", "annie"),
    ],
)
def test_the_overview_has_flagged_papers_first_and_sorts(book, query, order):
    keys = re.findall(r"paper/(\w+)", get(book, query).text)
    assert keys == [key(student) for student in order.split()]


def test_a_group_is_marked_once_and_spares_a_mark_of_ones_own(book):
    reply = post(book, "annie", seen(book, "annie"), points="1")
    assert (reply.json["points"], reply.json["waiting"], book.exercise("boris").points) == ("1", 1, 1)
    post(book, "boris", {key("boris"): reply.json["revisions"][key("boris")]}, points="3")
    assert post(book, "annie", reply.json["revisions"], points="2").status_code == 409
    post(book, "annie", seen(book, "annie"), points="2")
    assert [book.exercise(student).points for student in ("annie", "boris", "cyril")] == [2, 3, None]


def test_bad_requests_are_explained(book):
    revisions = seen(book, "annie")
    for mark, said in (
        ({"points": "9"}, "from 0 to 3"),
        ({"points": 1}, "can't be read"),
        ({"items": [99]}, "removed"),
    ):
        reply = post(book, "annie", revisions, **mark)
        assert reply.status_code in (400, 409) and said in reply.text
    for path in ("paper/nobody", "mark?exercise=none", "mark?exercise=why&paper=nobody"):
        assert get(book, path).status_code == 404


def test_a_missing_paper_can_be_marked_by_hand(book):
    assert post(book, "diana", seen(book, "diana"), points="2").status_code == 200
    assert book.book.grade("diana").points_so_far == 2


def test_hidden_names_are_nowhere_on_a_page(book):
    paths = ["", "mark?exercise=why", f"paper/{key('cyril')}", f"paper/{key('annie')}"]
    assert all(re.search("annie|cyril|boris", get(book, path).text) for path in paths)
    book.client.set_cookie("names", "hidden")
    assert not any(re.search(r"(?i)annie|\bash|cyril|boris|diana", get(book, path).text) for path in paths)
