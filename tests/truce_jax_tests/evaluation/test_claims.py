import pytest

from truce_jax.evaluation.claims import read_claims

READINGS = {
    "Increases steadily at the beginning.": "rise beginning",
    "steady decline": "fall",
    "steady climb from beginning to end": "rise throughout",
    "slow and steady increase at the start": "rise beginning",
    "steady upward trend": "rise",
    "starts increasing at the end": "rise end",
    "begins to dip in the middle": "dip middle",
    "begins with a radical decrease": "fall beginning",
    "it finishes up with a dip": "dip end",
    "decreases from the middle onwards": "fall second_half",
    "rises until the midpoint": "rise first_half",
    "falls steadily through last third": "fall end",
    "peaks close to the end": "peak end",
    "spikes in the middle": "peak middle",
    "bottoms out in the center": "trough middle",
    "ends at the highest point": "highest end",
    "starts at its lowest point": "lowest beginning",
    "steady in the middle": "flat middle",
    "stays the same at the end": "flat end",
    "stays flat till the end": "flat throughout",
    "very little change": "flat",
    "low volatility throughout": "flat throughout",
    "is volatile in the first half": "volatile first_half",
    "goes up and down": "volatile",
    "ends higher than it starts": "ends_higher",
    "starting point is higher than end point": "ends_lower",
    "slightly lower at the end than the beginning": "ends_lower",
    "starts and ends at similar values": "ends_same",
    "ends where it started": "ends_same",
    "rises at the start, falls at the end": "rise beginning; fall end",
    "dips in the middle and at the end": "dip middle; dip end",
    "decreases then increases": "fall first_half; rise second_half",
}


@pytest.mark.parametrize(("caption", "reading"), READINGS.items())
def test_reads(caption, reading):
    read = [f"{claim.pattern} {claim.place or ''}".strip() for claim in read_claims(caption)]
    assert read == reading.split("; ")


@pytest.mark.parametrize("caption", READINGS)
@pytest.mark.parametrize("extra", ["91", "by half", "twice", "exponentially", "on mars", "≥", "高"])
def test_a_word_that_is_not_read_spoils_a_caption_wherever_it_stands(caption, extra):
    words = caption.split()
    for at in range(len(words) + 1):
        assert read_claims(" ".join([*words[:at], extra, *words[at:]])) == ()


def test_manners_belong_to_their_clause():
    first, second = read_claims("a slow and steady rise, then the line drops sharply")
    assert (first.manners, second.manners) == (("slow", "steady"), ("fast",))
    assert read_claims("stays steady")[0].manners == ()


@pytest.mark.parametrize(
    "caption",
    [
        "",
        "ends at the start",
        "in the middle",
        "increases at the",
        "increases decreases at the end",
        "rises at the end of the beginning",
        "ends with a rise at the start",
        "ends higher than it ends",
        "starts higher at the end",
        "end is higher than the middle",
        "peaks throughout",
        "highest value",
        "does not rise at the end",
        "never falls",
        "<unk> increase at the end",
        "falls after the peak",
        "rises at the start and wanders at the end",
        "rises from 90 to 91",
        "rises from ninety to ninety one",
        "falls to zero at the end",
        "rises 5%",
        "largest dip in the middle",
        "has many peaks",
        "flat after the start",
        "rises downward",
        "a flat upward line",
        "ends higher in the second half",
        "sharply highest at the end",
        "perfectly flat",
    ],
)
def test_does_not_understand(caption):
    assert read_claims(caption) == ()


def test_synonymous_claims_count_once():
    captions = ["dips in the middle", "troughs halfway", "rises", "climbs throughout"]
    assert {read_claims(caption)[0].canonical for caption in captions} == {
        ("trough", "middle"),
        ("rise", "throughout"),
    }
