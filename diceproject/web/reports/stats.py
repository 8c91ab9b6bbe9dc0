"""The page "Are my dice cursed?", which charts the faces that fell against those expected."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from diceproject.web.campaign import filters
from diceproject.web.campaign.viewer import Viewer, log_view
from rolls.campaigns import ratelimit
from rolls.charts.plot import Plot, Tick, span_name
from rolls.statistics import tallies
from rolls.statistics.fairness import Judgement, Sample, Seen

MAX_PEOPLE = 10
MAX_DICE_EACH = 12  # charts for each person
MAX_DICE_ALONE = 100  # charts when the page has one section
_HEADROOM = 1.08  # a chart's height, as a multiple of its tallest bar's
_ALL_LABELLED = 12  # with more bars than this, every fifth has a label


@dataclass(frozen=True)
class Chart:
    sample: Sample
    judgement: Judgement

    @cached_property
    def plot(self) -> Plot:
        return Plot(0, len(self.sample.seen), max(*self.sample.seen, *self.sample.expected) * _HEADROOM)

    def bars(self) -> str:
        return self.plot.bars((at, 1, seen) for at, seen in enumerate(self.sample.seen))

    def expected_line(self) -> str:
        return self.plot.line((at + side, due) for at, due in enumerate(self.sample.expected) for side in (0, 1))

    def ticks(self) -> list[Tick]:
        bands = self.sample.bands
        last = len(bands) - 1
        places = range(last + 1) if last < _ALL_LABELLED else sorted({0, *range(4, last - 1, 5), last})
        return [Tick(self.plot.x(at + 0.5), _short(bands[at][-1 if at else 0])) for at in places]

    def rows(self) -> list[tuple[str, str, str]]:
        rows = zip(self.sample.bands, self.sample.seen, self.sample.expected, strict=True)
        return [(span_name(band), f"{seen:,}", f"{due:,.1f}") for band, seen, due in rows]


class Section(NamedTuple):
    who: str | None  # None is everyone together
    charts: list[Chart]
    dice_left_out: int


@require_safe
@log_view
def stats(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    ratelimit.count_call(viewer.caller)
    wanted = filters.read(viewer.caller, request.GET)
    faces = tallies.faces_seen(viewer.caller, wanted.session_id)
    context = filters.menus(viewer.caller, wanted)
    person = context["person"]
    sections = _sections({person: faces.get(person, {})}, MAX_DICE_ALONE) if person else _overview(faces)
    context |= {
        "viewer": viewer,
        "sections": [section._replace(who=context["people"].get(section.who, section.who)) for section in sections],
        "people_left_out": 0 if person else max(0, len(faces) - MAX_PEOPLE),
    }
    return render(request, "reports/stats.html", context)


def _overview(faces: tallies.Faces) -> list[Section]:
    everyone: Seen = {}
    for seen in faces.values():
        for die, bands in seen.items():
            tallies.add_to(everyone, die, bands)
    if list(faces) == [""]:  # no roll has a name
        return _sections({None: everyone}, MAX_DICE_ALONE)
    busiest = sorted(faces, key=lambda who: -sum(map(sum, faces[who].values())))[:MAX_PEOPLE]
    groups: dict[str | None, Seen] = {None: everyone} if len(faces) > 1 else {}
    groups |= {who: faces[who] for who in sorted(busiest, key=lambda who: (not who, who))}
    return _sections(groups, MAX_DICE_EACH)


def _sections(groups: dict[str | None, Seen], most_dice: int) -> list[Section]:
    samples = {who: _most_thrown(seen, most_dice) for who, seen in groups.items() if seen}
    tested = sum(sample.is_testable for group in samples.values() for sample in group)
    return [
        Section(who, [Chart(sample, sample.judge(tested)) for sample in group], len(groups[who]) - len(group))
        for who, group in samples.items()
    ]


def _most_thrown(seen: Seen, most: int) -> list[Sample]:
    """The d20 leads, as the die that people ask about."""
    dice = sorted(seen, key=lambda die: -sum(seen[die]))[:most]
    return [Sample(die, seen[die]) for die in sorted(dice, key=lambda die: (die != 20, die))]


def _short(face: int) -> str:
    return f"{face}" if face < 10_000 else f"{face // 1_000}k"
