"""What an augmenter may propose. Positions are indices into the `Tokens` that it was given."""

from enum import IntEnum, auto
from typing import NamedTuple


class EditType(IntEnum):
    RESPELL = auto()
    REPLACE = auto()
    RENAME = auto()
    INSERT = auto()
    DELETE = auto()
    CUT = auto()
    SWAP = auto()


# Looking a member up on its Enum is slow enough to show in a profile.
RESPELL, REPLACE, RENAME, INSERT, DELETE, CUT, SWAP = EditType


class Edit(NamedTuple):
    """A change to the tokens from `start` up to `end`. Make one with the functions of this module."""

    start: int
    end: int
    kind: EditType
    text: str = ""
    lemma: str = ""
    pos: str = ""
    cats: dict[str, float] | None = None
    group: str = ""


def respell(i: int, text: str, *, end: int | None = None) -> Edit:
    """Write the same word, or the words up to `end`, in another way. All annotation is kept."""
    # The commonest edit by far, and a tuple is made several times faster than a NamedTuple.
    return tuple.__new__(Edit, (i, i + 1 if end is None else end, RESPELL, text, "", "", None, ""))


def replace(i: int, text: str, *, end: int | None = None, lemma: str = "") -> Edit:
    """Put another word or phrase in the same role. Tags and parse are kept, and the old lemma is not."""
    return Edit(i, i + 1 if end is None else end, REPLACE, text, lemma)


def rename(start: int, end: int, text: str) -> Edit:
    """Make an entity name something else. It keeps its label and loses its `kb_id`."""
    return Edit(start, end, RENAME, text)


def insert(i: int, text: str, *, lemma: str = "", pos: str = "") -> Edit:
    """Put new words before token `i`, or last if `i` is the number of tokens."""
    return Edit(i, i, INSERT, text, lemma, pos)


def delete(i: int) -> Edit:
    """Remove a token that is in no entity or span."""
    return Edit(i, i + 1, DELETE)


def cut(start: int, end: int) -> Edit:
    """Remove a stretch of text together with the entities and spans that lie wholly inside it."""
    return Edit(start, end, CUT)


def swap(i: int, j: int) -> Edit:
    """Let two tokens of one sentence change places, each with its annotation."""
    return Edit(i, j + 1, SWAP) if i < j else Edit(j, i + 1, SWAP)


def together(edit: Edit, group: str) -> Edit:
    """Return `edit` so that it is made only if all the edits of that group can be."""
    return Edit._make((*edit[:-1], group))


def relabel(edit: Edit, cats: dict[str, float]) -> Edit:
    """Return `edit` so that the text gets these categories if, and only if, the edit is made."""
    return edit._replace(cats=cats)
