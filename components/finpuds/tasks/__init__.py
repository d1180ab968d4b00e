"""All that differs between text categories and entities. A new kind of annotation is a module in `TASKS`."""

from collections.abc import Iterable, Iterator

from spacy.tokens import Doc

from finpuds.tasks.categories import Categories
from finpuds.tasks.entities import Entities
from finpuds.tasks.protocol import Task
from finpuds.tasks.scores import Scores

__all__ = ["TASKS", "Categories", "Entities", "Scores", "Task", "labelled_pieces", "task_of"]

TASKS: dict[str, type[Task]] = {Categories.name: Categories, Entities.name: Entities}
_WITHOUT_LABELS = [kind() for kind in TASKS.values()]


def task_of(doc: Doc) -> Task | None:
    """Return the first task that the Doc is labelled for. It knows no label names."""
    return next((task for task in _WITHOUT_LABELS if task.is_labelled(doc)), None)


def labelled_pieces(task: Task, docs: Iterable[Doc], words: int) -> Iterator[Doc]:
    """Yield those of the Docs' pieces, of at most that many words, that have any label."""
    return (piece for doc in docs for piece in task.pieces(doc, words) if task.is_labelled(piece))
