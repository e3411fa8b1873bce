"""Builds, trains and inspects a small module network, and then teaches the interval model a story.

Run it with `python docs/tutorial.py`.
"""

import jax
import jax.numpy as jnp
import numpy as np
import optax
from flax import nnx

from truce_jax import model
from truce_jax.model import intervals, tiling
from truce_jax.series.panel import Panel

# 1. Data. Each series, on an axis from 0 to 100, steps up or down, early or late. Its caption is
# two words. Nothing tells the model which word goes with which module.
WORDS = dict(enumerate(["rises", "falls", "early", "late"], model.RESERVED_TOKENS))
random = np.random.default_rng(0)
falls, late = random.integers(2, size=(2, 128, 1))
steps = np.tanh(np.arange(12) - 2.5 - 6 * late) * (1 - 2 * falls)
series = 50 + 25 * steps + random.normal(0, 2, steps.shape)
captions = np.hstack([falls, 2 + late]) + model.RESERVED_TOKENS
captions = np.pad(captions, ((0, 0), (0, 1)), constant_values=model.END)

# 2. Build. Two pattern modules and two locate modules make four programs. The patterns start as
# opposites and the locates start apart; otherwise one program would take every caption.
modules = {"patterns": ("a", "b"), "module_types": ("slope", "slope"), "locates": ("x", "y")}
sizes = {"module_embedding": 4, "word_embedding": 8, "hidden_size": 16, "max_words": 3}
spec = model.ModelSpec(**modules, **sizes, mirrored_patterns=True, spread_locates=2)


class Network(nnx.Module):
    def __init__(self, rngs):
        self.programs = model.Programs(spec, rngs)  # §2.2
        self.embedding = model.ProgramEmbedding(spec, rngs)  # §2.4
        self.decoder = model.Decoder(spec, max(WORDS) + 1, 2 * spec.module_embedding, rngs)

    def __call__(self, values, tokens):
        """log p(y|x), for one series and its caption."""
        prior = model.log_prior(self.programs(values))  # §2.3
        likelihood = self.decoder.log_likelihood(tokens, self.embedding())
        return model.marginal(prior, likelihood)  # §3


# 3. Train. vmap makes the batch, grad the gradient, and jit one compiled step.
network = Network(nnx.Rngs(0))
optimizer = nnx.Optimizer(network, optax.adam(0.03), wrt=nnx.Param)


@nnx.jit
def step(network, optimizer):
    loss, gradients = nnx.value_and_grad(lambda n: -jax.vmap(n)(series, captions).mean())(network)
    optimizer.update(network, gradients)
    return loss


losses = [float(step(network, optimizer)) for _ in range(150)]
print(f"The loss fell from {losses[0]:.2f} to {losses[-1]:.2f}.")

# 4. Inspect. A program has one caption, and scores a series of any length.
decoded = network.decoder.generate(network.embedding()).tolist()
texts = [" ".join(WORDS[token] for token in row if token in WORDS) for row in decoded]
new = jnp.array([80, 81, 79, 80, 80, 81, 80, 79, 80, 80, 78, 55, 32, 30, 31, 30.0])
scores = network.programs(new)
for text, truth in zip(texts, scores.truth.ravel(), strict=True):
    print(f"s_z(x) = {truth:.2f}  {text}")
best = int(scores.truth.argmax())
seen = scores.pattern[best // len(spec.locates)]
print(f"It {texts[best]}: that pattern module fires most at point {seen.argmax()}.")

# 5. The interval model. Its programs hold over any interval, and a story is a tiling by them. It
# computes in the library of its bins. This rise has a pause that is not worth telling at first.
rise = np.interp(np.arange(32), [0, 14, 16, 31], [0, 48, 48, 100])
bins, last = jax.tree.map(lambda column: jnp.array(column[0]), Panel(rise[None]).bins), 31
score = jax.jit(lambda weights: intervals.score(weights, bins).programs)  # [pattern, start, end]


def story(weights):
    told = zip(*tiling.best_story(np.asarray(score(weights)), last, most=5), strict=True)
    return ", ".join(f"{intervals.PATTERNS[p]} to {end}" for p, end in told if p >= 0)


# 6. Someone says that it was flat from 14 to 16. The mask rules out each other program that covers
# part of that time. The rest of the story stays latent, and is summed over exactly.
mask = np.zeros((len(intervals.PATTERNS), 32, 32), np.float32)
mask[:, :16, 15:] = -np.inf
mask[intervals.FLAT] = 0


@jax.jit
@jax.value_and_grad
def disagreement(weights):
    return -tiling.log_agreement(score(weights), last, mask)


weights = intervals.initial_weights(seed=0, hidden=4)
print(f"Before: {story(weights)}")
for _ in range(20):
    loss, gradients = disagreement(weights)
    weights = jax.tree.map(lambda w, g: w - 0.01 * g, weights, gradients)
print(f"After: {story(weights)}. Such stories have a chance of {np.exp(-loss):.2f}.")
