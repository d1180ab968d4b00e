"""Stress versions of the test data, and whether a policy trains on the same kind of noise."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from finpuds.augment import Augmenter, casing, check_choice, combinators, spacing, spelling, typos
from finpuds.augment import replacing as entities
from finpuds.augment.policy import read_policy
from finpuds.tasks.docs import bare

NEGATION = "negation"
SEED = 1_000_003  # no policy's stream begins here

Block = Mapping[str, Any]


@dataclass(frozen=True)
class Stress:
    """`taught_by` names the augmenters that make this kind of noise; a table is named after a colon."""

    description: str
    make: Callable[[], Augmenter] | None
    taught_by: tuple[str, ...]


def stresses(task: str, wanted: Sequence[str] | None) -> dict[str, Stress]:
    """Return the stress tests of a task: all, or those that are `wanted`, which may be just "none"."""
    rate = 0.05 if task == "entities" else 0.1
    slips = (typos.char_delete, typos.char_insert, typos.char_replace, typos.char_swap)
    kinds = {
        "typos": Stress(
            f"{rate:.0%} of the letters are dropped, added, replaced or swapped",
            lambda: _in_turn([slip(level=rate / len(slips)) for slip in slips]),
            (*(slip.__name__ for slip in slips), "keyboard"),
        ),
        "lowercase": Stress("all in lower case", lambda: casing.case(level=1.0), ("case", "lower_case")),
        "aeoeaa": Stress(
            "æ, ø and å are written ae, oe and aa",
            lambda: spelling.char_table(table="aeoeaa", level=1.0),
            ("char_table:aeoeaa",),
        ),
        "ocr": Stress(
            "10% of the look-alike letters are misread",
            lambda: spelling.char_table(table="ocr", level=0.1),
            ("char_table:ocr",),
        ),
        "spacing": Stress(
            "10% of the words are split, and 10% run together",
            lambda: _in_turn([spacing.word_split(level=0.1), spacing.word_join(level=0.1)]),
            ("word_split", "word_join", "spaced_letters"),
        ),
    }
    if task == "entities":
        kinds["names"] = Stress(
            "people, organisations and places have generated names",
            lambda: entities.entity_replace(names="generated", level=1.0),
            ("entity_replace",),
        )
    else:
        kinds[NEGATION] = Stress(
            "generated sentences with and without negation, from templates and adjectives of their own",
            None,
            ("negate", "negation_mix"),
        )
    for name in wanted or ():
        check_choice("--stress", name, [*kinds, "none"])
    return {name: kind for name, kind in kinds.items() if wanted is None or name in wanted}


def stressed(docs: Sequence[Doc], nlp: Language, augmenter: Augmenter) -> list[Doc] | None:
    """Return a noisy copy of each Doc, or None if the noise changes none."""
    augmenter.reseed(SEED)
    augmenter.prepare(nlp, docs)
    copies = [next(augmenter(nlp, Example(bare(doc), doc))).reference for doc in docs]
    return copies if any(copy.text != doc.text for copy, doc in zip(copies, docs, strict=True)) else None


def trains_on(augmenter: Block | None, stress: Stress) -> bool | None:
    """Say whether a config's augmenter makes this kind of noise; None if it has steps that we don't know."""
    used = list(_steps(augmenter or {}))
    if any(kind in stress.taught_by for _, kind in used):
        return True
    return False if all(maker in ("finpuds", "spacy") for maker, _ in used) else None


def _steps(block: Block) -> Iterator[tuple[str, str]]:
    if block.get("level") == 0:
        return
    if name := block.get("@augmenters"):
        maker, _, versioned = str(name).partition(".")
        kind = versioned.partition(".")[0]
        yield maker, f"{kind}:{block.get('table', 'aeoeaa')}" if kind == "char_table" else kind
        if name == "finpuds.policy.v1":
            variables = {f"vars.{key}": value for key, value in (block.get("vars") or {}).items()}
            yield from _steps(read_policy(block["name"], variables)["augmenter"])
    for value in block.values():
        for inner in value if isinstance(value, list) else [value]:
            if isinstance(inner, dict):
                yield from _steps(inner)


def _in_turn(steps: list[Augmenter]) -> Augmenter:
    return combinators.chain(steps, keep_original=False)
