"""A process as its main paths. They are a list, so that long paths wrap and can be read aloud."""

from narrative.language import get_language
from narrative.showing.charts import Path, Paths
from narrative.showing.citations import Citations, lit_by
from narrative.showing.markup import text, words
from narrative.showing.plot import legend, percent
from narrative.writing.sentences import Named

_MOST_STEPS = 40


def draw_paths(chart: Paths, citations: Citations, lang: str) -> str:
    if not chart.paths:
        return ""
    say, named, items = words("charts", lang), citations.named, []
    for path in chart.paths:
        # Names that spell a path stand for that path alone.
        own = [(o, n) for o, n in named if o.wait or len(o.names) == 1 or o.names == path.steps]
        share = _share(path.count, chart.total, lang)
        items.append(f'<li>{share}<p class="steps">{_steps(path, own, lang)}</p></li>')
    if rest := chart.total - sum(path.count for path in chart.paths):
        others = f'<p class="steps">{say("other_paths")}</p>'
        items.append(f"<li>{_share(rest, chart.total, lang)}{others}</li>")
    keys = {"none": say("waits")} if any(path.waits for path in chart.paths) else {}
    of_waits = [(one, number) for one, number in named if one.wait]
    waits = "".join(f'<li class="steps">{_steps(one, of_waits, lang)}</li>' for one in chart.waits)
    waits = waits and (
        f'<figure><p class="heading">{say("all_waits")}</p><ul class="paths">{waits}</ul></figure>'
    )
    return f'<figure><ol class="paths">{"".join(items)}</ol>{legend(keys)}</figure>{waits}'


def _share(count: int, total: int, lang: str) -> str:
    language, share = get_language(lang), count / total
    cases = words("charts", lang)("case" if count == 1 else "cases")
    written = language.percent(100 * share, 0 if 0.01 <= share <= 0.99 or share == 1 else 2)
    return (
        f'<p class="share" style="--share:{percent(share)}">'
        f"<b>{cases.format(count=language.number(int(count)))}</b> ({written})</p>"
    )


def _steps(path: Path, named: list[tuple[Named, int]], lang: str) -> str:
    steps: list[list[int]] = [[] for _ in path.steps]  # the sentences about each
    waits: list[list[int]] = [[] for _ in path.steps]  # and about the wait before it
    for one, number in named:
        for first in range(len(path.steps)):
            if path.steps[first : first + len(one.names)] == one.names:
                for n in range(first, first + len(one.names)):
                    steps[n].append(number)
                    waits[n] += [number] * (one.wait and n > first)
    parts = []
    for n, step in enumerate(path.steps[:_MOST_STEPS]):
        known = 0 < n <= len(path.waits)
        wait = get_language(lang).duration(path.waits[n - 1], parts=1) if known else ""
        arrow = f'<span class="wait{lit_by(waits[n])}">{wait}</span> ' if n else ""
        parts.append(
            f'<span>{arrow}<span class="step{lit_by(steps[n])}">{text(step)}</span></span>'
        )
    return " ".join(parts + ["…"] * (len(path.steps) > _MOST_STEPS))
