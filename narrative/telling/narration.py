"""The whole pipeline, from a log to its stories."""

import functools

from narrative.data.calendar import PeriodKind
from narrative.noticing.events.habits import HeldOut
from narrative.plan import Plan
from narrative.planning.chapters import Chapter
from narrative.planning.default import Planner
from narrative.planning.paper import PaperPlanner
from narrative.showing.charts import Rows
from narrative.telling.log_options import Setup
from narrative.telling.story import Story
from narrative.telling.story_chart import StoryCharts


def narrate(setup: Setup) -> list[Story]:
    o = setup.options
    paper, threshold, earlier_only, most_unusual = (
        o.preset,
        o.threshold,
        o.earlier_only,
        o.most_unusual,
    )
    chapters = setup.chapters()

    def planner_of(chapter: Chapter) -> Planner | PaperPlanner:
        if paper:
            return PaperPlanner(chapter, threshold)
        return Planner(chapter, threshold, earlier_only=earlier_only)

    if most_unusual is not None:
        chapters = sorted(chapters, key=lambda c: -planner_of(c).surprise)[:most_unusual]
    stories = []
    for chapter in chapters:
        planner = planner_of(chapter)
        plan = planner.plan()
        held = getattr(planner, "held", None)
        story = Story(
            **setup.worded(plan),
            charts=functools.partial(_chart, setup.charts, plan, chapter, held),
            date=chapter.date,
            severity=planner.severity,
            surprise=planner.surprise,
            plan=plan,
            _planner=planner_of(chapter),  # a fresh one: the used one holds tables of every label
        )
        stories.append(story)
    return stories


def _chart(charts: StoryCharts, plan: Plan, chapter: Chapter, held: HeldOut | None) -> list[Rows]:
    usual = {} if plan.period is PeriodKind.CASE else chapter.usual_timeline(held)
    return charts.chart(plan, chapter.rows, usual)
