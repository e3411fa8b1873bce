"""A log's period on the page: a row of events for each label, over the times when it is usual."""

import collections
import datetime
import functools
import html
import itertools
from collections.abc import Sequence

import numpy as np

from narrative import EventLog, Routine, Story
from narrative.domains import Domain
from narrative.plan import Fact, Kind, PeriodKind
from narrative.realization import get_language
from truce_jax.reports.story_panels import Panel, TimeAxis, badge, legend, words

_MOST_ROWS = 14  # unless more labels are told
_QUARTER = datetime.timedelta(minutes=15)
_LONGEST_SHADED = datetime.timedelta(days=15)
_SHADES = 4
_FEWEST_CASES = 5
_MARK_WIDTH = 7  # percent of a row, on a phone


def log_panels(
    stories: Sequence[Story], log: EventLog, routine: Routine, domain: Domain, lang: str
) -> list[Panel]:
    drawer = _Drawer(log, routine, domain, lang)
    return [
        Panel(
            title=story.title,
            subject=story.subject,
            period=story.plan.period.value,
            start=story.start,
            date=story.date,
            surprise=story.surprise,
            unusual=story.unusual,
            text="".join(f"<p>{html.escape(text)}</p>" for text in story.paragraphs),
            figure=functools.partial(drawer.figure, story),
        )
        for story in stories
    ]


class _Drawer:
    """Labels that the domain takes for one type share a row."""

    def __init__(self, log: EventLog, routine: Routine, domain: Domain, lang: str) -> None:
        self.log, self.routine, self.lang = log, routine, lang
        self.type = functools.cache(domain.canonical)

    def figure(self, story: Story) -> str:
        log, axis = self.log, TimeAxis(story.start, story.end)
        if story.plan.dates_only and axis.length <= datetime.timedelta(days=1):
            return ""  # An axis of hours would put every event at midnight.
        names = {self.type(fact.label): fact.label for fact in story.facts}
        told = len(names)
        events: dict[str, list[int]] = collections.defaultdict(list)
        for row in story.rows.tolist():
            events[self.type(log.label(row))].append(row)
        for key in sorted(events, key=lambda key: -len(events[key])):
            names.setdefault(key, log.label(events[key][0]))
        case = story.plan.period is PeriodKind.CASE
        usual = self._stages(story, axis) if case else self._hours(story, axis, names)
        drawn = list(names)[: max(told, _MOST_ROWS)]
        drawn.sort(key=lambda key: events[key][0] if events.get(key) else len(log))
        if not drawn:
            return ""
        gaps = "".join(
            _box("gap", axis(gap.start or axis.start), axis(gap.end or axis.end))
            for gap in story.plan.gaps
        )
        rows = "".join(
            f'<span class="label">{html.escape(names[key])}</span><div class="row">'
            '<svg viewBox="0 0 100 10" preserveAspectRatio="none" aria-hidden="true">'
            f"{usual.get(key, '')}{gaps}{self._events(events.get(key, []), axis)}</svg>"
            f"{self._marks(story, key, axis)}</div>"
            for key in drawn
        )
        text = words(self.lang)
        keys = ["event", *["stage" if case else "shade"] * bool(usual), *["gap"] * bool(gaps)]
        left_out = len(events.keys() - set(drawn))
        more = f'<p class="legend">{text["more_labels"].format(count=left_out)}</p>' * bool(
            left_out
        )
        label = text["timeline"].format(title=html.escape(story.title))
        facts = "".join(self._entry(n, fact, story) for n, fact in enumerate(story.facts, 1))
        facts = facts and f'<ul class="facts">{facts}</ul>'
        return (
            f'<figure><div class="lanes" role="img" aria-label="{label}">{rows}'
            f"{axis.ticks(self.lang)}</div>{legend(self.lang, *keys)}{more}{facts}</figure>"
        )

    def _events(self, rows: list[int], axis: TimeAxis) -> str:
        starts, ends = self.log.starts[rows].tolist(), self.log.ends[rows].tolist()
        spans = {
            (round(axis(start), 1), round(axis(end or start), 1))
            for start, end in zip(starts, ends, strict=True)
        }
        path = "".join(f"M{first} 2H{last}V8H{first}Z" for first, last in sorted(spans))
        return path and f'<path class="event" d="{path}"/>'

    def _hours(self, story: Story, axis: TimeAxis, names: dict[str, str]) -> dict[str, str]:
        """Shades by time of day. Labels that are usual but absent are added to `names`."""
        if axis.length > _LONGEST_SHADED or story.plan.dates_only:
            return {}
        midnight = axis.start.replace(hour=0, minute=0, second=0, microsecond=0)
        quarters = range((axis.start - midnight) // _QUARTER, (axis.end - midnight) // _QUARTER + 1)
        usual, shaded = story.usual_timeline(), {}
        for label in sorted(usual, key=lambda label: -usual[label].sum()):
            key, shares = self.type(label), usual[label]
            if shares.max() >= 0.5:
                names.setdefault(key, label)
            if key not in names or not shares.any():
                continue
            # By the root, so that brief events, whose shares are all small, still show.
            shades = np.rint(_SHADES * np.sqrt(np.minimum(shares, 1))).astype(int).tolist()
            paths: dict[int, str] = collections.defaultdict(str)
            along = ((shades[quarter % len(shades)], quarter) for quarter in quarters)
            for shade, run in itertools.groupby(along, lambda pair: pair[0]):
                own = [quarter for _, quarter in run]
                first, last = (axis(midnight + q * _QUARTER) for q in (own[0], own[-1] + 1))
                paths[shade] += f"M{first:.1f} 0H{last:.1f}V10H{first:.1f}"
            shaded[key] = "".join(f'<path class="u{n}" d="{d}"/>' for n, d in paths.items() if n)
        return shaded

    def _stages(self, story: Story, axis: TimeAxis) -> dict[str, str]:
        """Shades the middle 80% of the times at which other cases first have each label."""
        subjects, shaded = self.routine.timeline.subjects, {}
        own = subjects.index(story.subject) if story.subject in subjects else -1
        for key in {self.type(fact.label) for fact in story.facts} | {
            self.type(self.log.label(row)) for row in story.rows.tolist()
        }:
            cases, elapsed = self._first_times.get(key, np.zeros((2, 0), int))
            if (cases != own).sum() >= _FEWEST_CASES:
                ends = np.quantile(elapsed[cases != own], [0.1, 0.9]).tolist()
                moments = (axis.start + datetime.timedelta(microseconds=end) for end in ends)
                shaded[key] = _box("u2", *map(axis, moments))
        return shaded

    @functools.cached_property
    def _first_times(self) -> dict[str, np.ndarray]:
        """For each type, [the cases that have it, the time from their start to its first event]."""
        timeline, found = self.routine.timeline, {}
        case = np.repeat(np.arange(len(timeline.subjects)), np.diff(timeline.bounds))
        elapsed = timeline.instant - timeline.instant[timeline.bounds[case]]
        keys, codes = np.unique([self.type(name) for name in timeline.labels], return_inverse=True)
        types = codes[timeline.label]
        _, firsts = np.unique(types * len(timeline.subjects) + case, return_index=True)
        for own in np.split(firsts, np.flatnonzero(np.diff(types[firsts])) + 1):
            found[str(keys[types[own[0]]])] = np.stack([case[own], elapsed[own]])
        return found

    def _marks(self, story: Story, key: str, axis: TimeAxis) -> str:
        """A fact with no time of its own stands at the end of its row."""
        placed = sorted(
            (axis(fact.start or fact.day or axis.end), number, fact.unusual)
            for number, fact in enumerate(story.facts, 1)
            if self.type(fact.label) == key
        )
        marks, free = [], 0.0
        for n, (left, number, unusual) in enumerate(placed):
            left = min(max(left, free), 100 - _MARK_WIDTH * (len(placed) - 1 - n))
            marks.append(badge(number, f"left:{max(left, 0):.1f}%", unusual=unusual))
            free = left + _MARK_WIDTH
        return "".join(marks)

    def _entry(self, number: int, fact: Fact, story: Story) -> str:
        language, details = get_language(self.lang), []
        if fact.kind is not Kind.EVENT:
            details.append(words(self.lang)["kinds"][fact.kind.value])
        if fact.start is not None and story.plan.dates_only:
            details.append(language.date(fact.start, year=False))
        elif fact.start is not None:
            same_day = fact.start.date() == story.date
            dated = language.date(fact.start, "minute", year=False)
            details.append(language.time(fact.start) if same_day else dated)
        detail = f" ({', '.join(details)})" if details else ""
        label = f"<bdi>{html.escape(fact.label)}</bdi>"
        return f"<li>{badge(number, unusual=fact.unusual)} {label}{detail}</li>"


def _box(name: str, first: float, last: float) -> str:
    return f'<path class="{name}" d="M{first:.1f} 0H{last:.1f}V10H{first:.1f}"/>'
