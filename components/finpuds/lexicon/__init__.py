"""Word neighbours, synonyms, inflection, polarity and spelling. Heavy libraries are imported on first use."""

from finpuds.lexicon.inflection import load_inflector
from finpuds.lexicon.pipelines import default_pipeline, load_pipeline
from finpuds.lexicon.polarity import polarities, polarity
from finpuds.lexicon.proofreading import Proofreader, load_proofreader
from finpuds.lexicon.synonyms import load_synonyms, shipped_synonyms
from finpuds.lexicon.vectors import load_vectors, set_vectors
from finpuds.lexicon.vocabulary import ordinary_words, repeat_by_frequency
from finpuds.lexicon.wordlists import negation_words, word_lists

__all__ = [
    "Proofreader",
    "default_pipeline",
    "load_inflector",
    "load_pipeline",
    "load_proofreader",
    "load_synonyms",
    "load_vectors",
    "negation_words",
    "ordinary_words",
    "polarities",
    "polarity",
    "repeat_by_frequency",
    "set_vectors",
    "shipped_synonyms",
    "word_lists",
]
