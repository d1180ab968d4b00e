"""Small hooks into spaCy's training loop."""

from collections.abc import Callable
from typing import Any

import numpy as np
import spacy
from spacy.language import Language
from thinc.api import Model

from finpuds.lexicon import default_pipeline
from finpuds.lexicon.vectors import set_vectors


@spacy.registry.callbacks("finpuds.static_vectors.v1")
def static_vectors(source: str | None = None) -> Callable[[Language], Language]:
    """For `[initialize.before_init]`: fill the vocabulary with word vectors.

    source: a spaCy pipeline, a word2vec or fastText file, or a danlp name. By default the language's
        `md` pipeline.

    >>> from pathlib import Path
    >>> _ = Path("words.vec").write_text("2 3\\ngod 1 0 0\\nfin 0 1 0\\n")
    >>> static_vectors("words.vec")(spacy.blank("da")).vocab["fin"].vector.tolist()
    [0.0, 1.0, 0.0]
    """

    def fill(nlp: Language) -> Language:
        set_vectors(nlp.vocab, source or default_pipeline(nlp.lang or ""))
        return nlp

    return fill


@spacy.registry.callbacks("finpuds.random_output.v1")
def random_output(spread: float = 0.02) -> Callable[[Language], Language]:
    """For `[initialize.after_init]`: give the output layers small random weights, as BERT's own have.

    spaCy starts them at zero. At a rate that is low enough for a transformer, they then take hundreds of
    updates to grow, and a small dataset is over before anything is learnt.

    spread: the standard deviation of the weights.

    >>> nlp = spacy.blank("da")
    >>> _ = nlp.add_pipe("tagger").add_label("NOUN"), nlp.initialize()
    >>> output = random_output()(nlp).get_pipe("tagger").model.get_ref("output_layer")
    >>> bool(output.get_param("W").any())
    True
    """

    def randomise(nlp: Language) -> Language:
        for _, pipe in nlp.components:
            if isinstance(model := getattr(pipe, "model", None), Model) and model.has_ref("output_layer"):
                layer = model.get_ref("output_layer")
                weights: Any = np.random.normal(0, spread, layer.get_param("W").shape)  # spaCy has seeded it
                layer.set_param("W", layer.ops.asarray2f(weights))
        return nlp

    return randomise
