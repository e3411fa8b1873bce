"""One self-contained page for results of any kind: the answer, an index, then the details.

The page fetches nothing. Its one script adds search and sorting, and keeps a chart beside its lit
sentence. All else works without it.
"""

import base64
import dataclasses
import hashlib
from collections.abc import Sequence
from importlib import resources

from narrative.data.groups import by_key
from narrative.showing import html
from narrative.showing.markup import attribute, text, words
from narrative.showing.results import Result, Results
from narrative.writing.sentences import Span
from truce_jax.reports.page_calendar import calendars
from truce_jax.reports.page_counts import counts
from truce_jax.reports.page_index import Entry, entries_of, index, kind_of

MOST_BYTES = 4_800_000  # Charts are drawn, the gravest first, while the page is smaller than this.
FEWEST_DRAWN = 100  # even if the text alone is larger
_MOST_LISTED, _MOST_BEFORE_AN_ANSWER = 5, 3
_ANSWERS = ("comparison", "overview", "check", "report")


def page(results: Sequence[Result], *, title: str, lang: str, warnings: Sequence[str] = ()) -> str:
    """An empty `title` stands for standard input. `warnings` join the results' own."""
    say, entries = words("pages", lang), entries_of(results)
    title = title or say("untitled")
    answers = [entry for entry in entries if entry.result.kind in _ANSWERS]
    details = [entry for entry in entries if entry.result.kind not in _ANSWERS]
    by_kind = by_key(details, lambda entry: kind_of(entry.result))
    several = len(details) > 1 or len(answers) > 1
    navigation = index(entries, lang) if several else ""
    most = _MOST_BEFORE_AN_ANSWER if answers else _MOST_LISTED
    gravest = _gravest(entries, most, lang) if several else ""
    calendar = calendars(details, lang)
    style = html.stylesheet(results) + _resource("page.css")
    script = _resource("page_evidence.js") + _resource("page.js") * several
    spent = len((navigation + calendar + style + script).encode())
    articles = _articles(entries, spent=spent, lang=lang)

    def section(kind: str, own: Sequence[Entry]) -> str:
        follows = gravest or (calendar and own is not answers)
        needless = len(own) in (1, len(entries)) and not follows
        heading = f"<h2{' class=unseen' * needless}>{say(f'headings.{kind}')}</h2>"
        return f"<section>{heading}\n{''.join(articles[entry] for entry in own)}</section>\n"

    answer = section(answers[0].result.kind, answers) if answers else ""
    shortcut = f' <a class="shortcut" href="#page-index">{say("index")}</a>' * several
    counted = counts(results, lang) if entries else say("empty")
    doubts = html.doubts(Results(results, warnings).warnings, lang)
    header = f"<header><h1>{text(title)}</h1><p>{counted}{shortcut}</p>{doubts}</header>"
    rest = "".join(section(kind, own) for kind, own in by_kind.items())
    body = (
        f'{header}\n<div id="page-answer">{gravest}{answer}</div>\n{navigation}\n'
        f'<div id="page-details" tabindex="-1">{calendar}{rest}</div>'
    )
    return _document(title, lang, style, script, body)


def _articles(entries: Sequence[Entry], *, spent: int, lang: str) -> dict[Entry, str]:
    stories = (one for one in entries if one.result.kind == "series")
    links = {one.result.subject or "": one.address for one in stories}
    undrawn = f'<p class="undrawn">{words("pages", lang)("undrawn")}</p>'

    def article(entry: Entry, *, drawn: bool) -> str:
        result = entry.result
        result = dataclasses.replace(result, links=links) if result.kind == "comparison" else result
        return (
            f'<article id="{entry.address}" data-rank="{entry.rank}"><h3>{entry.link()}'
            f"{html.badge(result)}</h3>{html.body(result, drawn=drawn)}{undrawn * (not drawn)}"
            "</article>\n"
        )

    articles = {entry: article(entry, drawn=False) for entry in entries}
    spent += sum(len(one.encode()) for one in articles.values())
    ranked = sorted(entries, key=lambda entry: (entry.result.kind not in _ANSWERS, entry.rank))
    for count, entry in enumerate(ranked):
        if spent >= MOST_BYTES and count >= FEWEST_DRAWN:
            break
        drawn = article(entry, drawn=True)
        spent += len(drawn.encode()) - len(articles[entry].encode())
        articles[entry] = drawn
    return articles


def _gravest(entries: Sequence[Entry], most: int, lang: str) -> str:
    """The first few alerts and notes, each with the start of its text."""
    flagged = sorted((one for one in entries if one.result.severity), key=lambda one: one.rank)
    # An incident and its periods tell the same thing. So does an overview, unless it is graver.
    flagged = [one for one in flagged if one.result.kind == "incident"] or flagged
    told = {one.result.severity for one in flagged if one.result.kind not in _ANSWERS}
    items: dict[object, str] = {}  # Days that open with the same stretch of trouble share one.
    for entry in flagged:
        result, sentences = entry.result, entry.result.sentences
        if result.kind in _ANSWERS and told & {result.severity, "alert"}:
            continue
        marks = sentences[0].marks if sentences else ()
        grave = tuple(
            one for one in marks if isinstance(one, Span) and one.kind in ("alert", "note")
        )
        gist = " ".join(one.text for one in sentences[: 1 if grave else 2])
        link = entry.link(entry.short_name if result.kind == "period" else "")
        item = f"<li>{link}{html.badge(result)}<p>{text(gist)}</p></li>"
        items.setdefault((result.subject, grave) if grave else entry, item)
    heading = words("pages", lang)("headings.gravest")
    listed = "".join(list(items.values())[:most])
    return listed and f'<section id="page-gravest"><h2>{heading}</h2><ol>{listed}</ol></section>'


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
<script>{script}</script>
</body>
</html>
"""


def _resource(name: str) -> str:
    return resources.files(__package__).joinpath(name).read_text("utf-8")
