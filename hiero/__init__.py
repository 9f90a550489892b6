"""Hierarchical phrase-based translation. The main names are here, each imported when it is first used."""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from hiero.decoder import Decoder as Decoder
    from hiero.errors import HieroError as HieroError
    from hiero.experiment.train import train as train
    from hiero.search.settings import SearchSettings as SearchSettings
    from hiero.text.lattice import Lattice as Lattice
    from hiero.translator import Translator as Translator
else:
    _HOMES = {
        "Decoder": "decoder",
        "HieroError": "errors",
        "Lattice": "text.lattice",
        "SearchSettings": "search.settings",
        "Translator": "translator",
        "train": "experiment.train",
    }

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'hiero' has no attribute '{name}'")
        return getattr(importlib.import_module(f"hiero.{_HOMES[name]}"), name)
