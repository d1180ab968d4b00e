"""Converting between file formats."""

from pathlib import Path
from typing import TYPE_CHECKING, Unpack, overload

from spacy.vocab import Vocab

from finpuds import formats
from finpuds.api.inputs import Data, File, Reading, counted, data_files
from finpuds.formats import BareLanguage, ReadOptions
from finpuds.runs.outputs import output_file

if TYPE_CHECKING:
    from pandas import DataFrame


@overload
def convert(
    source: Data, out: File, *, lang: str, overwrite: bool = ..., **reading: Unpack[Reading]
) -> int: ...
@overload
def convert(source: Data, out: None = None, *, lang: str, **reading: Unpack[Reading]) -> "DataFrame": ...
def convert(
    source: Data, out: File | None = None, *, lang: str, overwrite: bool = False, **reading: Unpack[Reading]
) -> "int | DataFrame":
    """Write a dataset in another format, or return it as a DataFrame.

    All that the format can hold is kept, and a warning names the rest. One that can hold none of the labels
    is refused.

    Args:
        source: A file or folder in any layout that finpuds reads, a DataFrame, or Docs.
        out: The file to write; its extension says the format.
        lang: The language's code, for splitting texts into words.
        overwrite: Replace `out` even if finpuds did not write it.
        **reading: How to read `source`; see `finpuds.api`.

    Returns:
        The number of Docs written. With no `out`, a DataFrame with a row for each text, or for each sentence
        that has tags.

    >>> convert("corpus/sample/sentiment_train.csv", "sentiment.spacy", lang="da")
    300
    >>> list(convert("corpus/sample/ner.conll", lang="da").columns)[:2]
    ['tokens', 'ner_tags']
    """
    # No format stores a word's shape and the like, and a vocabulary that works them out is slow to fill.
    language = BareLanguage(lang, Vocab())
    with data_files() as files:
        path, options = files.path(source, "source"), ReadOptions(**reading)
        if out is None:
            from pandas import DataFrame

            return DataFrame(formats.to_rows(formats.read(path, language, options)))
        with output_file(Path(out), inputs=[path], overwrite=overwrite) as scratch:
            dataset = formats.read(path, language, options)
            return formats.write(counted(dataset, "Converting"), scratch, report_losses=True)
