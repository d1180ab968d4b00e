"""Word neighbours, synonyms, inflection and polarity. Heavy libraries are imported on first use."""

from finpuds.lexicon.pipelines import default_pipeline, load_pipeline

__all__ = ["default_pipeline", "load_pipeline"]
