"""Word neighbours, synonyms, inflection and polarity. Heavy libraries are imported on first use."""

from finpuds.lexicon.inflection import load_inflector
from finpuds.lexicon.pipelines import default_pipeline, load_pipeline
from finpuds.lexicon.polarity import polarities, polarity
from finpuds.lexicon.synonyms import load_synonyms
from finpuds.lexicon.vectors import load_vectors, set_vectors

__all__ = [
    "default_pipeline",
    "load_inflector",
    "load_pipeline",
    "load_synonyms",
    "load_vectors",
    "polarities",
    "polarity",
    "set_vectors",
]
