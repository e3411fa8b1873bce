"""The words for a part of a cycle, from the book of stories."""

import datetime
from typing import cast

from narrative.language import Phrase, Phrasebook, Resolution


def part_of_cycle(moment: datetime.datetime, part: str, say: Phrasebook) -> Phrase:
    """As in "in May", "at weekends" or "around 7 PM"."""
    if part == "weekend":
        name = say.text("cycle.weekends" if moment.weekday() > 4 else "cycle.weekdays")
    elif part in ("month", "quarter"):
        name = say.language.date(moment, cast(Resolution, part), year=False)
    elif part == "hour":
        name = say.language.time(moment.replace(minute=0), short=True)
    else:
        name = say.language.weekday(moment) if part == "weekday" else str(moment.minute)
    return say(f"cycle.{part}", name=name, date=say.language.date(moment))
