"""Microplanning (§5.3): from a document plan to a title and paragraphs."""

import dataclasses

from narrative.domains import Domain
from narrative.language import Phrase, get_language
from narrative.plan import Plan
from narrative.writing.events import frame
from narrative.writing.events.clock import Clock
from narrative.writing.events.discourse import Discourse, Worded
from narrative.writing.events.events import Events
from narrative.writing.events.findings import Findings
from narrative.writing.events.lexicon import Lexicon, own_name, protagonist
from narrative.writing.events.phrasebook import LogPhrases

__all__ = ["Text", "tell"]


@dataclasses.dataclass(frozen=True)
class Text:
    """Plain text. It holds users' labels as they are, so escape it for HTML or Markdown."""

    title: str
    sentences: tuple[tuple[Worded, ...], ...]  # by paragraph

    @property
    def paragraphs(self) -> tuple[str, ...]:
        return tuple(" ".join(one.text for one in paragraph) for paragraph in self.sentences)


def tell(
    plan: Plan,
    domain: Domain,
    *,
    lang: str = "en",
    name: str | None = None,
    pronouns: str | None = None,
    seed: int = 0,
    heading: str | None = None,
) -> Text:
    """Words a plan.

    Args:
        plan: What to say.
        domain: The wording of labels. Those that it lacks are quoted.
        lang: "en" or "fr".
        name: What to call the subject, in place of the log's own name for it.
        pronouns: "they", "she", "he" or "it". The default is the domain's.
        seed: Picks among discourse markers. It changes no fact.
        heading: Stands in the title where the subject has no name, such as a file's name.
    """
    language = get_language(lang)
    say = LogPhrases(language, plan.period, f"{seed} {plan.subject} {plan.start.isoformat()}")
    clock = Clock(plan, say)
    lexicon = Lexicon(
        domain, say, protagonist(domain, say, name or own_name(plan.subject, plan.period), pronouns)
    )
    findings = Findings(say, clock, lexicon)
    events = Events(say, clock, lexicon, findings, plan.paper)
    discourse = Discourse(plan, say, clock, lexicon, findings, events)

    def remarks(phrases: list[Phrase]) -> list[Worded]:
        return [Worded(language.sentence(phrase), ()) for phrase in phrases]

    # Words are chosen in reading order, and nothing comes before an alert.
    leading = int(bool(plan.mentions) and plan.mentions[0].alerts)
    alerts = [discourse.paragraph(paragraph) for paragraph in plan.paragraphs[:leading]]
    opening = remarks(frame.opening_remarks(plan, say, clock))
    story = [discourse.paragraph(paragraph) for paragraph in plan.paragraphs[leading:]] or [[]]
    closing = remarks(frame.closing_remarks(plan, say, clock))
    paragraphs = [*alerts, opening + story[0], *story[1:], closing]
    return Text(
        title=frame.title(plan, name or plan.subject or heading, say),
        sentences=tuple(tuple(sentences) for sentences in paragraphs if sentences),
    )
