"""What the names of columns usually mean, in English and French."""

import functools
import math
import re

from narrative.reading.values.time_shapes import plain_word


@functools.lru_cache(maxsize=1 << 16)
def words_of(name: str) -> str:
    """A name as lower-case words: "EventTemplate" and "event_template" give "event template"."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name[:200])
    return " ".join(re.findall(r"[^\W_]+", plain_word(spaced)))


class Names:
    """Patterns for whole names, the most conventional first. Spaces in them are optional."""

    def __init__(self, *patterns: str) -> None:
        self._pattern = "|".join(
            f"(?P<rank{rank}>{pattern.replace(' ', ' ?')})" for rank, pattern in enumerate(patterns)
        )

    def rank(self, name: str) -> int | None:
        match = re.fullmatch(self._pattern, words_of(name))
        return int(match.lastgroup[4:]) if match and match.lastgroup else None

    def __contains__(self, name: str) -> bool:
        return self.rank(name) is not None


def _with_word(words: str) -> str:
    return rf"(.*\s)?({words})(\s.*)?"


START = Names(_with_word("start(ed|s)?|start(time|date)|begin|began|from|debut|onset|opened"))
END = Names(
    _with_word(
        "end(ed|s)?|end(time|date)|stop(ped)?|stoptime|finish(ed)?|fin|until|completed?|closed|resolved"
    ),
    r"to|(date|time) to|to (date|time)",
)
BOUNDARIES = (START, END)
TIME = Names(
    r"(event |observation |obs |ref |local |utc )?(time stamp|date time|date|time)( utc| local)?",
    r"time timestamp|time period|period|periode|horodatage|horodate|date( et)? heure|datum|zeit",
    r"ts|ds|dt|when|day|jour|week|semaine|month|mois|quarter|trimestre|year|yr|annee|an",
    r"last changed|created( at| on)?|occurred( at)?|epoch( time| s| ms| seconds| millis)?"
    r"|unix( time| ts| timestamp)?( s| ms)?|(year mo(nth)?|yr mo|ym|yyyymm(dd)?)",
    _with_word("timestamp|datetime|date|horodatage") + r"|(time|temps|year|annee)\s.*|.*\sat",
    _with_word("time|year|month|heure|ts|updated|epoch"),
)
SURE_TIME = 2  # names up to this rank in TIME say nothing else
STEP = Names(
    r"(global |train |time )?step|epoch|iter(ation)?", r"t|x|elapsed.*|seconds?|round|frame"
)
_ROW_INDEX = r"index|idx|unnamed 0|row( id| number| names)?|line id"
FIRST = Names("column 1")  # as the reader calls a first column that has no name
ROW_INDEX = Names(_ROW_INDEX)
ROW_NUMBER = Names(rf"{_ROW_INDEX}|record|table|id|n[or]|")
DATE_PARTS = {
    "year": Names("(calendar |iso |epi |mmwr )?(year|yr)|yy(yy)?|annee|an"),
    "month": Names("(fiscal )?(month|mo|mon|mth|mois)( name| num(ber)?| no)?|period", "mm"),
    "quarter": Names("(fiscal )?(quarter|qtr)|trimestre"),
    "week": Names(
        r"(iso |epi |mmwr |calendar |fiscal )?(week|wk|semaine)( num(ber)?| no| of year)?"
    ),
    "day": Names("day|dy|dd|jour|day of month", "doy|day of year"),
    "hour": Names("hour|hr|hh|heure"),
    "minute": Names("minute|mn"),
    "second": Names("second|seconde"),
}
FISCAL_YEAR = Names(r"(fiscal|financial|tax|school|academic|water|crop) (year|yr)|fy|exercice")
WEEK = Names(_with_word("(year|yr|iso|epi)?(week|wk)|semaine|yyyyww|kw"))
DAY = Names(r"(start |end )?date|day|jour|datum|dato")
CLOCK = Names(r"time|heure|hhmm")
# Written like a time of day, but measured.
TIMED = Names(_with_word("pace|split|allure"), r"(.*\s)?(moving|lap|total|active|run|wait) time")
DURATION = Names(
    _with_word("duration|duree|elapsed"), r"(length|time spent)(\s.*)?|minutes|seconds|hours"
)
SERIES_NAME = Names(
    r"series( name| id)?|serie|entity( id)?|metric( name)?|variable|symbol|ticker|unique id",
    r"(sensor|device|station|store|meter|item|country|indicator)( name| id)?|capteur|pays|geo"
    r"|name|nom|field|measurement|host(name)?|instance|location",
)
UNIT = Names(r"units?( of measure(ment)?)?|unites?|uom")
MONEY = Names(r"currency( code)?|ccy|devise|monnaie")
# Between two other words, these show a comment to be prose and no row of names.
LINKING = Names("in|on|at|of|by|for|from|with|the|an|is|are|was|de|du|des|en|le|la|les|par|pour")
INDICATOR = Names(r"(indicator|series) name|indicator|indicateur")
VALUE = Names(r"(obs )?value|valeur|state|reading|val|measure(ment)?")
LABEL = Names(
    r"activity( name| label| type)?|activite|concept name|event template",
    r"label|libelle|event( name| type| label)?|evenement|template",
    r"action|task( name)?|tache|operation|step( name)?|etape|behaviou?r|what"
    r"|(activity|action)( id| code| no| num(ber)?)",
    r"subject|location",
    r"sensor( name| id)?|capteur|entity( id)?|device( name)?",
    r"type|category|categorie|kind|event id|event code",
    r"state|status|etat|statut",
    r"name|nom|title|titre|summary|description|message|msg|content",
    _with_word("activity|event|action|label"),
)
EVENT_CODE = Names(r"event (id|code|type|no|num(ber)?)")
SENSOR = Names(r"sensor( name| id)?|capteur|entity( id)?|device( name)?")
CASE = Names(
    r"case( id| concept name| name| number| key)?|cas|trace( id)?",
    r"(ticket|incident|dossier)( id| number| no| key)?",
    r"(issue|order|session|claim|application)( id| number| no| key)",
)
SUBJECT = Names(
    r"(subject|sujet|patient|participant|resident|person|personne|household|home|user"
    r"|utilisateur)( id| name)?"
)
# A sensor's lines repeat the activity under way, which an "event" column never means.
ACTIVITY = Names(r"activity( name| label)?|activite|label")
LIFECYCLE = Names(r"life cycle( transition| state)?|transition")
INSTANCE = Names(r"(concept |activity |task )instance( id)?")
TOTAL = Names(r"(grand |sub )?totals?|totaux|sum|somme|average|mean|moyenne")
_QUANTITY = _with_word("quantity|qty|units|quantite|count|orders|visits|clicks|tickets|nombre")
# What each row of a table of transactions adds to a total, the most telling first.
AMOUNT = Names(
    r"((net|gross|total) )?(sales|revenue|turnover|ventes|chiffre d affaires)|ca|(grand )?total",
    _with_word("sales?|revenue|turnover|amount|amt|total|montant|ventes|gmv|spend|spent|paid"),
    _with_word("subtotal|income|profits?|costs?|expenses?|fees?|tax|benefice|depenses?"),
    _QUANTITY,
)
QUANTITY = Names(_QUANTITY)
NO_AMOUNT = Names(
    _with_word(
        "avg|average|mean|median|min|max|rate|ratio|pct|percent(age)?|share|margin|per|unit|"
        "discount|score|rating|age|cumulative|running|ytd|balance|moyenne?|taux|remise|unitaire"
    )
)
TRANSACTION = Names(
    r"(order|transaction|txn?|invoice|receipt|payment|trade|request) (id|number|no|ref)",
    r"(numero |no |n )?(de )?(commande|facture)",
)
CODE = Names(r".*\s(code|number|num|no|key|ref)|(zip|post|postal)( code)?|sku|uuid|guid|phone|tel")
PLAN = Names(_with_word("target|budget|goal|quota|forecast|objectif"))
PERCENTAGE = Names(_with_word("percent(age)?|pct|cpu|util(i[sz]ation)?|usage|uptime|availability"))
SIGNED = Names(
    _with_word(
        "profits?|loss|net|balance|change|delta|diff(erence)?|growth|returns?|margin|flow|anomaly"
        "|amount|total|sales|revenue|income|price|solde|montant|variation"
    )
)
TEMPERATURE = Names(_with_word("temp(erature)?|[awd]tmp|dewp|t ?(min|max|avg|mean)"))
BYTES = Names(_with_word("bytes|size|mem(ory)?|disk|used|free|octets|taille"))
# The least and the most that such a measure can be, in any usual unit. Only a whole name shows the
# measure: wind power, a battery's millivolts and a kiln's temperature may all be 999.
_KIND = r"((mean|avg|max|min|relative|indoor|outdoor|outside) )*"
_UNIT = r"( (pct|percent|level|deg|degrees|[cfk]|ms|m s|kmh|km h|mph|kt|knots))*"
BOUNDS = {
    Names(f"{_KIND}(humidity|humidite|rh|battery){_UNIT}"): (0, 110),
    Names(
        f"{_KIND}(wind( speed| dir| direction| gust)?|wspd|gust|vent|wdir|bearing|heading){_UNIT}"
    ): (-180, 500),
    Names(f"{_KIND}((air|sea|water) temp(erature)?|[awd]tmp|dewp|t (min|max|avg|mean)){_UNIT}"): (
        -130,
        400,
    ),
    TEMPERATURE: (-460, math.inf),
}


def is_identifier(name: str) -> bool:
    """Whether numbers under this name only identify rows or things."""
    return name in ROW_NUMBER or words_of(name).endswith(" id")


def is_of_case(name: str) -> bool:
    """Whether a column describes a whole case, as "case:start date" does, not each event."""
    return words_of(name).startswith("case ")
