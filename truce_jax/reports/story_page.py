"""One self-contained page of stories: a calendar, then each period's text beside its figure.

The page has no script and fetches nothing. This module and the figures' load no JAX.
"""

import html
from collections.abc import Sequence

from narrative.realization import get_language
from truce_jax.reports.document import document
from truce_jax.reports.story_calendar import Calendar
from truce_jax.reports.story_panels import Panel, words

_MOST_DRAWN = 400
_MOST_LISTED = 10


def page(panels: Sequence[Panel], title: str, lang: str) -> str:
    text, number = words(lang), get_language(lang).number
    calendar = Calendar(panels, lang)
    ranked = sorted(range(len(panels)), key=calendar.rank, reverse=True)
    unusual, drawn = [n for n in ranked if panels[n].unusual], set(ranked[:_MOST_DRAWN])
    counts = text["counts"].format(periods=number(len(panels)), unusual=number(len(unusual)))
    if len(drawn) < len(panels):
        counts += " " + text["undrawn"].format(count=len(drawn))
    listed = "".join(
        f'<li><a href="#p{n}">{html.escape(panels[n].title)}</a> ({calendar.verdict(n)})</li>'
        for n in unusual[:_MOST_LISTED]
    )
    listed = listed and f'<h2>{text["most_unusual"]}</h2><ol class="top">{listed}</ol>'
    sections = "\n".join(
        f'<article id="p{n}"><h3>{html.escape(panel.title)}</h3>'
        f'<div class="text">{panel.text}<p class="verdict"><i class="s{calendar.shade(n)}"></i> '
        f'{calendar.verdict(n)} · <a href="#calendar">{text["back"]}</a></p></div>'
        f"{panel.figure() if n in drawn else ''}</article>"
        for n, panel in enumerate(panels)
    )
    body = f"""<p>{counts}</p>
{listed}
<nav aria-labelledby="calendar"><h2 id="calendar">{text["calendar"]}</h2>
{calendar.html()}
</nav>
<h2>{text["periods"]}</h2>
{sections}"""
    return document(title=title, lang=lang, stylesheet="story_page.css", body=body)
