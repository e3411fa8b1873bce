"""The paper's equations as plain float64 loops, sharing no code with the model."""

import numpy as np
from scipy.special import expit, log_softmax, softmax

from truce_jax.model.inputs import PAD, START


def array(variable):
    return np.asarray(variable[...], np.float64)


def truth_scores(programs, values):
    """s_z(x) for modules of the paper's type, which read first differences."""
    spec, length = programs.spec, len(values)
    scores = []
    for p in range(len(spec.patterns)):
        hidden = np.diff(values, prepend=values[0])[:, None] / 10
        for depth, (weights, bias) in enumerate(
            zip(programs.kernels, programs.biases, strict=True)
        ):
            weights, out = array(weights)[p], np.tile(array(bias)[p], (length, 1))
            for t in range(length):
                for k in range(spec.pattern_width):
                    if 0 <= (source := t + k - spec.pattern_width // 2) < length:
                        out[t] += hidden[source] @ weights[k]
            hidden = np.maximum(out, 0) if depth < len(spec.pattern_channels) else expit(out)
        for mixture in array(programs.mixture):
            where = sum(
                share * np.exp(-((np.linspace(0, 1, length) - mean) ** 2) / (2 * spec.sigma**2))
                for share, mean in zip(
                    softmax(mixture), np.linspace(0, 1, spec.gaussians), strict=True
                )
            )
            pooled = np.sum(hidden[:, 0] * where / where.sum())
            weight, bias = array(programs.combine_weight), array(programs.combine_bias)
            scores.append(expit(weight.item() * pooled + bias.item()))
    return np.array(scores)


def lstm_states(inputs, recurrent):
    hidden = cell = np.zeros(len(recurrent))
    for projected in inputs:
        admit, forget, candidate, emit = np.split(projected + hidden @ recurrent, 4)
        cell = expit(forget + 1) * cell + expit(admit) * np.tanh(candidate)
        hidden = expit(emit) * np.tanh(cell)
        yield hidden


def next_word_log_probs(decoder, prefix, condition):
    context = condition @ array(decoder.from_condition.kernel) + array(decoder.from_condition.bias)
    words = array(decoder.embedding.embedding)[[START, *prefix]] @ array(decoder.from_word.kernel)
    *_, hidden = lstm_states(words + context, array(decoder.recurrent))
    return log_softmax(array(decoder.output) @ hidden + array(decoder.output_bias))


def embeddings(model):
    patterns, locates = array(model.embedding.pattern), array(model.embedding.locate)
    return [np.concatenate([pattern, locate]) for pattern in patterns for locate in locates]


def caption_log_likelihoods(model, tokens):
    caption = [token for token in tokens if token != PAD]
    return np.array(
        [
            sum(
                next_word_log_probs(model.decoder, caption[:i], z)[t] for i, t in enumerate(caption)
            )
            for z in embeddings(model)
        ]
    )


def inferred(model, tokens):
    """q(z|y)."""
    network = model.inference
    words = array(model.decoder.embedding.embedding)[[t for t in tokens if t != PAD]]
    projected = words @ array(network.from_word.kernel) + array(network.from_word.bias)
    forward, backward = np.split(projected, 2, axis=1)
    *_, ahead = lstm_states(forward, array(network.recurrent)[0])
    *_, behind = lstm_states(backward[::-1], array(network.recurrent)[1])
    both = np.concatenate([ahead, behind])
    return softmax(both @ array(network.classifier.kernel) + array(network.classifier.bias))
