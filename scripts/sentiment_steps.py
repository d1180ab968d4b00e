"""The steps of the `sentiment` workflow, which take project.yml's variables as they are."""

from pathlib import Path
from typing import Annotated

import typer
from steps import run_step

from finpuds import formats
from finpuds.augment.policy import read_policy
from finpuds.cli import comparing
from finpuds.formats import BareLanguage
from finpuds.runs.folder import run_folder
from finpuds.training.datasets import read_labelled, split_train_dev

Switch = Annotated[bool, typer.Argument(help="true or false")]
app = typer.Typer(pretty_exceptions_enable=False)


@app.command()
def split(
    train: Path,
    test: Path,
    corpus: Path,
    lang: str,
    clean: Switch,
    seed: int = 0,
    text_column: str = "",
    label_column: str = "",
) -> None:
    """Write train, dev and test DocBins. If TRAIN and TEST are one file, a fifth of it is for testing."""
    paths = [train] if train.samefile(test) else [train, test]
    data = read_labelled(
        paths, BareLanguage(lang), formats.ReadOptions(text_column or None, label_column or None)
    )
    rest, test_docs = (
        split_train_dev(data.task, data.docs, seed, clean) if len(paths) == 1 else data.files.values()
    )
    parts = dict(
        zip(
            ("train", "dev", "test"), (*split_train_dev(data.task, rest, seed, clean), test_docs), strict=True
        )
    )
    with (
        run_folder(corpus, "corpus") as folder,
        folder.publish(inputs=paths, lang=lang, seed=seed) as staging,
    ):
        for name, docs in parts.items():
            formats.write_docbin(docs, staging / f"{name}.spacy")
            print(f"{name}: {len(docs):,} texts")


@app.command()
def compare(
    corpus: Path,
    out: Path,
    lang: str,
    clean: Switch,
    config: str,
    policy: str,
    synonyms: str = "",
    encoder: str = "",
    seeds: int = 3,
    seed: int = 0,
    gpu_id: int = -1,
) -> None:
    """Compare the baseline, the policy, and the better of the two with negation data."""
    uses_synonyms = synonyms and "synonyms" in read_policy(policy).get("vars", {})
    comparing.compare(
        corpus / "train.spacy",
        corpus / "test.spacy",
        lang,
        out,
        dev=corpus / "dev.spacy",
        policies=[policy],
        negation=True,
        seeds=seeds,
        save=True,
        config=config,
        encoder=encoder,
        seed=seed,
        clean=clean,
        overrides=[f"vars.synonyms={synonyms}"] if uses_synonyms else None,
        gpu_id=gpu_id,
    )


if __name__ == "__main__":
    run_step(app)
