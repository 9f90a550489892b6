"""What every feature owns: its names, starting weights, training and storage."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from hiero.align.links import AlignedCorpus
from hiero.errors import HieroError
from hiero.store import Parts
from hiero.text.corpus import Corpus
from hiero.text.vocabulary import Vocabulary
from hiero.weights import Weights


class Description(NamedTuple):
    title: str  # a plain name, for people who do not know the field
    text: str  # one line


@dataclass(frozen=True, eq=False)
class TrainingData:
    """What a feature may learn from, cut into tokens. It lacks the sentences that the feature will be tuned on."""

    pairs: AlignedCorpus
    text: Corpus  # all text of the target language, the pairs' included
    seed: int = 1
    threads: int | None = None


class Feature:
    """One or more values of a translation, each with a name and a weight. Subclass one of the kinds.

    It does not change once it is made, since threads share it. Its attributes are stored with a model.
    """

    name: ClassVar[str]  # in a configuration and in a stored model
    weights: Weights  # the name of each value, with the weight that tuning starts from
    descriptions: ClassVar[Mapping[str, tuple[str, str]]] = {}  # for each value, a plain name and one line
    # Of the attributes that are arrays. A string stands for a size that is the same wherever that string is.
    shapes: ClassVar[Mapping[str, tuple[int | str, ...]]] = {}
    is_slow: ClassVar[bool] = False
    is_slow_to_train: ClassVar[bool] = False  # if so, it is not trained again with the pairs that were held out

    def __init__(self, **attributes: Any) -> None:
        vars(self).update(attributes)

    @property
    def names(self) -> Sequence[str]:
        """Of its values, in the order of their columns."""
        return list(self.weights)

    @classmethod
    def train(cls, data: TrainingData, *_: Any, **options: Any) -> Self:
        """The options are the user's. A feature that learns nothing is made from them alone."""
        return cls(**options)

    def hurried(self) -> Self | None:
        """What fast translation uses in its place; None to do without it."""
        return None if self.is_slow else self

    def to_parts(self) -> Parts:
        """Its attributes but the cached properties. Each is an array, a `Vocabulary` or a JSON value."""
        cached = (name for name in vars(self) if isinstance(getattr(type(self), name, None), cached_property))
        left_out = set(cached)
        return {
            name: value.to_parts() if isinstance(value, Vocabulary) else value
            for name, value in vars(self).items()
            if name not in left_out
        }

    @classmethod
    def from_parts(cls, parts: Parts) -> Self:
        feature = cls.__new__(cls)
        for name, value in parts.items():
            vars(feature)[name] = Vocabulary.from_parts(value) if _is_vocabulary(value) else value
        return feature

    def check(self) -> None:
        """Raise a `HieroError` unless it is fit for use. This follows training and loading."""
        sizes: dict[int | str, int] = {}
        for name, shape in self.shapes.items():
            found = getattr(getattr(self, name, None), "shape", None)
            for size, actual in zip(shape, found or (), strict=False):
                sizes.setdefault(size, size if isinstance(size, int) else actual)
            if found != (expected := tuple(sizes.get(size, size) for size in shape)):
                has = "no array" if found is None else f"an array of shape {found}"
                raise self.error(f"has {has} as '{name}', where it needs one of shape {expected}")
        for name, value in vars(self).items():
            if isinstance(value, np.ndarray) and value.dtype.kind == "f" and np.isnan(value.max(initial=0)):
                raise self.error(f"has NaN in its array '{name}'")

    @classmethod
    def error(cls, fault: str) -> HieroError:
        return HieroError(f"the feature '{getattr(cls, 'name', cls.__name__)}' {fault}")


def _is_vocabulary(value: Any) -> bool:
    has_its_keys = isinstance(value, dict) and value.keys() - {"slots"} == {"characters", "offsets"}
    return has_its_keys and isinstance(value["characters"], np.ndarray)
