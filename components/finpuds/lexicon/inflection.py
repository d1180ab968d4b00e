"""Lemmas and their forms, from spacy-lookups-data."""

from collections import defaultdict
from collections.abc import Mapping
from functools import cache

Paradigm = dict[str, str]  # slot -> form

_LONGEST_HEAD = 30
_INVARIABLE = ("ende", "moderne", "ægte", "stille", "bange", "ringe")


class Inflector:
    """Knows which forms belong to a lemma. Which of them fits a sentence is left to the tagger."""

    exact = False

    def __init__(self, lemmas: Mapping[str, str]) -> None:
        self.lemmas = lemmas
        self._forms: dict[str, list[str]] = defaultdict(list)
        for form, lemma in lemmas.items():
            self._forms[lemma].append(form)

    def forms(self, lemma: str) -> list[str]:
        return list(dict.fromkeys([lemma, *self._forms.get(lemma, ())]))

    def lemma(self, form: str, pos: str, guess: str = "") -> str | None:
        """Return the lemma of a form, or None if it cannot be such a word. `guess` is a tagger's lemma."""
        return guess or self.lemmas.get(form, form)

    def slots(self, form: str, pos: str) -> list[str]:
        """Return the slots of a paradigm that a form may fill, such as "neuter plural", where they are known."""
        return []

    def like(self, form: str, lemma: str, other: str, pos: str) -> list[str]:
        """Return the forms of the lemma `other` that may stand where `form`, of `lemma`, stands."""
        if form == lemma:
            return [other]
        return [candidate for candidate in self.forms(other) if candidate != other]


class DanishInflector(Inflector):
    """Sorts a lemma's forms into slots by their endings. A slot that is in doubt stays empty.

    The table has no tags and gives each form one lemma, so "støtten" and "støttede" are listed
    together, and "godt" is not listed under "god".
    """

    exact = True

    def __init__(self, lemmas: Mapping[str, str]) -> None:
        super().__init__(lemmas)
        self.paradigm = cache(self._paradigm)

    def lemma(self, form: str, pos: str, guess: str = "") -> str | None:
        if pos not in ("NOUN", "ADJ", "VERB"):
            return form
        options = (guess, self.lemmas.get(form, ""), form, form[:-1], form[:-2])
        return next((lemma for lemma in options if form in self.paradigm(lemma, pos).values()), None)

    def slots(self, form: str, pos: str) -> list[str]:
        paradigm = self.paradigm(self.lemmas.get(form, form), pos)
        return [slot for slot, own in paradigm.items() if own == form]

    def like(self, form: str, lemma: str, other: str, pos: str) -> list[str]:
        if pos not in ("NOUN", "ADJ", "VERB"):
            return [other] if self._grade(form) == self._grade(other) else []
        # "forslag" is singular or plural: only a word that is the same in both is safe if the tagger errs.
        theirs = self.paradigm(other, pos)
        fitting = {theirs.get(slot, "") for slot, own in self.paradigm(lemma, pos).items() if own == form}
        return list(fitting) if len(fitting) == 1 and "" not in fitting else []

    def _grade(self, adverb: str) -> str:
        """Tell "hurtigere" and "hurtigst" from "hurtigt", which are all tagged as adverbs."""
        if adverb in ("bedre", "værre") or adverb.endswith("ere"):
            return "comparative"
        return "superlative" if adverb.endswith("st") and self.lemmas.get(adverb, adverb) != adverb else ""

    def _paradigm(self, lemma: str, pos: str) -> Paradigm:
        if lemma not in self.lemmas and lemma not in self._forms:
            return self._compound(lemma) if pos == "NOUN" else {}
        slots = {"NOUN": self._noun, "ADJ": self._adjective, "VERB": self._verb}[pos](lemma)
        return {slot: form for slot, form in slots.items() if form}

    def _compound(self, lemma: str) -> Paradigm:
        """A compound that the table lacks is inflected as its last part."""
        cuts = range(max(3, len(lemma) - _LONGEST_HEAD), len(lemma) - 3)
        cut = next((cut for cut in cuts if lemma[cut:] in self.lemmas), None)
        head = {} if cut is None else self.paradigm(lemma[cut:], "NOUN")
        return {slot: lemma[:cut] + form for slot, form in head.items()}

    def _first_known(self, *forms: str) -> str:
        return next((form for form in forms if form in self.lemmas), "")

    def _noun(self, lemma: str) -> Paradigm:
        # Only nouns have a genitive, which tells their definite forms from those of a verb spelt the same.
        forms = self.forms(lemma)
        stems = [form[:-1] for form in forms if form.endswith("s") and lemma not in (form, form[:-1])]
        singulars = [stem for stem in stems if stem.endswith(("en", "et"))]
        if len({singular[-1] for singular in singulars}) != 1:
            return {}
        slots = {"singular": lemma, "definite": min(singulars, key=len)}
        plurals = [stem for stem in stems if stem.endswith(("erne", "ene"))]
        if len(plurals) == 1:
            slots |= {"definite plural": plurals[0], "plural": self._plural(lemma, plurals[0], forms)}
        slots |= {f"{slot} genitive": f"{form}s" for slot, form in slots.items() if f"{form}s" in forms}
        gender = "common" if singulars[0].endswith("n") else "neuter"
        return {f"{gender} {slot}": form for slot, form in slots.items()}

    def _plural(self, lemma: str, definite: str, forms: list[str]) -> str:
        stem = definite.removesuffix("ne")
        if stem == lemma:  # lærerne: lærere
            return self._first_known(f"{stem}e")
        if f"{stem}s" in forms:  # bilerne: biler
            return stem
        if stem in self.lemmas:  # "lande" is listed as a verb, so it may or may not be a plural
            return stem if stem.endswith("r") else ""
        return self._first_known(stem[:-1])  # børnene: børn

    def _adjective(self, lemma: str) -> Paradigm:
        if lemma == "lille":
            return {"common": lemma}
        if self.lemmas.get(lemma) != lemma and lemma not in self._forms:  # "godt" is listed under "godte"
            return {}
        if lemma.endswith("e") and not lemma.endswith(_INVARIABLE):  # "gode" is a lemma, but of a noun
            return {}
        if lemma.endswith("e"):
            return dict.fromkeys(("common", "neuter", "plural"), lemma)
        unchanged = lemma.endswith(("t", "sk", "ed", "a", "u", "y", "s"))
        regular: tuple[str, ...] = (f"{lemma}e", f"{lemma}{lemma[-1]}e")
        if lemma.endswith(("el", "en", "er", "et")):  # gammel: gamle; sikker: sikre; rodet: rodede
            stem, last = lemma[:-2], lemma[-1]
            regular += (f"{stem}ede",) if last == "t" else (f"{stem}{last}e", f"{stem[:-1]}{last}e")
        forms = self.forms(lemma)
        plural = next((form for form in regular if form in forms), "") or self._first_known(*regular)
        slots = {
            "common": lemma,
            "neuter": self._first_known(f"{lemma}t") or (lemma if unchanged else ""),
            "plural": plural,
        }
        if not slots["neuter"] or not (plural or lemma.endswith("å")):
            return {}
        stem = lemma if lemma.endswith(("ig", "som")) else plural
        graded = {
            "comparative": f"{plural}re",
            "superlative": f"{stem}st",
            "definite superlative": f"{stem}ste",
        }
        return slots | {slot: form for slot, form in graded.items() if form in forms}

    def _verb(self, lemma: str) -> Paradigm:
        forms = self.forms(lemma)
        stem = lemma.removesuffix("e")
        if not self._first_known(f"{lemma}r") or not self._first_known(f"{stem}ende"):
            return {}
        slots = {"infinitive": lemma, "present": f"{lemma}r", "passive": self._first_known(f"{lemma}s")}
        short = stem[:-1] if stem[-2:] == stem[-1:] * 2 else stem  # stemme: stemte
        if not all(form.startswith(short) for form in forms):  # a strong verb: "lagde"
            return slots
        if f"{stem}ede" in forms:
            slots |= {"past": f"{stem}ede", "participle": f"{stem}et", "plural participle": f"{stem}ede"}
        elif f"{short}te" in forms:
            slots |= {"past": f"{short}te", "participle": f"{short}t", "plural participle": f"{short}te"}
        return slots


@cache
def load_inflector(lang: str) -> Inflector:
    """Return the inflector of a language. One that has no table knows every word as its own lemma."""
    from spacy.util import load_language_data, registry

    tables = registry.lookups.get(lang) if lang in registry.lookups else {}
    table = load_language_data(tables["lemma_lookup"]) if "lemma_lookup" in tables else {}
    lemmas = {form: lemma if isinstance(lemma, str) else lemma[0] for form, lemma in dict(table).items()}
    return DanishInflector(lemmas) if lang == "da" else Inflector(lemmas)
