"""Time and peak memory of converting CoNLL-2003, beside spaCy's own converter.

Each job runs in a fresh process; its time is CPU time, from the making of a blank pipeline on.
"""

import argparse
import multiprocessing
import re
import resource
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import spacy
from spacy.tokens import DocBin
from spacy.training.converters import conll_ner_to_docs

from finpuds.formats import read, write


def finpuds_convert(source: Path, target: Path) -> None:
    write(read(source, spacy.blank("en")), target)


def spacy_convert(source: Path, target: Path) -> None:
    """Do what `spacy convert -c ner -n 0` does."""
    docs = conll_ner_to_docs(source.read_text(encoding="utf-8"), n_sents=0, no_print=True)
    DocBin(docs=docs, store_user_data=True).to_disk(target)


def measured(job: Callable[[Path, Path], None], source: Path, target: Path) -> tuple[float, float]:
    """Return CPU seconds and the process's peak megabytes."""
    start = time.process_time()
    job(source, target)
    return time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("assets"))
    parser.add_argument("--times", type=int, default=10, help="copies of the corpus in the large files")
    options = parser.parse_args()
    parts = (options.data / "conll2003" / f"{name}.txt" for name in ("train", "valid", "test"))
    corpus = "\n".join(part.read_text(encoding="utf-8") for part in parts)
    # With any other marker, spaCy's converter makes one Doc of the file, in quadratic time.
    marker = "-DOCSTART- -X- O O\n"
    corpus = re.sub("-DOCSTART-.*\n", marker, corpus)
    unmarked = "".join(line for line in corpus.splitlines(True) if not line.startswith("-DOCSTART-"))
    inputs = {
        "1x.conll": [corpus],
        f"{options.times}x.conll": [corpus] * options.times,
        f"{options.times}x-one-document.conll": [marker, *[unmarked] * options.times],
    }
    small, large, single = inputs
    jobs = [
        (spacy_convert, small, "peer.spacy"),
        (finpuds_convert, small, "1x.spacy"),
        (finpuds_convert, large, f"{options.times}x.spacy"),
        (finpuds_convert, "1x.spacy", "1x.jsonl"),
        (finpuds_convert, f"{options.times}x.spacy", f"{options.times}x.jsonl"),
        (finpuds_convert, single, "one-document.spacy"),
    ]
    print("| Converter | From | To | Seconds | Peak MB |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for name, pieces in inputs.items():
            with Path(folder, name).open("w", encoding="utf-8") as file:
                file.writelines(pieces)
        for job, source, target in jobs:
            with multiprocessing.get_context("fork").Pool(1) as pool:
                seconds, peak = pool.apply(measured, (job, Path(folder, source), Path(folder, target)))
            converter = job.__name__.removesuffix("_convert")
            print(f"| {converter} | {source} | {target} | {seconds:.1f} | {peak:.0f} |", flush=True)


if __name__ == "__main__":
    main()
