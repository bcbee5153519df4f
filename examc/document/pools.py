"""Pools: a heading that ends in `{draw=3}` or `{shuffle}` governs the sections under it."""

import re
from typing import Annotated, NamedTuple

from msgspec import Meta

from examc.document import settings
from examc.document.blocks import Problems, Settings
from examc.document.markdown import PARSER
from examc.document.parts import Ids
from examc.model.exam import Exercise, Part, Pool, Prose
from examc.model.problems import Place

_Draw = Annotated[int, Meta(ge=1, description="a whole number of sections")]
_TRAITS = re.compile(r"(?mi)[ \t]\{\s*((?:draw|shuffle|fixed|pick|pool)\b[^{}\n]*)\}[ \t#]*$")


class _Heading(NamedTuple):
    position: int
    level: int
    traits: Settings
    place: Place


def read_pools(
    parts: list[Part], shuffle: Settings, ids: Ids, problems: Problems
) -> tuple[list[Part], list[Pool]]:
    """The parts, cut at each heading if need be, and the pools. `shuffle` is the front matter's wish."""
    if not shuffle and not any(isinstance(part, Prose) and _TRAITS.search(part.markdown) for part in parts):
        return parts, []
    cut: list[Part] = []
    headings: list[_Heading] = []
    for part in parts:
        if isinstance(part, Prose):
            _cut(part, cut, headings, ids, problems)
        else:
            cut.append(part)
    if shuffle:
        top = min((heading.level for heading in headings), default=0)
        titled = sum(heading.level == top for heading in headings) == 1
        root = _Heading(-1, 0, shuffle, shuffle["shuffle"].place)
        headings[: int(titled)] = [root]
    pools = [_pool(number, headings, cut, problems) for number in reversed(range(len(headings)))]
    return cut, [pool for pool in pools if pool]


def _cut(prose: Prose, cut: list[Part], headings: list[_Heading], ids: Ids, problems: Problems) -> None:
    lines = prose.markdown.split("\n")
    tokens = PARSER.parse(prose.markdown)
    levels = {t.map[0]: int(t.tag[1]) for t in tokens if t.type == "heading_open" and t.map and not t.level}
    starts = sorted({0, *levels})
    for first, last in zip(starts, [*starts[1:], len(lines)], strict=True):
        place = prose.place.below(first)
        if first in levels:
            found = _TRAITS.search(lines[first])
            traits = settings.traits(found[1] if found else "", place, ("draw", "shuffle", "fixed"), problems)
            headings.append(_Heading(len(cut), levels[first], traits, place))
            lines[first] = _TRAITS.sub("", lines[first]).rstrip()
        text = "\n".join(lines[first:last]).rstrip()
        cut.append(Prose(ids.make("section", text), text, place, prose.attachments))


def _pool(number: int, headings: list[_Heading], parts: list[Part], problems: Problems) -> Pool | None:
    own = headings[number]
    draw = settings.read(own.traits, "draw", _Draw, 0, problems)
    shuffle = settings.read(own.traits, "shuffle", bool, False, problems)
    if not draw and not shuffle:
        return None
    children: list[_Heading] = []
    end = len(parts)
    for heading in headings[number + 1 :]:
        if heading.level <= own.level:
            end = heading.position
            break
        if not children or heading.level <= children[-1].level:
            children.append(heading)
    ends = [*(child.position for child in children[1:]), end]
    sections = [
        parts[child.position : last]
        for child, last in zip(children, ends, strict=False)
        if not settings.read(child.traits, "fixed", bool, False, problems)
    ]
    # Instructions and closing words keep their place.
    sections = [section for section in sections if any(isinstance(part, Exercise) for part in section)]
    if len(sections) < max(draw, 2):
        cause = (
            f"Only {len(sections)} sections here have exercises, too few to {'draw' if draw else 'shuffle'}."
        )
        problems.add(own.place, cause, "Put each question under a smaller heading of its own.")
        return None
    return Pool(
        tuple(tuple(part.id for part in section) for section in sections), draw or len(sections), shuffle
    )


def check_totals(parts: list[Part], pools: list[Pool], problems: Problems) -> None:
    """Every student's paper must be worth the same."""
    worth = {part.id: part.options.points for part in parts if isinstance(part, Exercise)}
    places = {part.id: part.place for part in parts if isinstance(part, Prose)}
    for pool in pools:
        totals = [round(sum(worth.get(part, 0) for part in section), 6) for section in pool.sections]
        if pool.draw < len(totals) and len(set(totals)) > 1:
            odd = next(index for index, total in enumerate(totals) if total != totals[0])
            cause = (
                f"This section is worth {totals[odd]:g}, but the first of its pool is worth {totals[0]:g}."
            )
            problems.add(places[pool.sections[odd][0]], cause, "Give a pool's sections equal points.")
        for section in pool.sections[pool.draw :]:
            worth.update(dict.fromkeys(section, 0))
