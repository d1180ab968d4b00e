"""The table of layouts. A new layout is a module, and a line here."""

from finpuds.errors import FinpudsError
from finpuds.formats import annotators, docbin, limits
from finpuds.formats.exports import (
    brat,
    class_folders,
    doccano,
    fasttext,
    label_studio,
    lines,
    prodigy,
    spacy_pairs,
)
from finpuds.formats.input_file import SUFFIXES, InputFile
from finpuds.formats.layout import FileLayout
from finpuds.formats.tables import one_hot, texts, token_lists, word_rows
from finpuds.formats.tokens import conll, conllu, inline

# By the names that --format takes. A file has the first that recognises it, so the particular come before the
# general. Those at the end ask the user before they take a file that could have another meaning.
LAYOUTS: dict[str, type[FileLayout]] = {
    "annotator-columns": annotators.ColumnPerAnnotator,
    "brat": brat.Brat,
    "annotator-files": annotators.FilePerAnnotator,
    "folders": class_folders.ClassFolders,
    "docbin": docbin.DocBinFile,
    "conllu": conllu.Conllu,
    "fasttext": fasttext.FastText,
    "inline": inline.InlineTags,
    "word-rows": word_rows.WordRows,
    "conll": conll.Conll,
    "label-studio": label_studio.LabelStudio,
    "label-studio-min": label_studio.LabelStudioMin,
    "prodigy": prodigy.Prodigy,
    "doccano": doccano.OlderDoccano,
    "spacy-pairs": spacy_pairs.SpacyPairs,
    "one-hot": one_hot.OneHot,
    "token-lists": token_lists.TokenLists,
    "table": texts.TextTable,
    "lines": lines.PlainLines,
    "text": texts.TextsAlone,
}


def open_layout(file: InputFile) -> FileLayout:
    if not file.path.is_dir():
        limits.check_file(file.path)
    if (name := file.options.format) and not file.options.annotators:
        if name.lower() not in LAYOUTS:
            raise FinpudsError(f'there is no format "{name}"; choose one of {", ".join(LAYOUTS)}')
        return LAYOUTS[name.lower()](file)
    try:
        for kind in LAYOUTS.values():
            if (layout := kind(file)).recognises():
                return layout
    except FinpudsError:
        if file.suffix in SUFFIXES or file.path.is_dir():  # otherwise an unknown format is the likelier cause
            raise
    raise file.error(f"the name must end in one of {', '.join(SUFFIXES)}, unless --format names its layout")
