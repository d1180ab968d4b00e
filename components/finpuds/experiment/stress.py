"""Stress versions of the test data, and whether a policy trains on the same kind of noise."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import registry

from finpuds.augment import Augmenter, check_choice, read_policy
from finpuds.tasks.docs import bare

NEGATION = "negation"
SEED = 1_000_003  # no policy's stream begins here
TYPOS = ("char_delete", "char_insert", "char_replace", "char_swap")
# The setting that decides which noise an augmenter makes, and its default.
_MANNERS = {"char_table": ("table", "aeoeaa"), "case": ("style", "lower")}

Block = Mapping[str, Any]


@dataclass(frozen=True)
class Stress:
    """A kind of noise.

    title: completes "helps with".
    steps: the augmenters that make it, by their short names, with their settings.
    taught_by: the augmenters with which a model trains on such noise; a table or a style follows a colon.
    """

    title: str
    description: str
    steps: Mapping[str, Block]
    taught_by: tuple[str, ...]

    def make(self, label_map: Mapping[str, str] | None = None) -> Augmenter:
        steps = [registry.augmenters.get(f"finpuds.{name}.v1")(**own) for name, own in self.steps.items()]
        chain: Augmenter = registry.augmenters.get("finpuds.chain.v1")(steps, keep_original=False)
        chain.map_labels(label_map or {})
        return chain


def _typos(rate: float) -> Stress:
    description = f"{rate:.0%} of the letters are dropped, added, replaced or swapped"
    steps = {name: {"level": rate / len(TYPOS), "negations": True} for name in TYPOS}
    return Stress("typos", description, steps, (*TYPOS, "keyboard"))


_FOR_ALL = {
    "lowercase": Stress(
        "lower case", "no capitals at all", {"case": {"level": 1.0}}, ("case:lower", "lower_case")
    ),
    "phone": Stress(
        "lower case as phones type it",
        "only each sentence's first letter is a capital",
        {"case": {"style": "sentence", "level": 1.0}},
        ("case:sentence",),
    ),
    "aeoeaa": Stress(
        "ae, oe and aa",
        "written for æ, ø and å",
        {"char_table": {"table": "aeoeaa", "level": 1.0}},
        ("char_table:aeoeaa",),
    ),
    "ocr": Stress(
        "scanning errors",
        "10% of the look-alike letters are misread",
        {"char_table": {"table": "ocr", "level": 0.1}},
        ("char_table:ocr",),
    ),
    "spacing": Stress(
        "wrong spacing",
        "10% of the words are split, and 10% run together",
        {name: {"level": 0.1, "negations": True} for name in ("word_split", "word_join")},
        ("word_split", "word_join", "spaced_letters"),
    ),
}
_NAMES = Stress(
    "other names",
    "people, organisations and places have generated names",
    {"entity_replace": {"names": "generated", "level": 1.0}},
    ("entity_replace", "known_names", "name_mix"),
)
_NEGATION = Stress(
    "negation",
    "generated sentences with and without negation, unlike any that are trained on",
    {},  # these take the test set's place
    ("negate", "negation_mix"),
)
_BY_TASK = {
    "categories": {"typos": _typos(0.1), **_FOR_ALL, NEGATION: _NEGATION},
    "entities": {"typos": _typos(0.05), **_FOR_ALL, "names": _NAMES},
}


def stresses(task: str, wanted: Sequence[str] | None) -> dict[str, Stress]:
    """Return the stress tests of a task: all, or those that are `wanted`, which may be just "none"."""
    kinds = _BY_TASK[task]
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
        manner = _MANNERS.get(kind)
        yield maker, f"{kind}:{block.get(*manner)}" if manner else kind
        if name == "finpuds.policy.v1":
            variables = {f"vars.{key}": value for key, value in (block.get("vars") or {}).items()}
            yield from _steps(read_policy(block["name"], variables)["augmenter"])
    for value in block.values():
        for inner in value if isinstance(value, list) else [value]:
            if isinstance(inner, dict):
                yield from _steps(inner)
