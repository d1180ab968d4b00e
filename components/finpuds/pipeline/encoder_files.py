"""A component that saves the frozen encoders' files with the pipeline, which then needs no download."""

import json
import shutil
from collections.abc import Iterable
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc

from finpuds.encoders.hub import Pretrained
from finpuds.pipeline.encoder_blocks import frozen_encoders

FACTORY = "finpuds_encoder_files"


@Language.factory(FACTORY)
def make_encoder_files(nlp: Language, name: str) -> "EncoderFiles":
    return EncoderFiles(nlp)


class EncoderFiles:
    """Leaves Docs as they are. Without it, a pipeline finds its encoders by name."""

    def __init__(self, nlp: Language) -> None:
        self.nlp = nlp

    def __call__(self, doc: Doc) -> Doc:
        return doc

    def to_disk(self, path: Path, *, exclude: Iterable[str] = ()) -> None:
        path.mkdir(exist_ok=True)
        revisions = {}
        for encoder in frozen_encoders(self.nlp):
            pretrained = encoder.pretrained
            revisions[encoder.name] = pretrained.revision
            folder = path / pretrained.revision
            folder.mkdir(exist_ok=True)
            for file in pretrained.files:
                copy = folder / file.name
                if not copy.exists() or copy.stat().st_size != file.stat().st_size:
                    shutil.copyfile(file, copy)
        (path / "revisions.json").write_text(json.dumps(revisions), encoding="utf-8")

    def from_disk(self, path: Path, *, exclude: Iterable[str] = ()) -> "EncoderFiles":
        revisions = json.loads((path / "revisions.json").read_text(encoding="utf-8"))
        for encoder in frozen_encoders(self.nlp):
            if revision := revisions.get(encoder.name):
                encoder.pretrained = Pretrained((path / revision).resolve(), revision)
        return self
