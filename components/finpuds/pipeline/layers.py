"""The layers of the small heads that are trained on a frozen encoder's vectors.

Their functions are not closures, so that a pipeline can be pickled for `nlp.pipe(n_process=...)`.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

from thinc.api import Model, glorot_uniform_init

STANDARDISING_ROWS = 10_000
NEGLIGIBLE = 1e-3  # of the largest gradient in a batch


def dense(
    nO: int | None = None, *, first: bool = False, unit_length: bool = False, dropout: float = 0.0
) -> Model:
    """A linear layer. It multiplies with NumPy, which is three times as fast as Thinc's own on a CPU.

    The `first` layer above a frozen encoder passes no gradient down, and standardises its input: each
    column to a spread of a half or, with `unit_length`, each row to a length of about 1 and with weights
    that start at 0. In training it leaves out the share `dropout` of that input.
    """
    return Model(
        "dense",
        partial(_dense, first, unit_length, dropout),
        init=partial(_init_dense, 0 if unit_length else 0.5),
        dims={"nO": nO, "nI": None},
        params={"W": None, "b": None, "moments": None},
        attrs={"rows": 0},
    )


def _dense(
    first: bool, unit_length: bool, dropout: float, model: Model, X: Any, is_train: bool
) -> tuple[Any, Callable]:
    W = model.get_param("W")
    if first:
        X = _standardised(model, X, is_train, X.shape[1] ** -0.5 if unit_length else 0.5)
        if is_train and dropout:
            # Random bytes are much quicker to draw than the floats of Thinc's Dropout.
            X *= model.ops.xp.random.randint(256, size=X.shape, dtype="uint8") >= 256 * dropout
            X /= 1 - dropout

    def backprop(dY: Any) -> Any:
        model.inc_grad("b", dY.sum(axis=0))
        # Most words are soon learnt, and leaving out their rows halves the work.
        sizes = abs(dY).max(axis=1)
        rows = (sizes > NEGLIGIBLE * sizes.max()).nonzero()[0]
        model.inc_grad("W", dY[rows].T @ X[rows])
        if first:
            return X  # the encoder ignores its gradient, so any of that shape does
        dX = model.ops.alloc2f(*X.shape)
        dX[rows] = dY[rows] @ W
        return dX

    return X @ W.T + model.get_param("b"), backprop


def _init_dense(scale: float, model: Model, X: Any = None, Y: Any = None) -> None:
    if X is not None:
        model.set_dim("nI", X.shape[1])
    if Y is not None and not model.has_dim("nO"):
        model.set_dim("nO", Y.shape[1])
    shape = (model.get_dim("nO"), model.get_dim("nI"))
    model.set_param("W", glorot_uniform_init(model.ops, shape) * scale)
    model.set_param("b", model.ops.alloc1f(shape[0]))
    model.set_param("moments", model.ops.alloc2f(2, shape[1]))


def _standardised(model: Model, X: Any, is_train: bool, spread: float) -> Any:
    """Scale each column by the mean and spread of the first rows that were trained on."""
    xp = model.ops.xp
    moments = model.get_param("moments")
    if is_train and model.attrs["rows"] < STANDARDISING_ROWS:
        model.attrs["rows"] += len(X)
        seen = xp.stack([X.mean(axis=0), (X * X).mean(axis=0)])
        moments = moments + (seen - moments) * (len(X) / model.attrs["rows"])
        model.set_param("moments", moments)
    variance = xp.maximum(moments[1] - moments[0] ** 2, 0)
    X = X - moments[0]
    X *= spread / xp.sqrt(variance + 0.05 * variance.mean() + 1e-6)
    return X


def relu() -> Model:
    return Model("relu", _relu)


def _relu(model: Model, X: Any, is_train: bool) -> tuple[Any, Callable]:
    active = X > 0
    return X * active, lambda dY: dY * active


def probabilities(exclusive: bool) -> Model:
    """Softmax or sigmoid. The gradient passes as it is, which makes spaCy's loss the cross-entropy."""
    return Model("probabilities", partial(_probabilities, exclusive))


def _probabilities(exclusive: bool, model: Model, X: Any, is_train: bool) -> tuple[Any, Callable]:
    return model.ops.softmax(X) if exclusive else model.ops.sigmoid(X), lambda dY: dY
