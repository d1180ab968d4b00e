"""A masked language model's guesses at the words of a text."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import groupby
from typing import Any

import torch
from transformers import AutoModelForMaskedLM, AutoTokenizer, logging

from finpuds.errors import FinpudsError
from finpuds.runs.progress import progress

Gap = tuple[Sequence[str], Sequence[str], int]  # a text's words and spaces, and the word to guess

_APART = 5  # words this far apart are hidden in the same pass, which saves most passes
_CONTEXT = 12  # words shown on each side of the gaps
_SPAN = 60  # most words from the first gap of a pass to its last
_BATCH = 16


@cache
def _load(name: str) -> tuple[Any, Any]:
    verbosity = logging.get_verbosity()
    logging.set_verbosity_error()  # unused weights are normal, and missing ones are reported below
    logging.disable_progress_bar()
    try:
        tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        model, report = AutoModelForMaskedLM.from_pretrained(
            name, use_safetensors=True, trust_remote_code=False, output_loading_info=True
        )
    except (OSError, ValueError) as error:
        raise FinpudsError(
            f'cannot load the masked language model "{name}"; give the name or folder of one with '
            f"safetensors weights: {str(error).splitlines()[0]}"
        ) from error
    finally:
        logging.set_verbosity(verbosity)
    if report["missing_keys"] or tokenizer.mask_token is None:
        raise FinpudsError(f'"{name}" was saved without the part that guesses masked words')
    return tokenizer, model.eval()


def guess_words(model_name: str, gaps: Sequence[Gap], count: int) -> list[list[str]]:
    """Return the `count` likeliest fillers of each gap. Gaps of one text come together and in order."""
    if not gaps:
        return []
    tokenizer, model = _load(model_name)
    passes = [(_masked(gaps, numbers, tokenizer.mask_token), numbers) for numbers in _passes(gaps)]
    passes.sort(key=lambda each: len(each[0]))
    spell = cache(lambda piece: tokenizer.decode([piece]).strip())
    guesses: list[list[str]] = [[] for _ in gaps]
    with progress("Guessing masked words", len(passes)) as advance:
        for start in range(0, len(passes), _BATCH):
            texts, numbers = zip(*passes[start : start + _BATCH], strict=True)
            inputs = tokenizer(list(texts), padding=True, truncation=True, return_tensors="pt")
            masks = inputs["input_ids"] == tokenizer.mask_token_id
            scores = _scores(model, inputs, masks)
            best = scores.topk(min(count, scores.shape[-1])).indices.split(masks.sum(1).tolist())
            for own, rows in zip(numbers, best, strict=True):
                for number, pieces in zip(own, rows.tolist(), strict=False):  # a gap may have been cut off
                    guesses[number] = [word for word in map(spell, pieces) if word.isalpha()]
            advance(len(texts))
    return guesses


def _passes(gaps: Sequence[Gap]) -> Iterator[list[int]]:
    for _, numbers in groupby(range(len(gaps)), key=lambda number: id(gaps[number][0])):
        passes: list[list[int]] = []
        for number in numbers:
            i = gaps[number][2]
            recent = passes[-2 * _APART :]
            fitting = (own for own in recent if gaps[own[-1]][2] + _APART <= i <= gaps[own[0]][2] + _SPAN)
            if own := next(fitting, None):
                own.append(number)
            else:
                passes.append([number])
        yield from passes


def _masked(gaps: Sequence[Gap], numbers: list[int], mask: str) -> str:
    words, spaces, first = gaps[numbers[0]]
    hidden = {gaps[number][2] for number in numbers}
    shown = range(max(first - _CONTEXT, 0), min(max(hidden) + _CONTEXT + 1, len(words)))
    # No character of the text itself may begin a mask token, or the gaps would be miscounted.
    return "".join((mask if i in hidden else words[i].replace(mask[0], "(")) + spaces[i] for i in shown)


def _scores(model: Any, inputs: Any, masks: Any) -> Any:
    """Return `(gaps, vocabulary)`. The output layer is larger than the rest, so it sees only the gaps."""
    hook = model.get_output_embeddings().register_forward_pre_hook(lambda _, states: states[0][masks])
    try:
        with torch.inference_mode():
            return model(**inputs).logits
    finally:
        hook.remove()
