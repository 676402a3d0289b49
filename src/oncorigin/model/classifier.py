"""What every recipe's fitted classifier offers."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Protocol, Self

import numpy as np
from numpy.typing import NDArray

from oncorigin.documents.prediction import Explanation
from oncorigin.tumour import Tumours

NO_EVIDENCE = ""


@dataclass(frozen=True)
class Scores:
    probabilities: NDArray[np.float64]  # samples by classes: calibrated, sex-filtered, sum 1
    # Each sample's kind of evidence, in words, or NO_EVIDENCE. Thresholds are kept by pattern.
    pattern: NDArray[np.object_]
    validated: NDArray[np.bool_]  # False where `pattern` is only the nearest that was validated
    outside: NDArray[np.float64]  # that the type is none of the classes; 0 if the recipe can't say

    @classmethod
    def concat(cls, parts: Sequence[Self]) -> Self:
        return cls(*(np.concatenate([getattr(p, one.name) for p in parts]) for one in fields(cls)))


class Classifier(Protocol):
    @property
    def classes(self) -> Sequence[str]: ...

    def score(self, tumours: Tumours) -> Scores: ...

    def explain(self, tumour: Tumours, classes: Sequence[str]) -> list[Explanation]: ...

    def save(self, folder: Path) -> None:
        """Write inert files only: JSON, NPZ without pickle, XGBoost's own format."""

    @classmethod
    def load(cls, folder: Path) -> Self: ...
