"""What the decoder needs of a context model, and the kinds that a stored model can hold."""

from collections.abc import Callable, Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from hiero._chart import Chart
from hiero.context import spans
from hiero.store import Parts


class ContextModel(Protocol):
    @property
    def kind(self) -> str: ...
    @property
    def features(self) -> Sequence[str]: ...
    def edge_features(self, chart: Chart) -> NDArray[np.float32]:
        """A row for each of the chart's edges and a column for each feature."""

    def to_parts(self) -> Parts: ...


DEFAULT_WEIGHTS = {spans.PHRASE: 1.5, spans.CUT: 2.0, spans.ORDER: 2.0, spans.STRAIGHT: 0.0, spans.INVERTED: 0.0}
_KINDS: dict[str, Callable[[Parts], ContextModel]] = {spans.SpanModel.kind: spans.SpanModel.from_parts}


def context_to_parts(context: ContextModel) -> Parts:
    return {"kind": context.kind, "parts": context.to_parts()}


def context_from_parts(parts: Parts) -> ContextModel:
    return _KINDS[parts["kind"]](parts["parts"])
