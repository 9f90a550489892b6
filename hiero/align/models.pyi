from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike, NDArray

MAX_LENGTH: int
MODELS: dict[str, Callable[..., Model]]

class Model:
    @property
    def weights(self) -> NDArray[np.float32]: ...
    def no_events(self) -> NDArray[np.float64]: ...
    def updated(self, events: NDArray[np.float64]) -> Model: ...
    def posteriors(
        self, forward: ArrayLike, forward_nulls: ArrayLike, backward: ArrayLike, backward_nulls: ArrayLike
    ) -> tuple[NDArray[np.float32], NDArray[np.float32], NDArray[np.float64]]: ...

class Ibm1(Model):
    def __init__(self, null_probability: float, weights: ArrayLike = ()) -> None: ...

class Ibm2(Model):
    def __init__(self, null_probability: float, weights: ArrayLike | None = None) -> None: ...

class Hmm(Model):
    def __init__(self, null_probability: float, weights: ArrayLike | None = None, beam: float = ...) -> None: ...
