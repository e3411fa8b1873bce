"""One record for each pattern, and the claims that a pattern and a place make together."""

import dataclasses
from collections.abc import Callable, Iterable
from functools import partial
from typing import NamedTuple

import numpy as np

from narrative.errors import InputError
from narrative.language import Phrasebook
from narrative.language.phrasebook import stock_phrases
from truce_jax.claims import checks, evidence
from truce_jax.claims.places import PLACES, THIRDS, WHOLE
from truce_jax.series.profile import Profile
from truce_jax.series.scaling import Reduction

_INTEREST_OF_THE_WHOLE = 3.0  # against the same pattern in one third


@dataclasses.dataclass(frozen=True, kw_only=True)
class Pattern:
    """All that it takes to teach, check and speak the pattern module of the same name."""

    keywords: str  # the phrases by which captions name it: see keywords.py
    # (profile, place, slack) -> how marked it is in each series, up to 1; 0 where it is not true
    check: Callable[[Profile, str, float], np.ndarray]
    # (profile of one series, place, its values) -> the rows that show it, in time order
    evidence: Callable[[Profile, str, np.ndarray], tuple[int, ...]]
    # Its words, under each language's name. Our own patterns' are in each language's captions.toml.
    english: str = ""  # in the third person
    french: str = ""  # in the infinitive
    places: tuple[str, ...] = tuple(PLACES)  # With all the THIRDS, it also takes each added place.
    reduction: Reduction = Reduction.LEVEL  # the 12 points in which it shows best
    interest: float = 1.0  # how much it tells a reader; generated captions are drawn by this

    @property
    def placeless(self) -> bool:
        """Whether it can only be said of the whole series, so that its words name no place."""
        return self.places == (WHOLE,)


# The order fixes the captions that a seed gives to generated series, so add to the end.
PATTERNS = {
    "increase": Pattern(
        keywords="increas*, rise*, rising, rose, climb*, grow*, upward*, incline*, uptick, jump*, "
        "uphill, goes up, shoots up, slopes up",
        check=partial(checks.trend, sign=1),
        evidence=partial(evidence.of_trend, sign=1),
        interest=3.0,
    ),
    "decrease": Pattern(
        keywords="decreas*, declin*, drop*, fall*, fell, downward*, reduc*, descen*, lowers, "
        "downhill, downturn, slide*, plummet*, goes down, slopes down",
        check=partial(checks.trend, sign=-1),
        evidence=partial(evidence.of_trend, sign=-1),
        interest=3.0,
    ),
    "flat": Pattern(
        keywords="flat*, stagna*, stabl*, stabili*, plateau*, unchanged, horizontal, levels, "
        "stay* steady, remain* steady, stay* constant, remain* constant, stay* same, remain* same, "
        "stay* level, remain* level",
        check=checks.flat,
        evidence=evidence.of_range,
        reduction=Reduction.SWING,
        interest=0.6,
    ),
    "volatile": Pattern(
        keywords="volatil*, fluctuat*, erratic*, irregular*, oscillat*, choppy, wav*, up and down",
        check=checks.volatile,
        evidence=evidence.of_range,
        reduction=Reduction.SWING,
    ),
    "peak": Pattern(
        keywords="peak*, bump*, hump*, spike*, hill",
        check=partial(checks.peak, sign=1),
        evidence=partial(evidence.of_peak, sign=1),
        places=THIRDS,
        reduction=Reduction.HIGH,
        interest=5.0,
    ),
    "dip": Pattern(
        keywords="dip*, trough*, valley*, bottom*, crater",
        check=partial(checks.peak, sign=-1),
        evidence=partial(evidence.of_peak, sign=-1),
        places=THIRDS,
        reduction=Reduction.LOW,
        interest=5.0,
    ),
    "highest": Pattern(
        keywords="highest, max*, highest peak*, greatest",
        check=partial(checks.extreme, sign=1),
        evidence=partial(evidence.of_extreme, sign=1),
        places=THIRDS,
        reduction=Reduction.HIGH,
    ),
    "lowest": Pattern(
        keywords="lowest, minim*, min",
        check=partial(checks.extreme, sign=-1),
        evidence=partial(evidence.of_extreme, sign=-1),
        places=THIRDS,
        reduction=Reduction.LOW,
    ),
    "ends_higher": Pattern(
        keywords="end* higher, end* greater, end* above, end* more than, finish* higher, "
        "higher end* than, start* lower than end*, begin* lower than end*",
        check=partial(checks.ends_apart, sign=1),
        evidence=evidence.of_ends,
        places=(WHOLE,),
        interest=0.5,
    ),
    "ends_lower": Pattern(
        keywords="end* lower, end* less, end* below, finish* lower, lower end* than, "
        "start* higher than end*, begin* higher than end*, start* greater than end*",
        check=partial(checks.ends_apart, sign=-1),
        evidence=evidence.of_ends,
        places=(WHOLE,),
        interest=0.5,
    ),
    "ends_same": Pattern(
        keywords="end* same, end* similar, end* equal, finish* same, ends about where, "
        "ends nearly where, ends near where",
        check=checks.ends_the_same,
        evidence=evidence.of_ends,
        places=(WHOLE,),
        interest=0.5,
    ),
}
_BUILT_IN = frozenset([*PATTERNS, *PLACES])


class Claim(NamedTuple):
    """That a pattern occurs at a place."""

    pattern: str
    locate: str

    @property
    def record(self) -> Pattern:
        return PATTERNS[self.pattern]

    def holds(self, profile: Profile, slack: float = 1.0) -> np.ndarray:
        """Whether it is true of each series.

        A `slack` above 1 divides every least size and multiplies every tolerance.
        """
        return self.record.check(profile, self.locate, slack) > 0

    def worth(self, profile: Profile) -> np.ndarray:
        """How much it tells of each series; 0 where it is not true. The prior learns this order."""
        whole = self.locate == WHOLE and not self.record.placeless
        interest = self.record.interest * (_INTEREST_OF_THE_WHOLE if whole else 1.0)
        return interest * self.record.check(profile, self.locate, 1.0)

    def evidence(self, profile: Profile, values: np.ndarray) -> tuple[int, ...]:
        """Indices into `values`, in time order, if it holds of the profile's one series."""
        return self.record.evidence(profile, self.locate, values)

    def words(self, lang: str = "en") -> str:
        """The claim with nothing added.

        >>> Claim("peak", "middle").words(), Claim("peak", "middle").words("fr")
        ('peaks in the middle', 'atteint un pic au milieu')
        """
        record, say = self.record, Phrasebook(lang, "captions")
        name, stock = say.language.name, stock_phrases("captions", lang)
        own = getattr(record, name, "")
        verb = say.language.caption(own) if own else stock.get(f"pattern.{self.pattern}")
        place = getattr(PLACES[self.locate], name, "") or stock.get(f"place.{self.locate}")
        if not verb or not place:
            kind, lacking = ("Place", self.locate) if verb else ("Pattern", self.pattern)
            raise InputError(
                f"the {kind.lower()} {lacking!r} has no words in {lang!r}: add them to its record, "
                f"as in {kind}({name}=...)"
            )
        return say.language.phrase(verb, None if record.placeless else place)


def added_names() -> list[str]:
    """The patterns and places that were added from outside the package."""
    return [name for name in (*PATTERNS, *PLACES) if name not in _BUILT_IN]


def all_claims(modules: Iterable[str] | None = None) -> tuple[Claim, ...]:
    """Every claim that can be checked. With `modules`, added names count only if among them."""
    names = _BUILT_IN.union(added_names() if modules is None else modules)
    own = [Claim(name, at) for name, pattern in PATTERNS.items() for at in pattern.places]
    anywhere = [name for name, pattern in PATTERNS.items() if set(THIRDS) <= set(pattern.places)]
    more = [Claim(name, at) for name in anywhere for at in PLACES if at not in _BUILT_IN]
    # Generated captions are drawn in this order, so it must not depend on the order of adding.
    added = sorted({claim for claim in own + more if not _BUILT_IN.issuperset(claim)})
    return (*filter(_BUILT_IN.issuperset, own), *filter(names.issuperset, added))
