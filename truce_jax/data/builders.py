"""TensorFlow Datasets builders for the paper's STOCK and SYNTH. They need no TensorFlow."""

from collections.abc import Iterator
from typing import Any, ClassVar

import numpy as np
import tensorflow_datasets.public_api as tfds

from truce_jax.data import download
from truce_jax.data.corpus import Example

_NO_LABEL = -1
_CITATION = """@inproceedings{jhamtani2021truth,
  title={Truth-Conditional Captioning of Time Series Data},
  author={Jhamtani, Harsh and Berg-Kirkpatrick, Taylor},
  booktitle={EMNLP},
  year={2021}
}"""


class _AuthorsBuilder(tfds.core.GeneratorBasedBuilder):
    VERSION = tfds.core.Version("1.0.0")
    SOURCE: ClassVar[str]

    def _info(self) -> tfds.core.DatasetInfo:
        features = {
            "id": tfds.features.Text(),
            "series": tfds.features.Tensor(shape=(12,), dtype=np.int32),
            "captions": tfds.features.Sequence(tfds.features.Text(), length=3),
            "label": tfds.features.Scalar(dtype=np.int32, doc="SYNTH's class, or -1."),
        }
        return tfds.core.DatasetInfo(
            builder=self,
            description=type(self).__doc__,
            features=tfds.features.FeaturesDict(features),
            homepage="https://github.com/harsh19/TRUCE",
            citation=_CITATION,
            license="Apache-2.0",
        )

    def _split_generators(self, dl_manager: tfds.download.DownloadManager) -> dict[str, Any]:
        splits = download.load(self.SOURCE)._asdict()
        return {split: self._generate_examples(examples) for split, examples in splits.items()}

    def _generate_examples(self, examples: tuple[Example, ...]) -> Iterator[tuple[str, Any]]:
        for example in examples:
            row = {
                "id": example.id,
                "series": example.series.astype(np.int32),
                "captions": list(example.captions),
                "label": _NO_LABEL if example.label is None else example.label,
            }
            yield example.id, row


class TruceStock(_AuthorsBuilder):
    """STOCK: 1,900 series of share prices, each with three captions by crowd workers."""

    SOURCE = "stock"


class TruceSynth(_AuthorsBuilder):
    """SYNTH: 560 synthetic series in 14 classes, each with three captions by crowd workers."""

    SOURCE = "synth"
