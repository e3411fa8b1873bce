"""All of English: its quantities here, its grammar beside this, and its phrases in TOML files."""

from typing import ClassVar

from narrative.language.en.grammar import EnglishGrammar
from narrative.language.languages import Language
from narrative.language.quantities import NBSP, SECONDS, Time

_CURRENCIES = ("$", "€", "£", "¥")


class English(EnglishGrammar, Language):
    largest_scale = 12
    _separators: ClassVar = {}
    _small_counts = "two three four five six seven eight nine"
    _months = (
        "January February March April May June July August September October November December"
    )
    _short_months = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec"
    _weekdays = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday"
    _units: ClassVar = {unit: unit for unit in SECONDS}
    _unit_space = " "
    _openings: ClassVar = {"year": "in", "quarter": "in", "month": "in", "day": "on"}
    _counted_day, _earlier_day = "day {} of the log", "an earlier day"
    _at = "at"

    def time(self, moment: Time, *, seconds: bool = False, short: bool = False) -> str:
        rest = f":{moment.minute:02}" + f":{moment.second:02}" * seconds
        if short and not rest.strip(":0"):
            rest = ""
        return f"{moment.hour % 12 or 12}{rest} {'AM' if moment.hour < 12 else 'PM'}"

    def times(self, count: float) -> str:
        return "once" if count == 1 else "twice" if count == 2 else f"{self.number(count)} times"

    def with_unit(self, number: str, unit: str, *, scaled: bool) -> str:
        if unit in _CURRENCIES:
            return f"{'-' * number.startswith('-')}{unit}{number.lstrip('-')}"
        return f"{number}{'' if unit == '%' else NBSP}{unit}"

    def is_plural(self, count: float) -> bool:
        return count != 1

    def _quarter(self, quarter: int) -> str:
        return f"Q{quarter}"


LANGUAGE = English()
