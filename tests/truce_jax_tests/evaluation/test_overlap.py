import random

import pytest
from pycocoevalcap.bleu.bleu import Bleu
from pycocoevalcap.cider.cider import Cider
from pycocoevalcap.rouge.rouge import Rouge

from truce_jax.data.text import normalise
from truce_jax.evaluation.overlap import References


def coco(predictions, references):
    said = {index: [normalise(text)] for index, text in enumerate(predictions)}
    wanted = {index: list(map(normalise, group)) for index, group in enumerate(references)}
    bleu, _ = Bleu(4).compute_score(wanted, said, verbose=0)
    return {
        "bleu3": bleu[2],
        "bleu4": bleu[3],
        "cider": Cider().compute_score(wanted, said)[0],
        "rouge_l": Rouge().compute_score(wanted, said)[0],
    }


@pytest.mark.parametrize("seed", range(20))
def test_equals_pycocoevalcap_on_random_text(seed):
    rng = random.Random(seed)

    def sentence(least):
        return " ".join(
            rng.choices(["Rises", "at", "the", "end.", "dips"], k=rng.randint(least, 8))
        )

    references = [[sentence(1) for _ in range(rng.randint(1, 3))] for _ in range(12)]
    predictions = [sentence(0) for _ in references]
    ours = References(references).score(predictions)
    assert ours == pytest.approx(coco(predictions, references), abs=1e-9)


def test_equals_pycocoevalcap_on_stock(authors_file):
    references = [captions for _, captions, _ in authors_file("pilot16btest")]
    predictions = [captions[0] for _, captions, _ in authors_file("pilot16bval")]
    scorer = References(references)
    assert scorer.score(predictions) == pytest.approx(coco(predictions, references), abs=1e-4)
    assert scorer.score(["increases at the end"] * 190) == pytest.approx(
        {"bleu3": 0.3359, "bleu4": 0.1910, "cider": 0.3251, "rouge_l": 0.4800}, abs=1e-4
    )


def test_empty_references_are_left_out():
    full = References([["rises at the end"], ["dips"]]).score(["rises at last", "dips"])
    gappy = References([["rises at the end", "?"], [""], ["dips"]])
    assert gappy.score(["rises at last", "anything", "dips"]) == full


def test_refuses_the_wrong_number_of_predictions():
    with pytest.raises(ValueError, match="2 predictions for 1 series"):
        References([["dips"]]).score(["dips", "dips"])
