"""Matrix products by NumPy's BLAS, which on a CPU is faster than the one that Thinc brings."""

from collections.abc import Callable

import spacy
from spacy.language import Language
from thinc.api import Model, NumpyOps


@spacy.registry.callbacks("finpuds.numpy_products.v1")
def numpy_products() -> Callable[[Language], Language]:
    """For `[initialize.after_init]`: make this pipeline's layers multiply with NumPy.

    Other pipelines, and layers on a GPU, are left as they are.

    >>> nlp = spacy.blank("da")
    >>> tagger = nlp.add_pipe("finpuds_ner")
    >>> numpy_products()(nlp) is nlp, tagger.model.ops.use_blis
    (True, False)
    """

    def switch(nlp: Language) -> Language:
        ops = NumpyOps(use_blis=False)
        for _, pipe in nlp.components:
            if isinstance(model := getattr(pipe, "model", None), Model):
                for layer in model.walk():
                    layer.ops = ops if type(layer.ops) is NumpyOps else layer.ops
        return nlp

    return switch
