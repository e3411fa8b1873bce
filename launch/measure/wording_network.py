"""Trains the paper's inference network q(z|y) to read claims, and scores it beside the grammar.

A program z is a kind of claim, with a clause's times and figures in its fields. No sentence comes
with its program: the judge runs them all, and the network learns to favour those whose truth agrees
with the label. Each development row is read by the network that was trained without its id, and
each held-out row by all the networks together.
"""

import argparse
import collections
import dataclasses
import itertools
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax
from flax import nnx

from tests.trials.checked_sentences import Row, by_grammar, rows_in, table
from truce_jax import caption
from truce_jax.checking.judging import Judge
from truce_jax.checking.terms.lines import Line, Unchecked
from truce_jax.checking.terms.statements import Statement
from truce_jax.checking.words.dating import Dating
from truce_jax.checking.words.lexicon import lexicon_of
from truce_jax.checking.words.names import Names
from truce_jax.checking.words.quantities import with_quantities
from truce_jax.checking.words.tokens import Tagger
from truce_jax.model.inference import InferenceNetwork
from truce_jax.model.spec import ModelSpec

# These are judgements. No held-out row played a part in them.
SIZE, STEPS, LEARNING_RATE, DROPOUT, WORD_DROPOUT = 32, 1200, 1e-2, 0.3, 0.1
STEM = 5  # letters of a word that are kept
NOISE = 0.1  # the chance that a label disagrees with the truth of the right program
WRITERS_SHARE = 0.25  # of a batch
BATCH, FOLDS, CLAUSES, WORDS = 32, 4, 5, 24
COMMON = 3  # A word needs so many series, or it would only name its own.
PENALTY = 2  # A wrong verdict cancels so many right ones, when the thresholds are chosen.

_LINK = re.compile(r"[,;:]|and|but|then|while|whereas|before|however|although|with|followed.*")
_PADDING, _UNKNOWN = 0, 1
FALSE, CLOSE, TRUE, SILENT, ABSENT = range(5)  # what a program gives; the first three are `Truth`s

# A digit numbers one of the clause's times or figures. Below 0, it is of an earlier clause.
_POINTS = ["", "time=0", "time=1", "time=-1", "start=0 end=1 time=2", "time=0 start=1 end=2"]
_SPANS = ["", "start=0", "end=0", "start=0 end=1", "start=1 end=2", "start=-1", "start=-1 end=0"]
_MOVES = [*_SPANS, "time=0", "time=-1", "end=0 start=1", "start=-2 end=-1"]
_VALUES = ["value=0", "value=1"]
_SIZES = ["", "to=0", "from_=0", "from_=0 to=1", "to=0 from_=1", "factor=0"] + [
    layout.format(size)
    for size in ("change", "percent")
    for layout in ("{}=0", "{}=0 to=1", "{}=0 from_=1 to=2", "from_=0 to=1 {}=2")
]
_FAMILIES = (  # kinds, qualifiers, times, figures
    (["none"], [""], [""], [""]),
    (["rise", "fall"], ["", "since until"], _MOVES, _SIZES),
    (["largest_rise", "largest_fall"], [""], ["time=0", "start=0 end=1"], [""]),
    (["highest", "lowest"], ["", "local a"], [*_POINTS, "start=0 end=1"], ["", *_VALUES]),
    (["value"], ["", "reach"], _POINTS, _VALUES),
    (["level"], [""], _SPANS, ["", "value=0"]),
    (["range"], [""], _SPANS, ["low=0 high=1", "high=0 low=1"]),
    (["mean", "total"], [""], ["", "start=0 end=1"], ["value=0"]),
    (["swings"], [""], _SPANS, [""]),
)
PROGRAMS = [program for family in _FAMILIES for program in itertools.product(*family)]
# A program's logit is the sum of its four parts', so what "from T0 to T1" means is learned once.
_PARTS = sorted({part for program in PROGRAMS for part in enumerate(program)})
_HAS_PART = np.array([[one[place] == part for one in PROGRAMS] for place, part in _PARTS], "f4")


class Clause(NamedTuple):
    words: list[str]
    times: dict[int, Any]
    figures: dict[int, Any]


def split(row: Row, line: Line) -> list[Clause]:
    """Of the tokens' tags, only `time` and `figure` are read: the others are the grammar's."""
    lexicon = lexicon_of("en")
    names = Names([row.series], lexicon)
    clauses, earlier, paired = [Clause([], {}, {})], list[Any](), False
    for token in Dating(line)(with_quantities(list(Tagger(lexicon, names)(row.sentence)), line)):
        (words, times, figures), text = clauses[-1], token.text.lower()
        if token.tag in ("time", "figure"):
            slots = times if token.tag == "time" else figures
            number = sum(key >= 0 for key in slots)
            slots[number] = token.value
            words.append(f"<{token.tag}{number}{getattr(token.value, 'unit', None) == '%':d}>")
            earlier += [token.value] * (token.tag == "time")
            continue
        # "From 2008 to 2019," only leads in, and "between 2008 and 2019" is one phrase.
        whole = figures or sum(word[:1] != "<" or word == "<name>" for word in words) > 2
        if _LINK.fullmatch(text) and whole and not paired and len(clauses) < CLAUSES:
            clauses.append(Clause([], dict(zip((-1, -2), earlier[::-1], strict=False)), {}))
        paired = text.endswith("between") or (paired and not _LINK.fullmatch(text))
        words = clauses[-1].words
        for word in ["<name>"] if text == row.series.name.lower() else text.split():
            word = (
                "<name>" if word == "<name>" or (word in names.words and word[4:]) else word[:STEM]
            )
            words += [word] * (word != "<name>" or words[-1:] != [word])
    return clauses


def _fields(layout: str, slots: dict[int, Any]) -> dict[str, Any]:
    return {field: slots.get(int(number)) for field, number in re.findall(r"(\w+)=(\S+)", layout)}


def outcomes(clause: Clause, judge: Judge) -> Iterator[int]:
    for kinds, qualifiers, *layouts in _FAMILIES:
        times = [_fields(layout, clause.times) for layout in layouts[0]]
        figures = [_fields(layout, clause.figures) for layout in layouts[1]]
        for kind, marks, when, what in itertools.product(kinds, qualifiers, times, figures):
            if kind == "none":
                yield SILENT
            elif not (all(when.values()) and all(what.values())):
                yield ABSENT
            else:
                stated = Statement(
                    kind=kind, series=(0,), qualifiers={*marks.split()}, **when | what
                )
                try:
                    yield judge(stated).truth
                except Unchecked:
                    yield CLOSE


def prepared(rows: Sequence[Row]) -> tuple[np.ndarray, np.ndarray]:
    """The words [row, clause, word], and what each program gives [row, clause, program]."""
    words = np.full((len(rows), CLAUSES, WORDS), "", object)
    given = np.full((len(rows), CLAUSES, len(PROGRAMS)), ABSENT, np.int8)
    given[..., 0] = SILENT  # all that a clause of padding can say
    for number, row in enumerate(rows):
        line = Line(row.series)
        for place, clause in enumerate(split(row, line)):
            words[number, place, : len(clause.words)] = clause.words[:WORDS]
            given[number, place] = list(outcomes(clause, Judge([line])))
    return words, given


def misquoted(row: Row, rng: np.random.Generator) -> list[Row]:
    """The row with one figure moved by 15% to 40%, as TSVer's false rows were, if it has one."""
    figures = list(re.finditer(r"(?<![\w.,])(?![12]\d{3}\b)\d+(?:[.,]\d+)*", row.sentence))
    figures = [one for one in figures if one[0].count(".") < 2 and one[0].strip("0.,")]
    if not figures:
        return []
    figure = figures[rng.integers(len(figures))]
    value = float(figure[0].replace(",", "")) * (1 + rng.choice((-1, 1)) * rng.uniform(0.15, 0.4))
    text = f"{value:,.{max(len(figure[0].partition('.')[2]), int(value < 10))}f}"
    sentence = row.sentence[: figure.start()] + text + row.sentence[figure.end() :]
    return [row._replace(sentence=sentence, right=False)]


def writers_rows(rows: Sequence[Row]) -> list[Row]:
    """Our own sentences about the rows' series, each beside a false copy."""
    rng, made = np.random.default_rng(0), []
    for row in {(row.id, row.series.values.tobytes()): row for row in rows}.values():
        series = dataclasses.replace(row.series, name="Output")  # A title's numbers are no figures.
        values = np.nanmax(series.values) + np.nanmin(series.values) - series.values
        for sentence in caption(series).sentences:
            right = Row("writer", row.id, series, sentence.text, True)
            flipped = right._replace(series=dataclasses.replace(series, values=values), right=False)
            made += [right, [flipped, *misquoted(right, rng)][-rng.integers(2)]]
    return made


class Network(nnx.Module):
    def __init__(self, vocabulary: int, rngs: nnx.Rngs) -> None:
        spec = ModelSpec(
            patterns=("part",),
            module_types=("slope",),
            locates=("part",) * len(_PARTS),
            word_embedding=SIZE,
            inference_size=SIZE,
        )
        self.embed, self.infer = (
            nnx.Embed(vocabulary, SIZE, rngs=rngs),
            InferenceNetwork(spec, rngs),
        )

    def __call__(self, words: Any, given: Any, kept: Any = 1.0) -> jax.Array:
        """q(z|y) for each clause, among the programs whose times and figures it has."""
        logits = self.infer(self.embed(words) * kept, words != _PADDING) @ _HAS_PART
        return jax.nn.softmax(logits, where=given != ABSENT)


def masses(q: jax.Array, given: Any) -> jax.Array:
    """The chances [..., 2] that a sentence is false and that it is true, over all its readings.

    It is false if any clause is, and true if some are true and the others say nothing.
    """
    false, true, silent = ((q * (given == one)).sum(-1) for one in (FALSE, TRUE, SILENT))
    return jnp.stack([1 - (1 - false).prod(-1), (true + silent).prod(-1) - silent.prod(-1)], -1)


def trained(words: np.ndarray, given: np.ndarray, rows: Sequence[Row], seed: int) -> Network:
    """Maximises the labels' marginal likelihood. Where nothing is checked, a label is a toss."""
    graph, weights = nnx.split(Network(int(words.max()) + 1, nnx.Rngs(seed)))
    optimizer = optax.chain(
        optax.clip_by_global_norm(1), optax.adam(optax.cosine_decay_schedule(LEARNING_RATE, STEPS))
    )

    def loss(weights: Any, words: Any, given: Any, signs: Any, kept: Any) -> jax.Array:
        false, true = masses(nnx.merge(graph, weights)(words, given, kept), given).T
        return -jnp.log(0.5 + (0.5 - NOISE) * signs * (true - false)).mean()

    @jax.jit
    def step(weights: Any, state: Any, *batch: Any) -> tuple[Any, Any]:
        updates, state = optimizer.update(jax.grad(loss)(weights, *batch), state)
        return optax.apply_updates(weights, updates), state

    rng, state = np.random.default_rng(seed), optimizer.init(weights)
    signs = np.array([1 if row.right else -1 for row in rows])
    ours = np.array([row.source == "writer" for row in rows])
    chances = np.where(
        ours, WRITERS_SHARE / max(ours.sum(), 1), (1 - WRITERS_SHARE) / (~ours).sum()
    )
    for batch in rng.choice(len(rows), (STEPS, BATCH), p=chances / chances.sum()):
        seen = words[batch]
        seen = np.where(rng.random(seen.shape) < WORD_DROPOUT, np.minimum(seen, _UNKNOWN), seen)
        kept = (rng.random((*seen.shape, SIZE), "f4") > DROPOUT) / np.float32(1 - DROPOUT)
        weights, state = step(weights, state, seen, given[batch], signs[batch], kept)
    return nnx.merge(graph, weights)


def numbered(words: np.ndarray, rows: Sequence[Row], training: np.ndarray) -> np.ndarray:
    pairs = {(word, rows[row].id) for row in training for word in words[row].flat if word}
    counts = collections.Counter(word for word, _ in pairs)
    common = sorted(word for word, count in counts.items() if count >= COMMON)
    numbers = {"": _PADDING} | {word: number for number, word in enumerate(common, _UNKNOWN + 1)}
    return np.vectorize(lambda word: numbers.get(word, _UNKNOWN))(words)


def cross_validated(
    rows: Sequence[Row], words: np.ndarray, given: np.ndarray, seed: int
) -> np.ndarray:
    """Each row's masses, by the networks that saw no row with its id."""
    folds = np.array([-1 if row.held_out else row.id // 4 % FOLDS for row in rows])
    found = np.zeros((len(rows), 2))
    for fold in range(FOLDS):
        own = np.flatnonzero((folds != fold) & (folds >= 0))
        numbers = numbered(words, rows, own)
        network = trained(
            numbers[own], given[own], [rows[n] for n in own.tolist()], FOLDS * seed + fold
        )
        for part, share in ((folds == fold, 1), (folds < 0, 1 / FOLDS)):
            if part.any():
                found[part] += share * masses(network(numbers[part], given[part]), given[part])
    return found


def threshold(mass: np.ndarray, correct: np.ndarray) -> float:
    """From a half up, so that no sentence passes both of its thresholds."""
    gains = np.where(correct, 1, -PENALTY)
    return float(max(np.arange(0.5, 1, 0.05), key=lambda least: gains[mass > least].sum()))


def main(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, help="of files named SET.jsonl.gz")
    parser.add_argument("--development", action="store_true", help="leave out the held-out rows")
    parser.add_argument("--no-writer", action="store_true", help="train without our own sentences")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    rows = [
        one for one in rows_in(arguments.folder) if not (one.held_out and arguments.development)
    ]
    tuning = [number for number, row in enumerate(rows) if not row.held_out]
    if len({rows[number].id // 4 % FOLDS for number in tuning}) < FOLDS:
        parser.error("the folder has too few development sentences")
    both = rows + ([] if arguments.no_writer else writers_rows([rows[n] for n in tuning]))
    found = cross_validated(both, *prepared(both), arguments.seed)
    right = np.array([rows[number].right for number in tuning])
    least = threshold(found[tuning, 0], ~right), threshold(found[tuning, 1], right)
    verdicts = {
        id(row): "contradicted"
        if false > least[0]
        else "supported"
        if true > least[1]
        else "unchecked"
        for row, (false, true) in zip(both, found, strict=True)
    }
    print(table({"grammar": by_grammar, "network": lambda row: verdicts[id(row)]}, rows))
    print(f"It contradicts above a mass of {least[0]:.2f}, and supports above {least[1]:.2f}.")
