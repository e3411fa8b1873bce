"""BERTScore's precision (Zhang et al., 2020), rescaled to its baseline, as the paper reports it.

The `bert-score` package is not used: under transformers 5 it silently drops the leading space
that RoBERTa's baselines were measured with, and it fails on an empty caption.
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from narrative.errors import InputError

PAPER_MODEL = "roberta-large"
# By number of layers: the layer to read, and the precision of unrelated sentences there.
# The values are those that BERTScore's authors publish (MIT licence).
_SETTINGS = {12: (10, 0.8146725), 24: (17, 0.83150584)}
_HUB_NAMES = {name: f"FacebookAI/{name}" for name in ("roberta-base", "roberta-large")}


class BertScore:
    """`model` is roberta-base or roberta-large, or a folder that holds a copy of either."""

    def __init__(self, model: str = PAPER_MODEL) -> None:
        if model not in _HUB_NAMES and not (Path(model) / "config.json").is_file():
            raise InputError(
                f"--bertscore_model={model}: give {' or '.join(_HUB_NAMES)}, whose baselines are "
                "known, or a folder that holds a copy of either."
            )
        try:
            import torch
            import transformers
        except ImportError as error:
            raise InputError(
                f"BERTScore needs {error.name}. Install it: pip install 'truce-jax[bertscore]'"
            ) from error
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        source = _HUB_NAMES.get(model, model)
        try:
            self._tokenizer = transformers.AutoTokenizer.from_pretrained(source)
            self._encoder = transformers.AutoModel.from_pretrained(source, use_safetensors=True)
        except (OSError, ValueError) as error:
            raise InputError(
                f"BERTScore could not load {model}: {str(error).splitlines()[0]} Check the "
                "network, or give --bertscore_model=roberta-base or a folder with the model."
            ) from error
        config = self._encoder.config
        if config.model_type != "roberta" or config.num_hidden_layers not in _SETTINGS:
            raise InputError(f"{model} holds neither {' nor '.join(_HUB_NAMES)}.")
        self.name = "roberta-base" if config.num_hidden_layers == 12 else "roberta-large"
        self._layer, self._baseline = _SETTINGS[config.num_hidden_layers]
        self._no_gradients = torch.inference_mode
        self._embeddings: dict[str, np.ndarray] = {}

    def __call__(self, caption: str, references: Sequence[str]) -> float:
        """The best precision against any one reference."""
        precision = 0.0
        if caption:
            words = self._embed(caption)[1:-1]
            precision = max((words @ self._embed(text).T).max(axis=1).mean() for text in references)
        return float((precision - self._baseline) / (1 - self._baseline))

    def _embed(self, text: str) -> np.ndarray:
        """Unit vectors for the start mark, each token, and the end mark."""
        if text not in self._embeddings:
            tokens = self._tokenizer(f" {text}", return_tensors="pt", truncation=True)
            with self._no_gradients():
                layers = self._encoder(**tokens, output_hidden_states=True).hidden_states
            vectors = layers[self._layer][0].numpy()
            self._embeddings[text] = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
        return self._embeddings[text]
