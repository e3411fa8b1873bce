"""`truce-check` runs a report's claims, and its sentences."""

import json
import re

import pytest

import truce_jax
from narrative.errors import InputError
from tests.simulators.transactions import sales

pytestmark = pytest.mark.filterwarnings("ignore:The rows look like transactions")
TABLE = sales(3, planted="fewer", rows=1500)[0]
ASKED = [{}, {"aggregate": "mean", "period": "week", "by": "plan,region"}, {"day": "2024-05-01"}]


@pytest.mark.parametrize("asked", [*ASKED, {"aggregate": "count", "target": 2000}], ids=str)
def test_each_claim_is_supported_and_is_contradicted_with_any_figure_altered(asked):
    claims = [one.to_json() for one in truce_jax.report(TABLE, **asked).claims]
    assert {one.verdict for one in truce_jax.check(TABLE, claims=claims).sentences} == {"supported"}
    altered = [
        claim | {key: not field if isinstance(field, bool) else 1.2 * field + 1.01}
        for claim in claims
        for key, field in claim.items()
        if isinstance(field, int | float)
    ]
    checked = truce_jax.check(TABLE, claims=json.dumps(altered)).sentences
    assert len(checked) >= 8
    assert all(one.verdict == "contradicted" and one.correction for one in checked)


@pytest.mark.parametrize("lang", ["en", "fr"])
@pytest.mark.parametrize("asked", ASKED, ids=str)
def test_its_text_is_supported_and_a_wrong_figure_is_corrected(asked, lang):
    told = truce_jax.report(TABLE, lang=lang, **asked)
    text, first = "\n\n".join(told.paragraphs), told.sentences[0].text
    assert {one.verdict for one in truce_jax.check(TABLE, text).sentences} == {"supported"}
    wrong = truce_jax.check(TABLE, re.sub(r"(?<= )(?=[\d.,]+\s?%)", "1", text, count=1))
    assert wrong.sentences[0].correction == first


def test_a_program_may_claim_any_segment_as_exactly_as_it_writes():
    rows = (TABLE["date"] >= TABLE["date"][-1].astype("M8[M]")) & (TABLE["plan"] == "plus")
    claim = {"kind": "segment_change", "report": {}, "segment": {"plan": "Plus"}}
    claims = [claim | {"to": round(TABLE["sales"][rows].sum()) + off} for off in (0, 2)]
    claims += [claims[0] | {"segment": {"plan": "gold"}}, claims[0] | {"series": "profit"}]
    verdicts = [one.verdict for one in truce_jax.check(TABLE, claims=claims).sentences]
    assert verdicts == ["supported", "contradicted", "unchecked", "unchecked"]


@pytest.mark.parametrize(
    "claim",
    [
        {"kind": "rise", "report": {}},
        {"kind": "against", "report": {}},
        {"kind": "against", "report": [], "against": "previous"},
        {"kind": "against", "report": {"column": ["sales"]}, "against": "previous"},
        {"kind": "period_figure", "report": {"reveal": "yes"}, "value": 1},
        {"kind": "period_figure", "report": {}, "value": 1, "start": "soon"},
        {"kind": "segment_change", "report": {}, "segment": {"sales": 1}},
        {"kind": "course", "report": {}, "claim": 3},
    ],
)
def test_a_malformed_claim_is_refused(claim):
    with pytest.raises(InputError, match="Claim 1: "):
        truce_jax.check(TABLE, claims=[claim])
