"""Microplanning (§5.3): from a document plan to a title and paragraphs."""

import dataclasses

from narrative.domains import Domain
from narrative.microplanning import frame
from narrative.microplanning.discourse import Discourse
from narrative.microplanning.events import Events
from narrative.microplanning.findings import Findings
from narrative.microplanning.lexicon import Lexicon, protagonist
from narrative.microplanning.phrasebook import LogPhrases
from narrative.plan import PeriodKind, Plan
from narrative.realization import get_language
from narrative.realization.clock import Clock

__all__ = ["Text", "tell"]


@dataclasses.dataclass(frozen=True)
class Text:
    """Plain text. It holds users' labels as they are, so escape it for HTML or Markdown."""

    title: str
    paragraphs: tuple[str, ...]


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
    lexicon = Lexicon(domain, say, protagonist(domain, say, name or _own_name(plan), pronouns))
    findings = Findings(say, clock, lexicon)
    events = Events(say, clock, lexicon, findings, plan.paper)
    discourse = Discourse(plan, say, clock, lexicon, findings, events)

    opening = [language.sentence(remark) for remark in frame.opening_remarks(plan, say, clock)]
    story = [discourse.paragraph(paragraph) for paragraph in plan.paragraphs] or [[]]
    closing = [language.sentence(remark) for remark in frame.closing_remarks(plan, say, clock)]
    paragraphs = [opening + story[0], *story[1:], closing]
    return Text(
        title=frame.title(plan, name or plan.subject or heading, say),
        paragraphs=tuple(" ".join(sentences) for sentences in paragraphs if sentences),
    )


def _own_name(plan: Plan) -> str | None:
    """The log's name for the subject, unless it is a mere key: "42 got up" is no sentence."""
    subject = plan.subject or ""
    is_name = plan.period is not PeriodKind.CASE and len(subject) > 1 and subject[0].isalpha()
    return subject if is_name else None
