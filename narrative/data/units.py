"""Whether series share a unit, by the units that they state and by what their names show."""

import re
from collections.abc import Sequence

from narrative.data.series import Series

# A unit that stands for a different one in each series.
OWN_CURRENCY = re.compile(r"\bLCU\b|(local|national) currenc|monnaie (locale|nationale)", re.I)
_SIGNS_OF_SEVERAL_UNITS = {"$", "£", "¥", "kr", "°"}
# Names that say what is measured. Series that differ in this are not taken to share a unit.
_MEASURES = [
    re.compile(rf"\b({words})s?\b")
    for words in (
        "price|prix|cost|coût|revenue|profit|salary|wage|gdp|pib",
        "number|nombre|count|volume|quantity|quantité|population|order|request|user|visit",
        "employee|staff|headcount|effectif",
        "latency|latence|duration|durée",
        "speed|vitesse",
        "pressure|pression",
        "weight|poids|mass",
        "height|distance|length|hauteur",
        "memory|mem|mémoire|byte",
        "voltage|tension",
        "power|puissance",
        "rating|score",
        "rain|rainfall|precipitation|pluie|précipitation",
        "humidity|humidité",
    )
]
# The codes of ISO 4217, but for those that are also common words, names or countries' codes.
CURRENCY_CODES = (
    "aed|afn|aoa|ars|aud|awg|azn|bbd|bdt|bgn|bhd|bif|bmd|bnd|brl|bsd|bwp|byn|bzd|cad|cdf|chf|clp|"
    "cny|czk|djf|dkk|dop|dzd|egp|ern|etb|eur|fjd|fkp|gbp|ghs|gip|gmd|gnf|gtq|gyd|hkd|hnl|hrk|htg|"
    "huf|idr|ils|inr|iqd|irr|isk|jmd|jod|jpy|kes|kgs|khr|kmf|kpw|krw|kwd|kyd|kzt|lak|lbp|lkr|lrd|"
    "lsl|lyd|mdl|mga|mmk|mnt|mru|mur|mvr|mwk|mxn|myr|mzn|nad|ngn|nok|npr|nzd|omr|pab|pgk|pkr|pln|"
    "pyg|qar|rsd|rub|rwf|sar|sbd|scr|sdg|sek|sgd|shp|sll|srd|ssp|syp|szl|thb|tjs|tmt|tnd|ttd|twd|"
    "tzs|uah|ugx|usd|uyu|uzs|ves|vnd|vuv|wst|xaf|xcd|xdr|xof|xpf|yer|zar|zmw|zwl"
)
# Words that are a unit wherever they stand in a name.
_UNIT = re.compile(
    rf"[km]?({CURRENCY_CODES})|[a-z]{{0,2}}\$|[€£¥₹₩₽₺₪฿¢]|btc|rmb|yen|yuan|lcu|per \w+"
    r"|(dollar|euro|pound|rupee|peso|cent|thousand|million|billion|millier|milliard)s?"
    r"|[kcmµn]m[23²³]?|m[23²³]|(milli|centi|kilo)?met(re|er)s?|miles|feet|ft|inch(es)?|sqft|acres"
    r"|[kmµ]g|(kilo)?grams?|lbs?|oz|ton(ne)?s?|ml|lit(re|er)s?|gal(lons?)?|bbl|barrels"
    r"|[mµn]s|(milli|micro|nano)?(seconds|secs?)|millis|micros|minutes|mins|hours|hrs"
    r"|kmh|kph|mph|knots|[kmgt]i?b|bits|[kmg]?bps|[kmg]?hz|rpm|[kmgt]?wh|[kmg]w|[km]v|kcal|kj"
    r"|[hkm]pa|mbar|psi|mmhg|inhg|pp[mb]|celsius|fahrenheit|kelvin|deg[cfk]|°[cfk]|[℃℉]"
)
# Words that may as well be labels, as in "line_c" or "price_min". They are units only where every
# name has one from the same family.
_FAMILIES = [
    set(words.split())
    for words in (
        "c f k",
        "us s m min h hr d days weeks months years",
        "m mi in yd",
        "g t",
        "v a w",
        "pa bar atm",
        "k m mn b bn",
        "all amd ang bam bob btn cop crc cup cve gel mad mkd mop nio pen php ron sle sos top try",
    )
]
_WORD = re.compile(r"per \w+|[a-z]{0,2}\$|°?\w+|[^\w\s]")


def is_definite(unit: str | None) -> bool:
    """Whether it means the same in every series that states it."""
    return bool(unit and unit not in _SIGNS_OF_SEVERAL_UNITS and not OWN_CURRENCY.search(unit))


def share_a_unit(series: Sequence[Series], *, alike: bool) -> bool:
    """Whether their levels can be compared. They are `alike` if their changes have one scale."""
    unit, *others = {one.unit for one in series}
    if others or is_definite(unit):
        return not others
    if not alike or show_different_units([one.name for one in series], unit):
        return False
    if unit:
        return not OWN_CURRENCY.search(unit)
    names = [_spaced(one.name) for one in series]
    measures = {tuple(bool(measure.search(name)) for measure in _MEASURES) for name in names}
    # A long table's series are named "Chad: births" if it has several columns of values.
    columns = {one.name.rpartition(": ")[2] for one in series}
    return len(measures) == 1 and not 1 < len(columns) <= len(series) / 2


def show_different_units(names: list[str], stated: str | None) -> bool:
    """As "sales_usd" and "sales_jpy" do, unless one unit is `stated` for both."""
    if stated and stated not in _SIGNS_OF_SEVERAL_UNITS:
        return False
    words = [set(_WORD.findall(_spaced(name))) for name in names]
    units = {word for word in set.union(*words) if _UNIT.fullmatch(word)}
    units.update(*(family for family in _FAMILIES if all(own & family for own in words)))
    return len({frozenset(own & units) for own in words}) > 1


def _spaced(name: str) -> str:
    """In lower case, with spaces for the joints of snake_case and camelCase."""
    return re.sub(r"_|(?<=[a-z]{3})(?=[A-Z])", " ", name).lower()
