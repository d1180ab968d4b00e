"""The parts of an audit that differ between tasks. A new task is a new row of `METHODS`."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from finpuds.audit.detect.entities.issues import rank_entities
from finpuds.audit.detect.entities.labels import entity_cell, entity_mentions, set_entities
from finpuds.audit.detect.entities.views import gather_for_entities
from finpuds.audit.detect.ranking import Labelling, Ranking
from finpuds.audit.detect.texts.issues import rank_texts
from finpuds.audit.detect.texts.labels import category_cell, category_mentions, set_categories
from finpuds.audit.detect.texts.views import gather_for_texts
from finpuds.audit.evidence import Evidence
from finpuds.audit.export.arrays import ArrayLayout, TextArrays, WordArrays
from finpuds.audit.findings import Mention, Sentence
from finpuds.audit.sentences import ToMentions
from finpuds.crossval.folds import Folds
from finpuds.tasks import Categories, Entities, Task


class Method(NamedTuple):
    to_mentions: ToMentions
    set_mentions: Callable[[Task, np.ndarray, int, int, Iterable[Mention]], slice]
    to_cell: Callable[[Sentence, Sequence[Mention]], str]  # the labels as finpuds reads them from a table
    # From the folds' probabilities and the encoder's vectors, if there are any.
    gather: Callable[[Labelling, Folds, np.ndarray, np.ndarray | None], Evidence]
    rank: Callable[[Labelling, Evidence], Ranking]
    layout: ArrayLayout


METHODS = {
    Categories.name: Method(
        category_mentions, set_categories, category_cell, gather_for_texts, rank_texts, TextArrays()
    ),
    Entities.name: Method(
        entity_mentions, set_entities, entity_cell, gather_for_entities, rank_entities, WordArrays()
    ),
}
