"""Rewrites `recorded.npz`: what roberta-base makes of some captions, and their scores by the
`bert-score` package. It needs torch, transformers and bert-score; the test then needs none.
"""

from pathlib import Path

import numpy as np

REFERENCES = ["increases at the end", "stays flat throughout", "troughs in the middle"]
CAPTIONS = ["rises sharply near the end", "dips", "stays flat throughout"]
PATH = Path(__file__).with_name("recorded.npz")

if __name__ == "__main__":
    import bert_score
    import transformers

    name = "FacebookAI/roberta-base"
    scorer = bert_score.BERTScorer("roberta-base", lang="en", rescale_with_baseline=True)
    # Under transformers 5 the package loses the leading space that it asks for.
    scorer._tokenizer = transformers.AutoTokenizer.from_pretrained(name, add_prefix_space=True)
    precisions = scorer.score(CAPTIONS, [REFERENCES] * len(CAPTIONS))[0].numpy()

    tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    encoder = transformers.AutoModel.from_pretrained(name)
    states = {}
    for text in (f" {text}" for text in {*CAPTIONS, *REFERENCES}):
        layers = encoder(**tokenizer(text, return_tensors="pt"), output_hidden_states=True)
        states[text] = layers.hidden_states[scorer.num_layers][0].detach().numpy()
    # A basis of the tokens' span keeps every dot product, in far fewer numbers than 768.
    basis = np.linalg.qr(np.concatenate(list(states.values())).T)[0]
    vectors = {text: state @ basis for text, state in states.items()}
    np.savez(PATH, precisions=precisions, layer=scorer.num_layers, **vectors)
