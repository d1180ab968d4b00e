"""The components' factories. spaCy imports this module to build any pipeline, so it imports little itself."""

from typing import Any

from spacy.language import Language
from thinc.api import Model

DEFAULT_TAGGER = {
    "@architectures": "spacy.Tagger.v2",
    "normalize": True,
    "tok2vec": {
        "@architectures": "spacy.HashEmbedCNN.v2",
        "pretrained_vectors": None,
        "width": 96,
        "depth": 4,
        "embed_size": 2000,
        "window_size": 1,
        "maxout_pieces": 3,
        "subword_features": True,
    },
}


@Language.factory(
    "finpuds_ner",
    assigns=["doc.ents", "token.ent_iob", "token.ent_type", "doc._.tag_probs"],
    default_config={"model": DEFAULT_TAGGER},
    default_score_weights={"ents_f": 1.0, "ents_p": 0.0, "ents_r": 0.0, "ents_per_type": None},
)
def make_entity_tagger(nlp: Language, name: str, model: Model) -> Any:
    """An entity recogniser that also gives each word a probability for each tag, in `doc._.tag_probs`.

    Args:
        model: Gives each word a softmax over the tags, as `spacy.Tagger.v2` with `normalize = true` does.

    >>> import spacy
    >>> from spacy.training import Example
    >>> nlp = spacy.blank("da")
    >>> tagger = nlp.add_pipe("finpuds_ner")
    >>> example = Example.from_dict(nlp.make_doc("Ærø er smuk"), {"entities": ["U-LOC", "O", "O"]})
    >>> _ = nlp.initialize(lambda: [example])
    >>> tagger.tags, nlp("Fanø er flad")._.tag_probs.shape
    (['O', 'B-LOC', 'I-LOC'], (3, 3))
    """
    from finpuds.pipeline.entity_tagger import EntityTagger

    return EntityTagger(nlp.vocab, model, name)


@Language.factory("finpuds_encoder_files")
def make_encoder_files(nlp: Language, name: str) -> Any:
    """Opens the encoders of a pipeline that finpuds 0.1.0 saved. A new pipeline has no need of it.

    >>> import spacy
    >>> nlp = spacy.blank("da")
    >>> _ = nlp.add_pipe("finpuds_encoder_files")
    >>> nlp("Teksten er uændret.").text
    'Teksten er uændret.'
    """
    from finpuds.pipeline.encoder_files import EncoderFiles

    return EncoderFiles(nlp)
