"""finpuds 0.1.0 saved a pipeline's encoders as copies of the pretrained files, in a component of their own."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Self

from spacy.language import Language
from spacy.tokens import Doc

from finpuds.encoders.hub import Pretrained
from finpuds.encoders.quantising import load_weights
from finpuds.pipeline.encoder_blocks import frozen_encoders


class EncoderFiles:
    """Leaves Docs as they are. It saves nothing, since each encoder is now saved with its component."""

    def __init__(self, nlp: Language) -> None:
        self.nlp = nlp

    def __call__(self, doc: Doc) -> Doc:
        return doc

    def from_disk(self, path: Path, *, exclude: Iterable[str] = ()) -> Self:
        index = path / "revisions.json"
        revisions = json.loads(index.read_bytes()) if index.is_file() else {}
        for encoder in frozen_encoders(self.nlp):
            if not encoder.is_restored and (revision := revisions.get(encoder.name)):
                pretrained = Pretrained(encoder.name, path / revision, revision)
                encoder.restore(load_weights(pretrained, encoder.settings.int8))
                encoder([self.nlp.make_doc("a b")])  # loads any word lists now, and not at the first text
        return self
