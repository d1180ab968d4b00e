"""Time and peak memory of converting CoNLL-2003, beside `spacy convert`. Start-up is included."""

import re
import tempfile
from pathlib import Path

import typer
from measuring import measure

# With any other marker, spaCy's converter makes one Doc of the file, in quadratic time.
MARKER = "-DOCSTART- -X- O O\n"


def main(data: Path = Path("assets")) -> None:
    parts = (data / "conll2003" / f"{name}.txt" for name in ("train", "valid", "test"))
    corpus = re.sub("-DOCSTART-.*\n", MARKER, "\n".join(part.read_text(encoding="utf-8") for part in parts))
    with tempfile.TemporaryDirectory() as folder:
        (source := Path(folder, "corpus.conll")).write_text(corpus, encoding="utf-8")
        (single := Path(folder, "single.conll")).write_text(MARKER + corpus.replace(MARKER, "") * 10, "utf-8")
        print("spacy convert:", measure("convert", source, folder, "-c", "ner", "-n", 0, program="spacy"))
        for name, before, after in (
            ("CoNLL to DocBin", source, "ours.spacy"),
            ("DocBin to JSONL", "ours.spacy", "ours.jsonl"),
            ("ten copies as one document", single, "single.spacy"),
        ):
            print(f"{name}:", measure("convert", Path(folder, before), Path(folder, after), "--lang", "en"))


if __name__ == "__main__":
    typer.run(main)
