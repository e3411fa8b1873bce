"""One self-contained page for results of any kind: the answer, an index, then the details.

The page fetches nothing. Its one script adds search and sorting; all else works without it.
"""

import base64
import collections
import hashlib
from collections.abc import Sequence
from importlib import resources

from narrative.claims.findings import Severity
from narrative.language import get_language
from narrative.showing import html
from narrative.showing.markup import attribute, text, words
from narrative.showing.results import Result, Results
from narrative.writing.sentences import Sentence, Span
from truce_jax.reports.page_calendar import calendars
from truce_jax.reports.page_index import Entry, entries_of, grouped, index

MOST_BYTES = 4_800_000  # Charts are drawn, the gravest first, while the page is smaller than this.
FEWEST_DRAWN = 100  # even if the text alone is larger
_MOST_LISTED = 5
_ANSWERS = ("comparison", "overview", "check", "report")


def page(results: Sequence[Result], *, title: str, lang: str, warnings: Sequence[str] = ()) -> str:
    """An empty `title` stands for standard input. `warnings` join the results' own."""
    say, entries = words("pages", lang), entries_of(results)
    title = title or say("untitled")
    answers = [entry for entry in entries if entry.result.kind in _ANSWERS]
    details = [entry for entry in entries if entry.result.kind not in _ANSWERS]
    by_kind = grouped(details, lambda entry: entry.result.kind)
    several = len(details) > 1 or len(answers) > 1
    navigation = index(entries, lang) if several else ""
    gravest = _gravest(details, lang) if several else ""
    calendar = calendars(details, lang)
    style = html.stylesheet(results) + _resource("page.css")
    articles = _articles(entries, spent=len((navigation + calendar + style).encode()), lang=lang)

    def section(kind: str, own: Sequence[Entry]) -> str:
        needless = len(own) in (1, len(entries)) and (own is answers or not (gravest or calendar))
        heading = f"<h2{' class=unseen' * needless}>{say(f'headings.{kind}')}</h2>"
        return f"<section>{heading}\n{''.join(articles[entry] for entry in own)}</section>\n"

    answer = section(answers[0].result.kind, answers) if answers else ""
    shortcut = f' <a class="shortcut" href="#page-index">{say("index")}</a>' * several
    counts = _counts(by_kind, lang) if entries else say("empty")
    doubts = html.doubts(Results(results, warnings).warnings, lang)
    header = f"<header><h1>{text(title)}</h1><p>{counts}{shortcut}</p>{doubts}</header>"
    rest = "".join(section(kind, own) for kind, own in by_kind.items())
    body = (
        f'{header}\n<div id="page-answer">{answer}{gravest}</div>\n{navigation}\n'
        f'<div id="page-details" tabindex="-1">{calendar}{rest}</div>'
    )
    return _document(title, lang, style, _resource("page.js") * several, body)


def _articles(entries: Sequence[Entry], *, spent: int, lang: str) -> dict[Entry, str]:
    def article(entry: Entry, body: str) -> str:
        return (
            f'<article id="{entry.address}" data-rank="{entry.rank}"><h3>{entry.link()}'
            f"{html.badge(entry.result)}</h3>{body}</article>\n"
        )

    undrawn = f'<p class="undrawn">{words("pages", lang)("undrawn")}</p>'
    articles = {
        entry: article(entry, html.body(entry.result, drawn=False) + undrawn) for entry in entries
    }
    spent += sum(len(one.encode()) for one in articles.values())
    ranked = sorted(entries, key=lambda entry: (entry.result.kind not in _ANSWERS, entry.rank))
    for count, entry in enumerate(ranked):
        if spent >= MOST_BYTES and count >= FEWEST_DRAWN:
            break
        drawn = article(entry, html.body(entry.result))
        spent += len(drawn.encode()) - len(articles[entry].encode())
        articles[entry] = drawn
    return articles


def _gravest(entries: Sequence[Entry], lang: str) -> str:
    """The first few alerts and notes, each with the start of its text."""
    flagged = sorted((one for one in entries if one.result.severity), key=lambda one: one.rank)
    # An incident and its periods tell the same thing.
    flagged = [one for one in flagged if one.result.kind == "incident"] or flagged
    items = []
    for entry in flagged[:_MOST_LISTED]:
        sentences = entry.result.sentences
        name = entry.short_name if entry.result.kind == "period" else ""
        items.append(
            f"<li>{entry.link(name)}{html.badge(entry.result)}<p>{text(_gist(sentences))}</p></li>"
        )
    heading = words("pages", lang)("headings.gravest")
    listed = "".join(items)
    return listed and f'<section id="page-gravest"><h2>{heading}</h2><ol>{listed}</ol></section>'


def _gist(sentences: Sequence[Sentence]) -> str:
    """The first sentence and, unless it tells an alert or a note, the second."""
    marks = sentences[0].marks if sentences else ()
    grave = any(isinstance(one, Span) and one.kind in ("alert", "note") for one in marks)
    return " ".join(one.text for one in sentences[: 1 if grave else 2])


def _counts(by_kind: dict[str, list[Entry]], lang: str) -> str:
    """As in "215 periods (3 alerts, 12 notes)"."""
    say, number = words("pages", lang), get_language(lang).number

    def counted(count: int, noun: str) -> str:
        return f"{number(count)} " + say(f"nouns.{noun}.{'many' if count > 1 else 'one'}")

    parts = []
    for kind, own in by_kind.items():
        found = collections.Counter(entry.result.severity for entry in own)
        flagged = ", ".join(counted(found[one], one) for one in reversed(Severity) if found[one])
        parts.append(counted(len(own), kind) + (flagged and f" ({flagged})"))
    return " · ".join(parts)


def _document(title: str, lang: str, style: str, script: str, body: str) -> str:
    # The policy names the script by its hash, so that no other script can run.
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    policy = f"default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-{digest}'"
    return f"""<!DOCTYPE html>
<html lang="{lang}" class="truce">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<title>{attribute(title)}</title>
<style>
{style}</style>
</head>
<body>
<main>
{body}
</main>
{script and f"<script>{script}</script>"}
</body>
</html>
"""


def _resource(name: str) -> str:
    return resources.files(__package__).joinpath(name).read_text("utf-8")
