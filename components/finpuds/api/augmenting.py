"""Writing and previewing augmented copies."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack, overload

from spacy.language import Language
from spacy.tokens import Doc

from finpuds import formats
from finpuds.api.inputs import Data, File, Reading, compute_on, counted, data_files, name_of
from finpuds.formats import ReadOptions, blank
from finpuds.runs.outputs import output_file
from finpuds.tasks import TASKS
from finpuds.tasks.label_maps import LabelMap, check_label_map, parse_label_map

# Each function imports its own layers, so that `convert` does not wait for cleanlab or transformers.
if TYPE_CHECKING:
    from pandas import DataFrame

    from finpuds.augment import Augmenter, Change

_PREVIEWED = 200  # Docs that a preview studies


@overload
def augment(source: Data, out: File, *, lang: str, **options: Any) -> int: ...
@overload
def augment(source: Data, out: None = None, *, lang: str, **options: Any) -> "DataFrame": ...
def augment(  # type: ignore[misc]
    source: Data,
    out: File | None = None,
    *,
    lang: str,
    policy: File | None = None,
    copies: int | None = None,
    seed: int = 0,
    overrides: Mapping[str, Any] | None = None,
    label_map: str | LabelMap | None = None,
    overwrite: bool = False,
    code: Sequence[File] = (),
    **reading: Unpack[Reading],
) -> "int | DataFrame":
    """Give each original, followed by its copies and by any sentences that the policy adds.

    In tables and DocBins, the column `augmented_from` has one value for an original and all its copies.

    Args:
        source: A file or folder in any layout that finpuds reads, a DataFrame, or Docs.
        out: The file to write; its extension says the format.
        lang: The language's code.
        policy: A shipped policy's name, or a file. By default it follows the labels and the language.
        copies: The number for each text, in place of the policy's own.
        seed: Another seed gives other copies.
        overrides: The policy's settings by their dotted names, as in `{"vars.names": 0.5}`.
        label_map: What the data's labels stand for, as in "NAVN=PER,FIRMA=ORG" or "glad=positive,sur=negative".
        overwrite: Replace `out` even if finpuds did not write it.
        code: Python files that register augmenters.
        **reading: How to read `source`; see `finpuds.api`.

    Returns:
        The number of Docs written. With no `out`, a DataFrame with a row for each text, or for each sentence
        that has tags.

    >>> from pandas import DataFrame
    >>> reviews = DataFrame({"text": ["Maden var god", "Bussen kom ikke"], "label": ["mad", "trafik"]})
    >>> table = augment(reviews, lang="da", policy="typing", copies=5)
    >>> len(table) > 2, table["augmented_from"].nunique()
    (True, 2)
    """
    from finpuds.augment import augment_for_file

    compute_on(code=code).activate()
    with data_files() as files:
        path, nlp = files.path(source, "source"), blank(lang)

        def augmented() -> Iterator[Doc]:
            dataset = formats.read(path, nlp, ReadOptions(**reading))
            augmenter = _prepared(dataset, nlp, policy, copies, seed, overrides, label_map)
            return augment_for_file(counted(dataset, "Augmenting"), nlp, augmenter)

        if out is None:
            from pandas import DataFrame

            return DataFrame(formats.to_rows(augmented()))
        with output_file(Path(out), inputs=[path], overwrite=overwrite) as scratch:
            return formats.write(augmented(), scratch)


def preview(
    source: Data,
    *,
    lang: str,
    policy: File | None = None,
    copies: int | None = None,
    seed: int = 0,
    overrides: Mapping[str, Any] | None = None,
    label_map: str | LabelMap | None = None,
    code: Sequence[File] = (),
    **reading: Unpack[Reading],
) -> "list[Change]":
    """Return some texts before and after `augment`, and write nothing.

    Args:
        source: A file or folder in any layout that finpuds reads, a DataFrame, or Docs.
        lang: The language's code.
        policy: A shipped policy's name, or a file. By default it follows the labels and the language.
        copies: The number for each text, of which the first is shown.
        seed: Another seed gives other copies.
        overrides: The policy's settings by their dotted names, as in `{"vars.names": 0.5}`.
        label_map: What the data's labels stand for, as in "NAVN=PER,FIRMA=ORG".
        code: Python files that register augmenters.
        **reading: How to read `source`; see `finpuds.api`.

    Returns:
        Up to ten changes, and then a few of the sentences that the policy adds, whose `before` is empty.

    >>> change = preview("corpus/sample/sentiment_train.csv", lang="da", policy="light")[0]
    >>> any(piece.changed for piece in change.before + change.after)
    True
    """
    from finpuds.augment import preview as changes

    compute_on(code=code).activate()
    with data_files() as files:
        nlp = blank(lang)
        dataset = formats.read(files.path(source, "source"), nlp, ReadOptions(**reading))
        task = TASKS[dataset.task]() if dataset.task in TASKS else None
        short = (piece for doc in dataset for piece in (task.pieces(doc, 1) if task else [doc]))
        return changes(
            short, nlp, _prepared(dataset, nlp, policy, copies, seed, overrides, label_map, _PREVIEWED)
        )


def _prepared(
    dataset: formats.Dataset,
    nlp: Language,
    policy: File | None,
    copies: int | None,
    seed: int,
    overrides: Mapping[str, Any] | None,
    label_map: str | LabelMap | None,
    most_docs: int | None = None,
) -> "Augmenter":
    from finpuds.augment import load_policy, policy_for

    names, lang = parse_label_map(label_map), nlp.lang or "xx"
    check_label_map(names, dataset.labels)
    name = name_of(policy) or policy_for(dataset.task, lang)
    augmenter = load_policy(name, seed=seed, copies=copies, overrides=overrides, label_map=names, lang=lang)
    augmenter.prepare(nlp, dataset if most_docs is None else islice(dataset, most_docs))
    return augmenter
