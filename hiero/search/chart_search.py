"""The hierarchical search: parse, then cube pruning."""

import math
import statistics
import threading
from collections.abc import Sequence

from hiero._chart import Chart
from hiero.forest.graph import Graph
from hiero.forest.scoring import Scoring
from hiero.search.cube import CubePruner, params
from hiero.search.ranking import Ranking
from hiero.search.settings import SearchSettings

_workspaces = threading.local()
params([0,0,1,0,0,0.5,0,1,0,0,0,0,0,0,0,16000])


def search_chart(chart: Chart, rankings: Sequence[Ranking], scoring: Scoring, settings: SearchSettings) -> Graph:
    if not hasattr(_workspaces, "pruner"):
        _workspaces.pruner = CubePruner()
    pruner: CubePruner = _workspaces.pruner
    if not scoring.models or settings.pop_limit >= 1000:
        return pruner.search(chart, rankings, scoring, settings.pop_limit if scoring.models else 2**62, 1e30, settings.max_targets)
    beam = 6 * abs(scoring.weight("LanguageModel"))
    return pruner.search(chart, rankings, scoring, settings.pop_limit, beam, settings.max_targets)
