"""The oncorigin recipe's classifier: experts over one vocabulary of classes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from pathlib import Path
from typing import Self

import msgspec
import numpy as np
from numpy.typing import NDArray

from oncorigin.documents.prediction import Explanation
from oncorigin.features import alteration_inputs, exome_inputs, genome_inputs
from oncorigin.features.alteration_inputs import Vocabulary
from oncorigin.features.inputs import Floats, Inputs
from oncorigin.model import markers
from oncorigin.model.classifier import Scores
from oncorigin.model.combination import Combination, Opinions
from oncorigin.model.ensemble import Ensemble
from oncorigin.model.evidence import Evidence
from oncorigin.model.facts.typical import Typical
from oncorigin.model.regional import RegionalProfiles
from oncorigin.tumour import Tumours

LEARNED = ("alterations", "spectra", "genome", "exome")
SAMPLES_AT_ONCE = 4000


@dataclass(frozen=True)
class Panel:
    """The fitted experts, before their opinions are weighed."""

    classes: list[str]
    vocabulary: Vocabulary
    scaling: Mapping[str, Floats]
    ensembles: Mapping[str, Ensemble]  # those of LEARNED that the cohorts could teach
    regional: RegionalProfiles | None

    @cached_property
    def marker_frequencies(self) -> Floats:
        return markers.frequencies(self.classes)

    def inputs(self, expert: str, evidence: Evidence) -> Inputs:
        if expert == "alterations":
            return alteration_inputs.encode(evidence.alterations, self.vocabulary)
        if expert == "exome":
            return exome_inputs.encode(evidence.exome)
        tables = evidence.genome
        tables = genome_inputs.spectra_of(tables) if expert == "spectra" else tables
        return genome_inputs.encode(tables, self.scaling)

    def opinions(self, evidence: Evidence) -> Opinions:
        # What no expert here can read must not choose the pattern, and so the thresholds.
        if "spectra" not in self.ensembles:
            evidence = evidence.without_genome()
        if "exome" not in self.ensembles:
            evidence = replace(evidence, exome=evidence.exome * np.nan)
        if self.regional is None:
            evidence = replace(evidence, regional=evidence.regional[:, :0])
        readable = evidence.readable()
        ratios: dict[str, Floats] = {
            "markers": np.matmul(evidence.markers, np.log(self.marker_frequencies))
        }

        def ask(expert: str, rows: NDArray[np.intp], answers: Floats) -> None:
            ratios[expert] = np.zeros((len(evidence), answers.shape[1]))
            ratios[expert][rows] = answers

        for expert, ensemble in self.ensembles.items():
            if len(rows := np.flatnonzero(readable[expert])):
                ask(expert, rows, ensemble.log_ratios(self.inputs(expert, evidence.take(rows))))
        if self.regional and len(rows := np.flatnonzero(readable["regional"])):
            ask("regional", rows, self.regional.log_ratios(evidence.regional[rows]))
        return Opinions(ratios, np.nan_to_num(evidence.alterations.sex), *evidence.patterns())


@dataclass(frozen=True)
class Experts:
    panel: Panel
    combination: Combination
    typical: Typical

    @property
    def classes(self) -> Sequence[str]:
        return self.panel.classes

    def score(self, tumours: Tumours) -> Scores:
        parts = []
        for part in tumours.batches(SAMPLES_AT_ONCE):
            opinions = self.panel.opinions(Evidence.of(part, self.panel.vocabulary))
            parts.append(self.combination.scores(opinions))
        return Scores.concat(parts)

    def explain(self, tumour: Tumours, classes: Sequence[str]) -> list[Explanation]:
        from oncorigin.model.explain import explain

        return explain(self, tumour, classes)

    def save(self, folder: Path) -> None:
        panel, vocabulary = self.panel, self.panel.vocabulary
        (folder / "combination.json").write_bytes(msgspec.json.encode(self.combination))
        arrays = {part.name: getattr(vocabulary, part.name) for part in fields(Vocabulary)}
        np.savez_compressed(folder / "vocabulary.npz", allow_pickle=False, **arrays)
        np.savez_compressed(folder / "scaling.npz", allow_pickle=False, **panel.scaling)
        self.typical.save(folder / "typical.npz")
        for expert, fitted in {**panel.ensembles, "regional": panel.regional}.items():
            if fitted:
                fitted.save(folder / expert)

    @classmethod
    def load(cls, folder: Path) -> Self:
        content = (folder / "combination.json").read_bytes()
        combination = msgspec.json.decode(content, type=Combination)
        with np.load(folder / "vocabulary.npz") as stored:
            names = (stored[name].tolist() for name in ("genes", "partners", "driver_genes"))
            genes, partners, driver_genes = names
            vocabulary = Vocabulary(
                genes, partners, driver_genes, stored["tokens"], stored["watched"]
            )
        with np.load(folder / "scaling.npz") as stored:
            scaling = dict(stored)
        panel = Panel(
            combination.classes,
            vocabulary,
            scaling,
            {name: Ensemble.load(folder / name) for name in LEARNED if name in combination.units},
            RegionalProfiles.load(folder / "regional") if "regional" in combination.units else None,
        )
        return cls(panel, combination, Typical.load(folder / "typical.npz"))
