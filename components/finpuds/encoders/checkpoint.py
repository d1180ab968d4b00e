"""Reading a pretrained model with transformers, and refusing one that would give noise for vectors.

transformers makes up what a folder lacks, with no error: an empty tokenizer, or weights at random.
"""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING, Any

from finpuds.encoders.hub import Pretrained, find_pretrained
from finpuds.errors import FinpudsError

if TYPE_CHECKING:
    from transformers import PreTrainedModel

SMALLEST_VOCABULARY = 10  # a tokenizer that is made from nothing has its special tokens and a few more


def check_encoder(name: str) -> Pretrained:
    """Return the files of a model that finpuds can use, or raise a FinpudsError that says why it cannot."""
    return _checked(find_pretrained(name))


@cache
def _checked(pretrained: Pretrained) -> Pretrained:
    load_checkpoint(pretrained)
    return pretrained


def load_checkpoint(pretrained: Pretrained) -> tuple["PreTrainedModel", Any]:
    """Return the model, in 32 bits and without its task's head, and its fast tokenizer."""
    from transformers import AutoConfig, AutoModel, AutoTokenizer

    def refusal(cause: str) -> FinpudsError:
        return FinpudsError(f'the encoder "{pretrained.name}" {cause}')

    def load(kind: Any, part: str, **options: Any) -> Any:
        try:
            with quietly():
                return kind.from_pretrained(pretrained.folder, trust_remote_code=False, **options)
        except Exception as error:  # these come from four libraries, and share no narrower base class
            reason = (str(error).strip() or type(error).__name__).splitlines()[0]
            raise refusal(f"has {part} that cannot be read: {reason}") from None

    config = load(AutoConfig, "a config.json")
    if getattr(config, "is_encoder_decoder", False):
        raise refusal(f"is an encoder-decoder model ({config.model_type}); give a BERT-like one")
    if not all(hasattr(config, key) for key in ("vocab_size", "num_hidden_layers", "hidden_size")):
        raise refusal(f"is no text encoder ({config.model_type}); give a BERT-like model")

    tokenizer = load(AutoTokenizer, "a tokenizer")
    if not tokenizer.is_fast:
        raise refusal(
            f"has a slow tokenizer ({type(tokenizer).__name__}), which cannot say where in a text each "
            "subword is; give a model that has a fast one"
        )
    if len(tokenizer) - len(tokenizer.added_tokens_decoder) < SMALLEST_VOCABULARY:
        raise refusal(
            f"has no vocabulary for its {type(tokenizer).__name__}, so every word would be unknown; "
            "put the model's own tokenizer.json in its folder"
        )

    options = {"config": config, "use_safetensors": True, "dtype": "float32", "output_loading_info": True}
    model, report = load(AutoModel, "weights", **options, ignore_mismatched_sizes=True)
    if model.main_input_name != "input_ids":
        raise refusal(f"is no text encoder ({config.model_type}); give a BERT-like model")
    if missing := sorted(key for key in report["missing_keys"] if not key.startswith("pooler.")):
        others = sorted(report["unexpected_keys"])
        found = f'; its file has other names, such as "{others[0]}"' if others else ""
        raise refusal(f'lacks {len(missing)} of its weights, such as "{missing[0]}"{found}')
    if mismatched := sorted(key for key, *_ in report["mismatched_keys"]):
        raise refusal(f'has weights of another shape than its config.json says, such as "{mismatched[0]}"')
    if broken := [name for name, values in model.named_parameters() if not values.sum().isfinite()]:
        raise refusal(f'has weights that are not numbers, in "{broken[0]}"')
    # A special token that the weights lack does no harm, since no text gives one.
    added = [number + 1 for number, token in tokenizer.added_tokens_decoder.items() if not token.special]
    if (known := max([tokenizer.vocab_size, *added])) > config.vocab_size:
        raise refusal(
            f"has another model's tokenizer: it knows {known:,} subwords, and the weights know "
            f"{config.vocab_size:,}"
        )
    return model.eval(), tokenizer


@contextmanager
def quietly() -> Iterator[None]:
    """Hide transformers' progress bars, and its reports on the language-model head that is left out."""
    from transformers.utils import logging

    verbosity, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.set_verbosity(verbosity)
        if bars:
            logging.enable_progress_bar()
