"""What `truce_jax.model` exports: its shapes, its use on one series, and the tutorial."""

import inspect
import runpy
import types
import typing
from pathlib import Path

import jax
import jax.numpy as jnp
import jaxtyping
import numpy as np
import pytest
from jaxtyping import AbstractArray, jaxtyped

from tests.truce_jax_tests.model.toys import call, toy_model, toy_pairs
from truce_jax import model
from truce_jax.model.views import MODULE_TYPES, resample

# The kernel imports these only for type checkers, since they would load JAX.
SHAPES = vars(jaxtyping) | {name: getattr(jaxtyping, name) for name in ("Array", "ArrayLike")}


def shaped(hint):
    """The types that `hint` allows, if it gives a shape."""
    union = typing.get_origin(hint) in (typing.Union, types.UnionType)
    options = typing.get_args(hint) if union else (hint,)
    return (
        options
        if any(isinstance(o, type) and issubclass(o, AbstractArray) for o in options)
        else ()
    )


def check_shapes(function, *arguments):
    """Traces `function`, and holds its arguments and result to one reading of its axes' names."""
    result = jax.eval_shape(lambda: function(*arguments))
    result = jax.tree.map(lambda leaf: jnp.asarray(np.zeros(leaf.shape, leaf.dtype)), result)
    values = inspect.signature(function).bind(*arguments).arguments | {"return": result}
    hints = typing.get_type_hints(function, localns=SHAPES)
    pairs = [(hints[name], value) for name, value in values.items()]
    for value in values.values():
        if isinstance(value, model.Scores):
            fields = typing.get_type_hints(model.Scores, localns=SHAPES)
            pairs += zip(fields.values(), value, strict=True)
    pairs = [(shaped(hint), value) for hint, value in pairs if shaped(hint)]
    assert pairs
    with jaxtyped("context"):
        for options, value in pairs:
            assert isinstance(value, options), (function, options, np.shape(value))


@pytest.mark.parametrize("batch", [(), (7,), (2, 7)])
def test_every_export_has_the_shapes_that_it_declares(batch):
    def full(*shape, dtype="f4"):
        return jnp.asarray(np.ones(shape, dtype))

    truce = toy_model(module_embedding=4, max_words=10)  # Z = 6, C = 8, E = 5
    split = toy_model(split_decoder=True).decoder
    series, lengths = full(*batch, 13), full(*batch, dtype="i4")
    tokens, logs = full(*batch, 9, dtype="i4"), full(*batch, 6)
    scores = model.Scores(*[full(*batch, 3, 2)] * 3, full(*batch, 3, 13), full(*batch, 2, 13))
    calls = [
        (model.pattern, [(full(3, 4, 1), full(1))], full(13, 4), full(13)),
        (model.locate, full(5), 0.1, full(13), full(13)),
        (model.combine, 1.0, 1.0, full(13), full(13)),
        (model.score, truce.programs.arrays(), series, lengths),
        (model.log_prior, scores),
        (model.marginal, logs, logs),
        (model.exact_posterior, logs, logs),
        (model.elbo, logs, logs, logs, 0.5),
        (truce.programs.__call__, series, lengths),
        (truce.embedding.__call__,),
        (truce.decoder.log_likelihood, tokens, full(*batch, 6, 8)),
        (truce.decoder.generate, full(*batch, 8)),
        (split.log_likelihood, tokens, full(6, 6)),
        (split.generate, full(6, 6)),
        (resample, series, 12, lengths),
        (truce.inference.__call__, full(*batch, 9, 5), full(*batch, 9, dtype=bool)),
        (truce.log_prior, series, lengths),
        (truce.log_inference, tokens),
        (truce.choose, series, lengths),
        (truce.program_captions,),
        (truce.generate, series, lengths),
        (toy_model(kind="truce_d").generate, series, lengths),
    ]
    for function, *arguments in calls:
        check_shapes(function, *arguments)


def test_a_false_shape_is_noticed():
    with pytest.raises(AssertionError, match="marginal"):
        check_shapes(model.marginal, jnp.ones((1, 3)), jnp.ones((2, 3)))


def test_gradients_of_one_pair_under_vmap_add_up_to_the_batch_s():
    truce, pairs = toy_model(), toy_pairs()

    def bound(truce, series, length, tokens):
        conditions = jnp.broadcast_to(truce.embedding(), (*length.shape, 6, 6))
        likelihood = truce.decoder.log_likelihood(tokens, conditions)
        prior = truce.log_prior(series, length)
        return model.elbo(prior, likelihood, truce.log_inference(tokens)).sum()

    def both(truce, *data):
        slopes = jax.value_and_grad(bound, (0, 1))
        return jax.vmap(slopes, (None, 0, 0, 0))(truce, *data), slopes(truce, *data)

    each, whole = call(both, truce, pairs.series, pairs.lengths, pairs.tokens)
    for ours, theirs in zip(jax.tree.leaves(each), jax.tree.leaves(whole), strict=True):
        summed = np.sum(ours, axis=0) if ours.ndim > theirs.ndim else ours
        np.testing.assert_allclose(summed, theirs, atol=1e-4)
    assert np.abs(whole[1][1]).max() > 0


@pytest.mark.parametrize("dtype", ["uint8", "int8", "float16"])
def test_whole_numbers_of_any_type_score_as_floats_do(dtype):
    kinds = tuple(MODULE_TYPES)
    programs, encoder = toy_model(patterns=kinds, module_types=kinds).programs, toy_model(kind="fc")
    series = np.random.default_rng(0).integers(0, 101, (3, 9))
    found, expected = (
        call(lambda models, x: (models[0](x), models[1](x, None)), (programs, encoder.encoder), x)
        for x in (series.astype(dtype), series.astype("f4"))
    )
    jax.tree.map(np.testing.assert_array_equal, found, expected)


def test_the_tutorial_learns_what_its_words_mean(capsys):
    runpy.run_path(str(Path(__file__).parents[3] / "docs" / "tutorial.py"))
    _, *programs, verdict, before, after = capsys.readouterr().out.splitlines()
    words = {f"{verb} {place}" for verb in ("rises", "falls") for place in ("early", "late")}
    assert {line.split("  ")[1] for line in programs} == words
    assert verdict.startswith("It falls late") and verdict.endswith(("10.", "11.", "12."))
    assert before == "Before: rise to 31" and "rise to 14, flat to 16, rise to 31." in after
