"""Writing and previewing augmented copies."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from finpuds import formats
from finpuds.api.inputs import File, Reading, compute_on, counted, name_of
from finpuds.formats import ReadOptions, blank
from finpuds.runs.outputs import output_file

# Each function imports its own layers, so that `convert` does not wait for cleanlab or transformers.
if TYPE_CHECKING:
    from finpuds.augment import Augmenter, Change


def augment(
    source: File,
    out: File,
    *,
    lang: str,
    policy: File | None = None,
    copies: int | None = None,
    seed: int = 0,
    overrides: Mapping[str, Any] | None = None,
    overwrite: bool = False,
    code: Sequence[File] = (),
    **reading: Unpack[Reading],
) -> int:
    """Write each original followed by its copies, and return how many Docs that makes."""
    from finpuds.augment import augment_docs

    compute_on(code=code).activate()
    with output_file(Path(out), inputs=[Path(source)], overwrite=overwrite) as scratch:
        nlp = blank(lang)
        dataset = formats.read(source, nlp, ReadOptions(**reading))
        augmenter = _augmenter(dataset, lang, policy, copies, seed, overrides)
        augmenter.prepare(nlp, dataset)
        return formats.write(augment_docs(counted(dataset, "Augmenting"), nlp, augmenter), scratch)


def preview(
    source: File,
    *,
    lang: str,
    policy: File | None = None,
    copies: int | None = None,
    seed: int = 0,
    overrides: Mapping[str, Any] | None = None,
    code: Sequence[File] = (),
    **reading: Unpack[Reading],
) -> "list[Change]":
    """Return some texts before and after `augment`, and write nothing."""
    from finpuds.augment import preview as changes
    from finpuds.tasks.docs import pieces

    compute_on(code=code).activate()
    nlp = blank(lang)
    dataset = formats.read(source, nlp, ReadOptions(**reading))
    short = (piece for doc in dataset for piece in ([doc] if doc.cats else pieces(doc, 1)))
    return changes(short, nlp, _augmenter(dataset, lang, policy, copies, seed, overrides))


def _augmenter(
    dataset: formats.Dataset,
    lang: str,
    policy: File | None,
    copies: int | None,
    seed: int,
    overrides: Mapping[str, Any] | None,
) -> "Augmenter":
    from finpuds.augment import default_policy, load_policy

    name = name_of(policy) or default_policy(dataset.task != "entities", lang)
    return load_policy(name, seed=seed, copies=copies, overrides=overrides)
