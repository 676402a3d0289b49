"""Everything that the experts read of some tumours, and which pattern of evidence each has."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from oncorigin.features import regional
from oncorigin.features.alteration_inputs import Vocabulary, listed_mutations
from oncorigin.features.alterations import Alterations, Detail, Kind, gather, kind_of
from oncorigin.features.arms import AUTOSOME_ARMS
from oncorigin.features.exome_inputs import exome_counts
from oncorigin.features.genome_inputs import GenomeTables, genome_tables, present
from oncorigin.features.inputs import Floats
from oncorigin.model import markers
from oncorigin.model.classifier import NO_EVIDENCE
from oncorigin.tumour import Tumours

EXPERTS = ("alterations", "spectra", "genome", "exome", "regional", "markers")

WHOLE_GENOME = "genome with spectra, copy number and drivers"
SPECTRA_ALONE = "genome with mutation spectra alone"
REGIONAL_ALONE = "genome with regional mutation density alone"
NO_MUTATIONS = "copy number or fusions without mutations"
HOTSPOTS = "hotspot or driver mutations alone"
SMALL_PANEL = "small panel"
TINY_PANEL = "very small panel"  # the bundled model has no rule for it, and so makes no call
TUMOUR_ONLY = "tumour-only panel or exome"
WITH_COPY_NUMBER = "panel or exome with copy number"
MUTATIONS_ALONE = "panel or exome, mutations alone"

TINY_PANEL_GENES, MEASURED_PANEL_GENES, SMALL_PANEL_GENES = 40, 65, 150
FEWEST_REGIONAL_SNVS = 100
FEW_ALTERATIONS = 2


@dataclass(frozen=True)
class Evidence:
    alterations: Alterations
    genome: GenomeTables
    exome: Floats
    regional: Floats  # samples by bins, or with no columns if no sample has them
    markers: NDArray[np.bool_]
    tumour_only: NDArray[np.bool_]
    plasma: NDArray[np.bool_]
    # Of the specimen as it came. A cohort's tumour that training cuts down is never sparse: it is
    # known to have had enough tumour DNA, so it must not validate one that may not have had.
    sparse: NDArray[np.bool_]

    @classmethod
    def of(cls, tumours: Tumours, vocabulary: Vocabulary) -> Self:
        # Markers are weighed once, by their own expert.
        others = tumours.fusions[markers.fusion_markers(tumours.fusions) < 0]
        # With no normal, leftover germline variants swamp every genome-wide count.
        paired = tumours.samples.index[~tumours.samples["tumour_only"]]
        matrices = {name: rows[rows.index.isin(paired)] for name, rows in tumours.matrices.items()}
        counts = matrices.get("regional", pd.DataFrame())
        bins = list(regional.bins()) if len(counts) else []
        found = gather(replace(tumours, fusions=others), vocabulary.genes, vocabulary.partners)
        return cls(
            found,
            genome_tables(replace(tumours, matrices=matrices), vocabulary.driver_genes),
            exome_counts(tumours, vocabulary.genes),
            counts.reindex(index=tumours.samples.index, columns=bins).to_numpy(np.float32),
            markers.find(tumours),
            tumours.samples["tumour_only"].to_numpy(),
            tumours.samples["plasma"].to_numpy(),
            _is_sparse(found),
        )

    def __len__(self) -> int:
        return len(self.alterations)

    def take(self, rows: NDArray[np.intp]) -> Self:
        return type(self)(
            self.alterations.take(rows),
            {name: values[rows] for name, values in self.genome.items()},
            self.exome[rows],
            self.regional[rows],
            self.markers[rows],
            self.tumour_only[rows],
            self.plasma[rows],
            self.sparse[rows],
        )

    def without_genome(self) -> Self:
        return replace(self, genome={name: values * np.nan for name, values in self.genome.items()})

    def has_gene_evidence(self) -> NDArray[np.bool_]:
        """Whether any gene or arm was looked at."""
        found = self.alterations
        looked = found.sequenced | found.copy_assayed | found.fusion_assayed
        return np.asarray(looked.any(axis=1) | present(found.arms))

    def readable(self) -> dict[str, NDArray[np.bool_]]:
        """For each expert, the samples that give it something to read."""
        found = self.alterations
        return {
            "alterations": self.has_gene_evidence() | ~np.isnan(found.age) | ~np.isnan(found.sex),
            "spectra": present(self.genome["SBS96"]),
            "genome": present(self.genome["SBS96"]),
            "exome": present(self.exome),
            "regional": np.nansum(self.regional, axis=1) >= FEWEST_REGIONAL_SNVS,
            "markers": np.asarray(self.markers.any(axis=1)),
        }

    def patterns(self) -> tuple[NDArray[np.object_], NDArray[np.object_]]:
        """Each tumour's own pattern, and the nearest of those that public cohorts have."""
        found, readable = self.alterations, self.readable()
        genes = found.sequenced.sum(axis=1)
        altered = np.asarray(np.nan_to_num(found.arms[:, : len(AUTOSOME_ARMS)]).any(axis=1))
        altered[listed_mutations(found)["row"]] = altered[found.events["row"]] = True
        altered |= readable["markers"] | readable["exome"]
        structure = present(self.genome["arms"]) | present(self.genome["drivers"])
        conditions = {
            WHOLE_GENOME: structure,
            SPECTRA_ALONE: readable["spectra"],
            REGIONAL_ALONE: readable["regional"] & ~altered,
            NO_EVIDENCE: ~altered,
            NO_MUTATIONS: genes == 0,
            TINY_PANEL: genes < TINY_PANEL_GENES,
            HOTSPOTS: found.detail != Detail.ALL,
            SMALL_PANEL: genes < SMALL_PANEL_GENES,
            TUMOUR_ONLY: self.tumour_only,
            WITH_COPY_NUMBER: found.copy_assayed.any(axis=1) | present(found.arms),
        }
        nearest = np.select(list(conditions.values()), list(conditions), MUTATIONS_ALONE)
        drivers, small = found.detail == Detail.DRIVERS, (genes > 0) & (genes < SMALL_PANEL_GENES)
        differences = {
            "its variants": readable["spectra"] & (genes > 0) & ~drivers,
            "drivers from the caller": drivers & ~readable["spectra"],
            "the exome's spectrum": readable["exome"],
            "regional density": readable["regional"] & (nearest != REGIONAL_ALONE),
            "few genes": small & ((genes < MEASURED_PANEL_GENES) | (nearest == HOTSPOTS)),
            "no normal": self.tumour_only & (nearest == SMALL_PANEL),
            "few alterations": self.sparse & (nearest == SMALL_PANEL),
            "plasma": self.plasma,
        }
        own = nearest.astype(object)
        for name, differs in differences.items():
            own[differs & (nearest != NO_EVIDENCE)] += f"; {name}"
        return own, nearest.astype(object)


def _is_sparse(found: Alterations) -> NDArray[np.bool_]:
    """A small panel that shows so little that the answer leans on what was not found."""
    # A fusion has several tokens, and is not counted.
    events = found.events[kind_of(found.events["token"].to_numpy()) < Kind.FUSED]
    rows = np.concatenate([listed_mutations(found)["row"], events["row"]]).astype(int)
    few = np.bincount(rows, minlength=len(found)) <= FEW_ALTERATIONS
    return np.asarray(few & (found.sequenced.sum(axis=1) < SMALL_PANEL_GENES))
