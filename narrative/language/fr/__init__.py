"""All of French: its quantities here, its grammar beside this, and its phrases in TOML files."""

from typing import ClassVar

from narrative.language.fr.grammar import FrenchGrammar
from narrative.language.languages import Language
from narrative.language.quantities import NBSP, Time


class French(FrenchGrammar, Language):
    largest_scale = 9  # A newspaper writes "11 300 milliards", and not "11,3 billions".
    _separators: ClassVar = {ord(","): "\u202f", ord("."): ","}
    _small_counts = "deux trois quatre cinq six sept huit neuf"
    _months = "janvier février mars avril mai juin juillet août septembre octobre novembre décembre"
    _short_months = "janv. févr. mars avr. mai juin juil. août sept. oct. nov. déc."
    _weekdays = "lundi mardi mercredi jeudi vendredi samedi dimanche"
    _units: ClassVar = {
        "day": "jour",
        "hour": "heure",
        "minute": "minute",
        "second": "seconde",
    }
    _unit_space = NBSP
    _openings: ClassVar = {"year": "en", "quarter": "au", "month": "en", "day": "le"}
    _counted_day, _earlier_day = "jour {} du journal", "jour d'un relevé antérieur"
    _at = "à"

    def time(self, moment: Time, *, seconds: bool = False, short: bool = False) -> str:
        words = [str(moment.hour), "h", f"{moment.minute:02}"]
        if seconds:
            words += ["min", f"{moment.second:02}", "s"]
        elif short and not moment.minute:
            words.pop()
        return NBSP.join(words)

    def times(self, count: float) -> str:
        if count in (1, 2):
            return "une fois" if count == 1 else "deux fois"
        return f"{self.number(count)}{NBSP}fois"

    def with_unit(self, number: str, unit: str, *, scaled: bool) -> str:
        return f"{number} de {unit}" if scaled else f"{number}{NBSP}{unit}"

    def is_plural(self, count: float) -> bool:
        return count >= 2

    def _quarter(self, quarter: int) -> str:
        return f"{'1er' if quarter == 1 else f'{quarter}e'} trimestre"

    def _day_number(self, day: int) -> str:
        return "1er" if day == 1 else str(day)


LANGUAGE = French()
