"""Measure when to call, and how long the differential must be, for each pattern of evidence."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from msgspec import structs
from numpy.typing import NDArray

from oncorigin.cancer_types import name_within
from oncorigin.model.classifier import NO_EVIDENCE
from oncorigin.model.decide import NEVER, candidates, choose, decide
from oncorigin.model.manifest import Band, CallRule
from oncorigin.training.held_out import HeldOut
from oncorigin.training.labels import allowed_classes
from oncorigin.training.options import TrainingOptions

# These lie a little inside the promised 95% and one in four, which new patients would otherwise
# miss half the time.
PRECISION = 0.953
DIFFERENTIAL_COVERAGE = 0.953
OUTSIDE_TYPE_CALLS = 0.23
# Where coarser sets of classes carry the promise, calls must still be this often exactly right.
EXACT_PRECISION = 0.9
WEAKEST_TENTH = 0.6  # many sure calls must not carry a tail of doubtful ones

THRESHOLDS = tuple(percent / 100 for percent in range(60, 100))
# A lower limit would withhold calls on many ordinary tumours.
OUTSIDE_LIMITS = (0.3, 0.2, 0.15, 0.1, 0.08, 0.06, 0.05, 0.04, 0.03, 0.025, 0.02)
BAND_FLOORS = (0.0, 0.8, 0.9, 0.97)
FEWEST_TUMOURS = 30
FEWEST_IN_COHORT = 300


@dataclass(frozen=True)
class Yardstick:
    """One way of judging calls. Both arrays have a last column for no call."""

    judged: NDArray[np.bool_]  # by sample
    counts: NDArray[np.bool_]  # by candidate
    right: NDArray[np.bool_]  # samples by candidates
    precision: float


def measure_rules(
    held_out: HeldOut, classes: Sequence[str], options: TrainingOptions
) -> dict[str, CallRule]:
    rules = {}
    for pattern in sorted(set(held_out.scores.pattern) - {NO_EVIDENCE}):
        rows = held_out.rows((held_out.scores.pattern == pattern) & held_out.scores.validated)
        yardsticks = _yardsticks(rows.samples, classes, options)
        if rows.samples.index[yardsticks[0].judged].nunique() >= FEWEST_TUMOURS:
            rules[pattern] = _measure(rows, yardsticks, classes)
    return rules


def held_out_calls(
    held_out: HeldOut, classes: Sequence[str], options: TrainingOptions
) -> pd.DataFrame:
    """Each row's call, under thresholds measured without its fold."""
    folds = held_out.samples["fold"].to_numpy()
    calls = [
        decide(
            held_out.rows(folds == fold).scores,
            classes,
            measure_rules(held_out.rows(folds != fold), classes, options),
        ).set_axis(np.flatnonzero(folds == fold))
        for fold in np.unique(folds)
    ]
    return pd.concat(calls).sort_index().set_axis(held_out.samples.index)


def _yardsticks(
    samples: pd.DataFrame, classes: Sequence[str], options: TrainingOptions
) -> list[Yardstick]:
    """The first judges every tumour exactly; the others judge each cohort in its set of classes."""
    labels, keys = samples["label"], candidates(tuple(classes)).keys
    allowed = allowed_classes(labels, classes)
    right = allowed.astype(np.float32) @ candidates(tuple(classes)).members.T > 0
    right, every_call = np.pad(right, ((0, 0), (0, 1))), np.arange(len(keys) + 1) < len(keys)
    inside = np.asarray(allowed.any(axis=1))
    judged_in = samples["cohort"].map({name: n.class_set for name, n in options.notes.items()})
    in_own = inside & ~judged_in.isin(options.class_sets).to_numpy()
    yardsticks = [
        Yardstick(inside, every_call, right, EXACT_PRECISION),
        Yardstick(in_own, every_call, right, PRECISION),
    ]
    for name, roots in options.class_sets.items():
        numbers = {name: number for number, name in enumerate(roots)}
        by_label = {label: name_within(label.split(";"), roots) for label in labels.unique()}
        truth = labels.map(by_label).map(numbers).to_numpy(float)
        names = pd.Series([*(name_within(key.split("+"), roots) for key in keys), None])
        called = names.map(numbers).to_numpy(float)
        judged = inside & ~np.isnan(truth) & (judged_in == name).to_numpy()
        yardsticks.append(Yardstick(judged, ~np.isnan(called), truth[:, None] == called, PRECISION))
    return yardsticks


def _measure(rows: HeldOut, yardsticks: Sequence[Yardstick], classes: Sequence[str]) -> CallRule:
    members, scores, own = candidates(tuple(classes)).members, rows.scores, yardsticks[0]
    is_type = np.append(members.sum(axis=1) == 1, False)
    sureness = scores.probabilities @ members.T
    everyone = np.arange(len(sureness))
    # The promise is to each cohort, not only to their average.
    codes = pd.factorize(rows.samples["cohort"])[0]
    large = np.flatnonzero(np.bincount(codes, own.judged) >= FEWEST_IN_COHORT)

    def audiences_of(stick: Yardstick) -> list[NDArray[np.bool_]]:
        cohorts = [stick.judged & (codes == code) for code in large]
        everybody = [stick.judged] if stick is own or not len(large) else []
        return [audience for audience in everybody + cohorts if audience.any()]

    def precise(chosen: NDArray[np.intp]) -> bool:
        for stick in yardsticks:
            counted, right = stick.judged & stick.counts[chosen], stick.right[everyone, chosen]
            for calls in (counted & audience for audience in audiences_of(stick)):
                if right[calls].sum() < stick.precision * calls.sum():
                    return False
        called = np.flatnonzero(own.judged & (chosen >= 0))
        weakest = called[np.argsort(sureness[called, chosen[called]])[: len(called) // 10]]
        return bool(own.right[weakest, chosen[weakest]].sum() >= WEAKEST_TENTH * len(weakest))

    def calls_under(threshold: float, limit: float) -> NDArray[np.intp]:
        return choose(scores, classes, threshold, limit)

    first_view = ~rows.samples.index.duplicated()
    rare = rows.rows(~own.judged & first_view).scores

    def outside_limit(threshold: float) -> float | None:
        for limit in OUTSIDE_LIMITS:
            typed = is_type[choose(rare, classes, threshold, limit)]
            if len(typed) < FEWEST_IN_COHORT or typed.mean() <= OUTSIDE_TYPE_CALLS:
                return limit
        return None

    trials = ((t, limit) for t in THRESHOLDS if (limit := outside_limit(t)) is not None)
    never = (NEVER.threshold, NEVER.outside_limit)
    threshold, limit = next((trial for trial in trials if precise(calls_under(*trial))), never)

    def floor(stick: Yardstick, audience: NDArray[np.bool_]) -> float:
        of_truth = (scores.probabilities * stick.right[:, : len(classes)])[audience].max(axis=1)
        return float(np.quantile(of_truth, 1 - DIFFERENTIAL_COVERAGE))

    by_cohort = [floor(stick, one) for stick in yardsticks[1:] for one in audiences_of(stick)]
    rule = CallRule(
        threshold=threshold,
        outside_limit=limit,
        differential_floor=min([floor(own, own.judged), *by_cohort]),
    )

    # The page quotes these, so tumours of types outside the classes count as wrong calls.
    chosen = calls_under(threshold, limit)
    right = own.right[everyone, chosen]
    # A tumour labelled only "lung" fits a call of adenocarcinoma, but cannot confirm it.
    broader = (allowed_classes(rows.samples["label"], classes) & ~members[chosen]).any(axis=1)
    calls = pd.DataFrame(
        {
            "level": np.where(is_type[chosen], "type", "group"),
            "band": np.digitize(sureness[everyone, chosen], BAND_FLOORS),
            "calls": 1,
            "right": right,
            "coarse": right & broader,
        }
    )[first_view & (chosen >= 0)]
    counts = calls.groupby(["level", "band"]).sum().reset_index()
    bands = (
        Band(level=level, floor=BAND_FLOORS[band - 1], calls=size, right=fitting, coarse=coarse)
        for level, band, size, fitting, coarse in counts.itertuples(index=False)
    )
    return structs.replace(rule, bands=tuple(bands))
