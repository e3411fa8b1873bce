"""An overview of cases: their paths, where their time goes, rework, and what has changed."""

import dataclasses
from collections.abc import Iterator, Sequence

from narrative.claims.claim import Usual
from narrative.language import Phrase, Verbatim
from narrative.noticing.overviews.observations import Observation
from narrative.writing.events import amounts
from narrative.writing.overviews.changes import Said, Speaker, of_kind

_LONGEST_PATH_TOLD = 12


@dataclasses.dataclass(frozen=True)
class ProcessWords:
    say: Speaker
    dates_only: bool

    def paragraphs(self, facts: Sequence[Observation]) -> list[list[Said]]:
        return [
            [self._stuck(fact) for fact in of_kind(facts, "stuck")],
            list(self._paths(facts)),
            [*self._time(facts), self._rework(of_kind(facts, "rework"))],
            self.say.changes(facts, self._change),
        ]

    def _stuck(self, fact: Observation) -> Said:
        phrase = self.say(
            "cases.stuck_one" if fact["cases"] == 1 else "cases.stuck",
            count=self.say.language.number(fact["cases"]),
            case=Verbatim(fact["worst"]),
            step=self.say.language.quoted(fact.labels[0]),
            duration=self._length(fact["waited"]),
        )
        return self.say.said(phrase, fact)

    def _paths(self, facts: Sequence[Observation]) -> Iterator[Said]:
        say, number = self.say, self.say.language.number
        (extent,), steps = of_kind(facts, "extent"), of_kind(facts, "step")
        totals = {"all": number(extent["cases"]), "paths": number(extent["paths"])}
        for rank, path in enumerate(of_kind(facts, "path")):
            if rank:
                key = "third" if rank == 2 else "next"
            elif path["cases"] == 1:
                key = "alone" if extent["cases"] == 1 else "unique"
            else:
                key = "scattered" if steps else "only" if extent["paths"] == 1 else "main"
            quoted = [say.language.quoted(label) for label in path.labels[:_LONGEST_PATH_TOLD]]
            then = say.text("path.then") if len(quoted) == len(path.labels) else None
            rest = len(path.labels) - len(quoted)
            listed = say.language.listed(
                quoted + [say("cases.more", count=number(rest))] * (rest > 0), then
            )
            phrase = say(f"path.{key}", steps=listed, **self._count(path), **totals)
            yield say.said(phrase, *([] if rank else [extent]), path)
        if steps:
            listed = say.language.listed([self._with_share(step) for step in steps])
            yield say.said(say("path.usual_steps", steps=listed), *steps)

    def _time(self, facts: Sequence[Observation]) -> Iterator[Said]:
        say, (duration,) = self.say, of_kind(facts, "duration")
        usual = Usual(low=duration["low"], high=duration["high"])
        if usual.high:
            # No amount is set against this range, so nothing limits its rounding.
            spread = amounts.duration_range(
                usual, -86400 * (1 + usual.high // 86400), say, in_days=self.dates_only
            )
            key = "cases.duration" if usual.low < usual.high else "cases.same_duration"
            yield say.said(
                say(key, median=self._length(duration["median"]), range=spread), duration
            )
        for rank, wait in enumerate(of_kind(facts, "wait")):
            phrase = say(
                "cases.next_wait" if rank else "cases.wait",
                **self._pair(wait),
                median=self._length(wait["median"]),
                times=say.language.times(wait["count"]),
                share=amounts.share(wait["share"], 1, say),
            )
            yield say.said(phrase, wait)

    def _rework(self, facts: list[Observation]) -> Said:
        say, (overall, *steps) = self.say, facts
        if not steps:
            return say.said(say("cases.no_rework"), overall)
        listed = say.language.listed([self._with_share(step) for step in steps])
        if len(steps) == 1:
            listed = say.language.quoted(steps[0].labels[0])
        key = "cases.rework_one" if overall["cases"] == 1 else "cases.rework"
        which = say("cases.repeated" if len(steps) > 1 else "cases.repeated_only", steps=listed)
        return say.said([say(key, **self._count(overall)), which], *facts)

    def _change(self, fact: Observation) -> Phrase:
        say, measure = self.say, fact["measure"]
        values = fact["before"], fact["after"]
        before: Phrase
        after: Phrase
        if measure in ("share", "rework"):
            before, after = (amounts.share(value, 1, say) for value in values)
        elif measure == "arrivals":
            before, after = (say.language.number(say.rate(7 * value)) for value in values)
        else:
            fine = abs(values[0] - values[1]) < 3 * 86400
            before, after = (self._length(value, parts=1 + fine) for value in values)
        state = say(f"state.{measure}", value=after, **self._pair(fact))
        return say.change(fact, state, before, fact["direction"])

    def _pair(self, fact: Observation) -> dict[str, Phrase]:
        return dict(zip(("step", "then"), map(self.say.language.quoted, fact.labels), strict=False))

    def _count(self, fact: Observation) -> dict[str, Phrase]:
        share = amounts.share(fact["share"], 1, self.say)
        return {"count": self.say.language.number(fact["cases"]), "share": share}

    def _with_share(self, fact: Observation) -> Phrase:
        share = amounts.share(fact["share"], 1, self.say)
        return [self.say.language.quoted(fact.labels[0]), f"({share})"]

    def _length(self, seconds: float, parts: int = 1) -> Phrase:
        """Whole days are exact enough from ten up."""
        language = self.say.language
        if self.dates_only:
            return language.counted(round(seconds / 86400, 1), "day")
        return language.duration(seconds, parts=parts if seconds >= 10 * 86400 else 2)
