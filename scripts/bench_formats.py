"""Time and peak memory of converting CoNLL-2003, beside `spacy convert`. Start-up is included."""

import re
import tempfile
from pathlib import Path

import typer
from measuring import measure

# With any other marker, spaCy's converter makes one Doc of the file, in quadratic time.
MARKER = "-DOCSTART- -X- O O\n"


def main(data: Path = Path("assets"), large: bool = False) -> None:
    """With --large, convert ten copies of the corpus instead."""
    parts = (data / "conll2003" / f"{name}.txt" for name in ("train", "valid", "test"))
    corpus = re.sub("-DOCSTART-.*\n", MARKER, "\n".join(part.read_text(encoding="utf-8") for part in parts))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)

        def convert(job: str, source: str, out: str) -> None:
            print(f"finpuds, {job}:", measure("convert", folder / source, folder / out, "--lang", "en"))

        (folder / "documents.conll").write_text("\n".join([corpus] * (10 if large else 1)), "utf-8")
        (folder / "sentences.conll").write_text(corpus.replace(MARKER, ""), "utf-8")
        for unit, sentences in [("documents", 0)] if large else [("documents", 0), ("sentences", 1)]:
            if not large:
                options = "-c", "ner", "-n", sentences
                print(
                    f"spaCy, {unit}:",
                    measure("convert", folder / f"{unit}.conll", folder, *options, program="spacy"),
                )
            convert(unit, f"{unit}.conll", f"ours-{unit}.spacy")
        if not large:
            convert("DocBin to JSONL", "ours-documents.spacy", "ours.jsonl")


if __name__ == "__main__":
    typer.run(main)
