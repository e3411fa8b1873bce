"""The loss, the optimiser and one compiled training step."""

import dataclasses
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import optax
from flax import nnx

from narrative.errors import InputError
from truce_jax.model import objectives
from truce_jax.model.build import Model
from truce_jax.model.compiling import COMPILER_OPTIONS, full_precision, quick_options
from truce_jax.model.inputs import Batch
from truce_jax.model.truce import Truce, Usage

Metrics = dict[str, jax.Array]


@dataclasses.dataclass(frozen=True, kw_only=True)
class LossSpec:
    """The `loss` section of a config."""

    objective: str = "elbo"  # or "marginal"
    kl_annealing_steps: int = 200
    warm_up_steps: int = 0  # of an ELBO run, on the marginal, while q learns the exact posterior
    mpd_weight: float = 1.0
    mpd_cap: float = 2.0  # in nats
    keyword_weight: float = 1.0
    vague_weight: float = 1.0  # of a caption whose keywords allow more than one program
    evenness_weight: float = 0.0
    evenness_over: str = "programs"  # or "modules"
    entropy_weight: float = 0.0  # without it, a prior that never decides counts as even use
    evenness_steps: int = 300  # both weights fall to 0 by this step, leaving the text to decide

    def __post_init__(self) -> None:
        if self.objective not in ("elbo", "marginal"):
            raise InputError(f"loss.objective is {self.objective!r}: use elbo or marginal.")
        if not self.vague_weight > 0:
            raise InputError(f"loss.vague_weight must be above 0, not {self.vague_weight}.")
        if self.evenness_over not in ("programs", "modules"):
            raise InputError(
                f"loss.evenness_over is {self.evenness_over!r}: use programs or modules."
            )


@dataclasses.dataclass(frozen=True, kw_only=True)
class OptimizerSpec:
    """The `optimizer` section of a config: Adam, with cosine decay."""

    text_rate: float = 3e-3
    module_rate: float = 2e-2  # for the pattern, locate and combine modules
    weight_decay: float = 0.0  # of everything but those modules
    clip_norm: float = 5.0


class TrainState(NamedTuple):
    step: jax.Array
    params: nnx.State
    statistics: nnx.State  # the model's other variables
    optimizer: optax.OptState


def loss(
    model: Model, batch: Batch, step: jax.Array, spec: LossSpec
) -> tuple[jax.Array, tuple[Metrics, jax.Array | None]]:
    """The mean loss of a caption, its parts, and the share of the batch that each program took."""
    if spec.vague_weight != 1:
        vague = batch.allowed.sum(axis=1) > 1
        batch = batch._replace(weights=batch.weights * jnp.where(vague, spec.vague_weight, 1.0))

    def mean(values: jax.Array) -> jax.Array:
        return batch.weights @ values / batch.weights.sum()

    if not isinstance(model, Truce):
        nll = -mean(model.log_likelihood(batch))
        keywords = mean(objectives.keyword_loss(model.log_keywords(batch), batch.allowed))
        return nll + spec.keyword_weight * keywords, ({"nll": nll, "keywords": keywords}, None)

    prior = model.log_prior(batch.series, batch.lengths)
    likelihood = model.program_log_likelihood(batch)
    marginal = objectives.marginal(prior, likelihood)
    objective, posterior = marginal, objectives.exact_posterior(prior, likelihood)
    if spec.objective == "elbo":
        inferred = model.log_inference(batch.tokens)
        kl_weight = jnp.minimum((step + 1) / max(spec.kl_annealing_steps, 1), 1.0)
        bound = objectives.elbo(prior, likelihood, inferred, kl_weight)
        imitation = objectives.kl_divergence(jax.lax.stop_gradient(posterior), inferred)
        warming_up = step < spec.warm_up_steps
        objective = jnp.where(warming_up, marginal - imitation, bound)
        posterior = jnp.where(warming_up, posterior, inferred)

    count = model.spec.program_count  # Keywords and usage are about programs of one step.
    allowed = jnp.pad(batch.allowed, ((0, 0), (0, len(model.pairs))), constant_values=True)
    prior_usage = objectives.usage(prior[:, :count], batch.weights)
    parts = {
        "nll": -mean(marginal),
        "kl": mean(objectives.kl_divergence(posterior, prior)),
        "keywords": mean(objectives.keyword_loss(posterior, allowed)),
        "entropy": -mean(jnp.sum(jnp.exp(prior) * prior, axis=-1)),
        "evenness": objectives.evenness(prior_usage, len(model.spec.locates), spec.evenness_over),
    }
    fading = jnp.maximum(1 - step / max(spec.evenness_steps, 1), 0.0)
    total = (
        -mean(objective)
        + spec.keyword_weight * parts["keywords"]
        - fading
        * (spec.evenness_weight * parts["evenness"] - spec.entropy_weight * parts["entropy"])
    )
    if spec.mpd_weight:  # its cost grows with the square of the batch
        parts["mpd"] = objectives.posterior_diversity(posterior, batch.weights, spec.mpd_cap)
        total -= spec.mpd_weight * parts["mpd"]
    return total, (parts, objectives.usage(posterior[:, :count], batch.weights))


class Trainer:
    """Trains `model`'s architecture for `epochs` of `steps_per_epoch`.

    `step` is jitted, draws no random numbers, and donates the state that it is given. Its results
    are laid out by `sharding`.
    """

    def __init__(
        self,
        model: Model,
        loss_spec: LossSpec,
        optimizer_spec: OptimizerSpec,
        *,
        epochs: int,
        steps_per_epoch: int,
        sharding: jax.sharding.Sharding | None = None,
        quick_compile: bool = False,
    ):
        if isinstance(model, Truce) and loss_spec.objective == "elbo" and model.inference is None:
            raise InputError(
                "The ELBO needs an inference network: set model.inference_size above 0, or "
                "loss.objective to marginal."
            )
        self._graph = nnx.graphdef(model)
        self._params = nnx.state(model, nnx.Param)
        self._statistics = nnx.state(model, nnx.Not(nnx.Param))
        self._loss_spec = loss_spec
        self._optimizer = _optimizer(optimizer_spec, max(epochs * steps_per_epoch, 1))
        self._usage_rate = 1 / (steps_per_epoch + 1)  # remembers about one epoch
        usual = COMPILER_OPTIONS.get(jax.default_backend())
        self.step = jax.jit(
            full_precision(self._step),
            donate_argnums=0,
            out_shardings=sharding,
            compiler_options=quick_options() if quick_compile else usual,
        )

    def initial_state(self) -> TrainState:
        def start(params: nnx.State, statistics: nnx.State) -> TrainState:
            return TrainState(jnp.int32(0), params, statistics, self._optimizer.init(params))

        return jax.jit(start, compiler_options=quick_options())(self._params, self._statistics)

    def model(self, state: TrainState) -> Model:
        """The model that `state` holds. It shares arrays that the next `step` donates."""
        return nnx.merge(self._graph, state.params, state.statistics, copy=True)

    def _step(self, state: TrainState, batch: Batch) -> tuple[TrainState, Metrics]:
        def at(params: nnx.State) -> tuple[jax.Array, tuple[Metrics, jax.Array | None]]:
            model = self.model(state._replace(params=params))
            return loss(model, batch, state.step, self._loss_spec)

        (total, (parts, usage)), gradients = jax.value_and_grad(at, has_aux=True)(state.params)
        updates, optimizer = self._optimizer.update(gradients, state.optimizer, state.params)
        params = optax.apply_updates(state.params, updates)
        used, others = nnx.split_state(state.statistics, Usage, ...)  # The baselines have neither.
        used = jax.tree.map(lambda old: old + self._usage_rate * (usage - old), used)
        statistics = nnx.merge_state(used, others)
        return TrainState(state.step + 1, params, statistics, optimizer), {"loss": total, **parts}


def _optimizer(spec: OptimizerSpec, steps: int) -> optax.GradientTransformation:
    def rate(peak: float) -> optax.Schedule:
        return optax.cosine_decay_schedule(peak, steps, alpha=0.02)

    def group(path: tuple[Any, ...], _: jax.Array) -> str:
        return "modules" if path[0].key == "programs" else "text"

    groups = {
        "modules": optax.adam(rate(spec.module_rate)),
        "text": optax.adamw(rate(spec.text_rate), weight_decay=spec.weight_decay),
    }
    return optax.chain(
        optax.clip_by_global_norm(spec.clip_norm),
        optax.partition(groups, lambda params: jax.tree.map_with_path(group, params)),
    )
