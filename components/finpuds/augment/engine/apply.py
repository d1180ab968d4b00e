"""The one function that applies edits. It leaves out any edit that would damage an annotation."""

from collections import Counter
from collections.abc import Iterable, Sequence
from operator import attrgetter

from finpuds.augment.engine import original as columns
from finpuds.augment.engine.edits import CUT, DELETE, INSERT, RENAME, REPLACE, RESPELL, SWAP, Edit
from finpuds.augment.engine.splitting import get_splitter
from finpuds.augment.engine.tokens import Note, Tokens

_RESPELT = Note(RESPELL)
_PIECE = Note(RESPELL, extra=True)
_AHEAD = 512
_POSITION, _GROUP = attrgetter("start", "end"), attrgetter("group")

Made = list[tuple[Edit, int, int]]  # each edit that was made, and the new tokens that it wrote or touched


def apply_edits(tokens: Tokens, edits: Iterable[Edit]) -> Tokens:
    """Return the edited tokens, or `tokens` itself if nothing changed.

    An edit is left out if it overlaps an earlier one; if it would cut, enter or leave an entity or span;
    if it would leave no text; or if the language's tokenizer would no longer find the tokens' boundaries.
    """
    proposed = sorted(edits, key=_POSITION)
    while proposed:
        edited, made = _splice(tokens, proposed)
        if not made:
            break
        refused, splits = _check_boundaries(tokens, edited, made)
        if refused or (len(made) < len(proposed) and any(map(_GROUP, proposed))):
            kept = [edit for n, (edit, _, _) in enumerate(made) if n not in refused]
            lost = Counter(map(_GROUP, proposed)) - Counter(map(_GROUP, kept))
            proposed = [edit for edit in kept if not (edit.group and edit.group in lost)]
            if len(proposed) < len(made):
                continue
        return _split(edited, splits) if splits else edited
    return tokens


def _splice(old: Tokens, edits: list[Edit]) -> tuple[Tokens, Made]:
    # Most edits put one word for one. They are written into a copy, which shares spaces and origins.
    new = Tokens(old.source, old.words[:], old.spaces, old.origins, old.notes[:], old.cats)
    words, notes, size = new.words, new.notes, len(old.words)
    made: Made = []
    done = shift = 0
    loaded = size
    for edit in edits:
        start, end, kind, text, _, _, cats, _ = edit
        if not 0 <= start <= end <= size or (start == end and kind is not INSERT):
            raise IndexError(f"{edit} lies outside the {size} tokens of the text")
        if start < done:
            continue
        if loaded < size and loaded <= end:
            loaded = _load(new, old, loaded, end + _AHEAD)
        at = start + shift
        if kind is RESPELL and end - start == 1 and text.isalpha():
            if text == words[at]:
                continue
            words[at], notes[at] = text, notes[at] or _RESPELT
            made.append((edit, at, at + 1))
        elif _is_safe(old, edit, size + shift):
            if new.spaces is old.spaces:
                # Shifting all the rest of a long text for each edit would take quadratic time.
                loaded = min(end + _AHEAD, size)
                del words[loaded:], notes[loaded:]
                new.spaces, new.origins = old.spaces[:loaded], list(old.origins[:loaded])
            _CHANGES[kind](new, at, end + shift, edit)
            shift = len(words) - loaded
            made.append((edit, at, end + shift))
        else:
            continue
        done = end
        if cats is not None:
            new.cats = cats
    if loaded < size:
        _load(new, old, loaded, size)
    return new, made


def _load(new: Tokens, old: Tokens, start: int, end: int) -> int:
    """Append more of the old tokens to the new, and return how many have now been taken."""
    last, part = len(new.words), slice(start, end)
    _put(new, last, last, old.words[part], old.spaces[part], old.origins[part], old.notes[part])
    return min(end, len(old.words))


def _is_safe(tokens: Tokens, edit: Edit, left: int) -> bool:
    start, end, kind, text = edit[:4]
    if kind is DELETE:
        return left > 1 and not tokens.cover(start)
    if kind is CUT:
        return left > end - start and _is_gap(tokens, start) and _is_gap(tokens, end)
    if kind is INSERT:
        return left > 0 and bool(text.strip()) and _is_gap(tokens, start)
    if kind is SWAP:
        if tokens.words[start] == tokens.words[end - 1]:
            return False
        if tokens.source.doc is None:
            return True
        return not tokens.cover(start) and not tokens.cover(end - 1) and _in_one_sentence(tokens, start, end)
    if not text.strip():
        return False
    if end - start == 1:
        return text != tokens.words[start]
    if text == tokens.text_of(start, end):
        return False
    item = tokens.source.array.item
    states = {(tokens.cover(i), not item(tokens.origins[i], columns.ENT_IOB)) for i in range(start, end)}
    return len(states) == 1 and _in_one_sentence(tokens, start, end)


def _is_gap(tokens: Tokens, i: int) -> bool:
    """Say whether no entity or span runs across the place before token `i`."""
    return not 0 < i < len(tokens.words) or set(tokens.cover(i - 1)).isdisjoint(tokens.cover(i))


def _in_one_sentence(tokens: Tokens, start: int, end: int) -> bool:
    if tokens.source.doc is None:
        return True
    numbers = tokens.source.sentences
    return numbers[tokens.origins[start]] == numbers[tokens.origins[end - 1]]


def _put(
    new: Tokens,
    start: int,
    end: int,
    words: list[str],
    spaces: list[str],
    origins: Sequence[int],
    notes: Sequence[Note | None],
) -> None:
    assert isinstance(new.origins, list)
    new.words[start:end], new.spaces[start:end] = words, spaces
    new.origins[start:end], new.notes[start:end] = origins, notes


def _remove(new: Tokens, start: int, end: int, edit: Edit) -> None:
    words, spaces = new.words, new.spaces
    if start:
        left, right = spaces[start - 1], spaces[end - 1]
        if words[start - 1].isspace():
            spaces[start - 1] = left
        elif end == len(words):
            spaces[start - 1] = right
        elif words[start - 1][-1].isalnum() and words[end][0].isalnum():
            spaces[start - 1] = left or right or " "
        elif edit.kind is DELETE and words[start][0].isalnum():
            # "a b, c" closes up to "a, c" and "(a b)" to "(b)".
            spaces[start - 1] = left and right
        else:
            spaces[start - 1] = left or right
    _put(new, start, end, [], [], [], [])


def _insert(new: Tokens, at: int, _: int, edit: Edit) -> None:
    words = edit.text.split()
    spaces = [" "] * len(words)
    before = new.words[at - 1] if at else ""
    if not before or (at < len(new.words) and (new.words[at][0].isalnum() or before.isspace())):
        host = at
        if before[-1:].isalnum():
            new.spaces[at - 1] = " "
    else:
        host = at - 1
        spaces[-1], new.spaces[host] = new.spaces[host], "" if before.isspace() else " "
    note = Note(INSERT, True, edit.lemma, edit.pos) if len(words) == 1 else Note(INSERT, True)
    _put(new, at, at, words, spaces, [new.origins[host]] * len(words), [note] * len(words))


def _swap(new: Tokens, start: int, end: int, _: Edit) -> None:
    words, origins, notes, last = new.words, new.origins, new.notes, end - 1
    assert isinstance(origins, list)
    words[start], words[last] = words[last], words[start]
    origins[start], origins[last] = origins[last], origins[start]
    notes[start], notes[last] = notes[last], notes[start]


def _rewrite(new: Tokens, start: int, end: int, edit: Edit) -> None:
    words = edit.text.split()
    spaces = [" "] * (len(words) - 1) + [new.spaces[end - 1]]
    if len(words) == end - start:
        origins, notes = new.origins[start:end], [_noted(note, edit) for note in new.notes[start:end]]
    else:
        host = start if end - start == 1 else _root(new, start, end)
        note = _noted(new.notes[host], edit)
        origins, notes = [new.origins[host]] * len(words), [note] + [_extra(note)] * (len(words) - 1)
    _put(new, start, end, words, spaces, origins, notes)


def _noted(note: Note | None, edit: Edit) -> Note:
    if edit.kind is RESPELL:
        return note or _RESPELT
    lemma = "" if " " in edit.text else edit.lemma
    if note is None:
        return Note(edit.kind, False, lemma)
    # What was inserted or renamed stays so: the source's labels must not come back to it.
    return Note(note.kind if note.kind in (INSERT, RENAME) else edit.kind, note.extra, lemma, note.pos)


def _root(tokens: Tokens, start: int, end: int) -> int:
    """Return the token in the stretch that the parse attaches to the rest, or else the first."""
    origins, item = tokens.origins[start:end], tokens.source.array.item
    for i, origin in enumerate(origins, start):
        offset = item(origin, columns.HEAD)
        if not offset or (origin + offset) % 2**64 not in origins:  # the array is unsigned
            return i
    return start


def _extra(note: Note) -> Note:
    return _PIECE if note is _RESPELT else Note(note.kind, True, "", note.pos)


_CHANGES = {
    RESPELL: _rewrite,
    REPLACE: _rewrite,
    RENAME: _rewrite,
    INSERT: _insert,
    DELETE: _remove,
    CUT: _remove,
    SWAP: _swap,
}


def _check_boundaries(old: Tokens, new: Tokens, made: Made) -> tuple[set[int], dict[int, list[str]]]:
    """Compare the edited places with the tokenizer's reading of them.

    Return the numbers of the edits to take back, and the tokens that it splits further.
    """
    refused: set[int] = set()
    splits: dict[int, list[str]] = {}
    if new.source.doc is None:
        return refused, splits
    splitter = get_splitter(new.source.nlp.tokenizer)
    words, spaces = new.words, new.spaces
    for n, (edit, start, end) in enumerate(made):
        if not start or spaces[start - 1]:
            if start == end or ("" not in spaces[start:end] and splitter.are_plain(words[start:end])):
                continue
        elif start == len(words):
            continue
        finer = splitter.compare(words, spaces, start, end)
        if finer == {}:
            continue
        keeps_words = edit.kind not in (RENAME, REPLACE)
        if keeps_words and splitter.compare(old.words, old.spaces, edit.start, edit.end) != {}:
            continue  # the given tokens differed from the tokenizer's here to begin with
        is_typo = edit.kind is RESPELL and edit.text.lower() != old.words[edit.start].lower()
        if finer is None or (is_typo and edit.text.isalpha()) or edit.kind in (DELETE, CUT, SWAP):
            refused.add(n)
        else:
            splits.update(finer)
    return refused, splits


def _split(new: Tokens, splits: dict[int, list[str]]) -> Tokens:
    new.spaces, new.origins = new.spaces[:], list(new.origins)
    for i, pieces in sorted(splits.items(), reverse=True):
        more, note = len(pieces) - 1, new.notes[i] or _RESPELT
        notes = [note] + [_extra(note)] * more
        _put(new, i, i + 1, pieces, [""] * more + [new.spaces[i]], [new.origins[i]] * len(pieces), notes)
    return new
