"""What each kind of data gives to the one path: its detectors' findings, and how to name things."""

import abc
import datetime
import functools
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar

from narrative.claims.claim import Claim
from narrative.claims.findings import Finding, Severity, gravest
from narrative.data.groups import by_key
from narrative.data.shown import dates_shown
from narrative.planning.planner import Outline, Part, Plan, findings_of, plan
from narrative.planning.ranking import surprise_of
from narrative.showing.charts import Chart
from narrative.showing.results import Fact, Kind, Result
from narrative.writing.sentences import Sentence
from narrative.writing.writer import Writer

if TYPE_CHECKING:  # A series' story need not wait for the domains that options import.
    from narrative.options import Options


class Account(abc.ABC):
    """What one text covers, with no word of any language yet.

    Many may be ranked for each one that is told, so only `findings` need be cheap.
    """

    result: ClassVar[type[Result]]
    kind: Kind
    outline: Outline
    findings: Sequence[Finding]  # all that was found, which ranks it
    overlap: ClassVar[float] = 0.0  # as `surprise_of` takes it
    has_details: ClassVar[bool] = True  # If not, its results need not keep it for them.
    subject: str | None = None
    start: datetime.datetime | None = None
    end: datetime.datetime | None = None
    date: datetime.date | None = None

    @property
    def severity(self) -> Severity | None:
        return gravest(one.severity for one in self.findings)

    @property
    def surprise(self) -> float:
        return surprise_of(self.findings, self.overlap)

    def parts(self) -> Iterable[Part | Claim]:
        """What the planner chooses from: the findings, and any remarks or plain figures."""
        return self.findings

    @abc.abstractmethod
    def writer(self, planned: Plan) -> Writer: ...

    @abc.abstractmethod
    def title(self, writer: Any) -> str: ...

    @abc.abstractmethod
    def charts(self, sentences: Sequence[Sentence]) -> Sequence[Chart]: ...

    def facts(self, told: Iterable[Finding]) -> Iterable[dict[str, Any] | None]:
        return (one.as_fact() for one in told)

    def details(self) -> dict[str, Any]:
        """The JSON keys that only this kind of data has."""
        return {}

    def fields(self) -> dict[str, Any]:
        """The fields that its class of `result` adds to `Result`."""
        return {}


def tell(account: Account, warnings: Sequence[str] = ()) -> Any:
    """Plans an account, words it, and makes it a result."""
    planned = plan(account.parts(), account.outline)
    writer = account.writer(planned)
    body = writer.write(planned)
    sentences = [sentence for paragraph in body for sentence in paragraph]
    claims = dict.fromkeys(claim for sentence in sentences for claim in sentence.claims)
    found = (one for parts in planned for part in parts for one in findings_of(part))
    facts = account.facts(one for one in found if one.claim in claims)
    return account.result(
        kind=account.kind,
        title=account.title(writer),
        body=body,
        lang=writer.language.code,
        subject=account.subject,
        start=account.start,
        end=account.end,
        date=account.date,
        severity=account.severity,
        surprise=account.surprise,
        facts=tuple(Fact(fact) for fact in facts if fact is not None),
        warnings=tuple(warnings),
        charts=functools.partial(account.charts, sentences),
        dates_shown=dates_shown(),
        own_keys=functools.partial(_details, account, claims) if account.has_details else dict,
        **account.fields(),
    )


def _details(account: Account, claims: Iterable[Any]) -> dict[str, Any]:
    """The JSON keys that all periods share, or all incidents, and then the account's own."""
    if account.kind not in ("period", "case", "incident"):
        return account.details()
    details = {"start": account.start, "end": account.end, "surprise": round(account.surprise, 3)}
    if account.kind == "incident":
        return details | account.details()
    by_kind = by_key(claims, lambda claim: claim.kind)

    def field(kind: str, name: str) -> Any:
        return getattr(by_kind[kind][0], name) if kind in by_kind else None

    gaps = [one.stated() for one in by_kind.get("gap", ())]
    return details | {
        "date": account.date,
        "unusual": account.severity is not None,
        "untold": sum(one.count for one in by_kind.get("untold", ())),
        "gaps": [{"start": gap["start"], "end": gap.get("end")} for gap in gaps],
        "recorded_from": field("record_starts", "time"),
        "recorded_until": field("record_ends", "time"),
        "short_history": field("short_history", "periods"),
        **account.details(),
    }


class Topic(abc.ABC):
    """Data of one kind, set against its history."""

    noun: ClassVar[str]  # for messages: "a metric"
    # The options that it has no use for, each with the way out.
    refuses: ClassVar[Mapping[str, str]]

    def __init__(self, data: Any, history: Any, options: "Options") -> None:
        self.data, self.history, self.options = data, history, options
        self.warnings: list[str] = []  # its own doubts, which join the reader's

    @abc.abstractmethod
    def periods(self) -> Iterable[Account]:
        """Those that the options choose, subject by subject and in time order."""

    @abc.abstractmethod
    def incidents(self) -> Iterable[Account]: ...

    @abc.abstractmethod
    def overviews(self) -> Iterable[Account]: ...
