"""Gene-level evidence as the alterations expert's inputs."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_array

from oncorigin.features.alterations import (
    CHANGES,
    CODONS_IN_REGION,
    Alterations,
    Detail,
    Effect,
    Kind,
    footprint_of,
    gene_of,
    token,
)
from oncorigin.features.copy_profile import FOCAL_GENES
from oncorigin.features.inputs import Floats, Inputs, soft_bins
from oncorigin.features.spectra import SBS96, tally
from oncorigin.reference import genes

TYPICAL_MUTATIONS = 10  # in a tumour with more, each is likelier to be a passenger
VAF_BINS = 8
QUIET_PROFILE = 0.1  # log2 spread below which a profile is mostly noise


@dataclass(frozen=True)
class Vocabulary:
    genes: list[str]
    partners: list[str]
    driver_genes: list[str]  # of the genome expert
    tokens: NDArray[np.int64]  # sorted
    # Rows for mutations, copy number and fusions: the genes whose being unaltered says something.
    watched: NDArray[np.bool_]

    @cached_property
    def megabases(self) -> Floats:
        bases = genes.spans("GRCh37")["coding_bases"].reindex(self.genes)
        return (bases.fillna(0) / 1e6).to_numpy(np.float32)

    @cached_property
    def token_index(self) -> pd.Index:
        return pd.Index(self.tokens)


def listed_mutations(found: Alterations) -> pd.DataFrame:
    """The mutations that alter a protein, or may."""
    return found.mutations[found.mutations["effect"] != Effect.SILENT]


def _passenger_weights(row: NDArray[np.int64]) -> Floats:
    """For each alteration, by how many its tumour has."""
    return np.asarray(np.sqrt(TYPICAL_MUTATIONS / np.bincount(row).clip(TYPICAL_MUTATIONS))[row])


def tokens_of(found: Alterations) -> tuple[NDArray[np.int64], NDArray[np.int64], Floats]:
    """Rows, tokens and their values."""
    mutations = listed_mutations(found)
    row, gene, position, base, effect, vaf, hotspot = (
        mutations[name].to_numpy()
        for name in ("row", "gene", "position", "base", "effect", "vaf", "hotspot")
    )
    weight = _passenger_weights(row)
    highest_vaf = np.full(len(found), 0.01)
    np.fmax.at(highest_vaf, row, vaf)
    clonality = 2 * (vaf / highest_vaf[row] - 0.7)
    codon, truncating = (position + 2) // 3, effect == Effect.TRUNCATING
    placed = found.detail[row] != Detail.DRIVERS
    facts: list[tuple[Kind, ArrayLike, Floats, NDArray[np.bool_]]] = [
        (Kind.DRIVER, 0, np.where(hotspot, 1, weight), hotspot | truncating),
        (Kind.MUTATED, 0, weight, placed),
        (Kind.EFFECT, effect, weight, placed & (effect != Effect.UNKNOWN)),
        (Kind.REGION, codon // CODONS_IN_REGION, weight, placed),
        (Kind.CODON, codon, np.ones(len(row)), placed),
        (Kind.ALLELE, 5 * position + base + 1, np.ones(len(row)), placed),
        (Kind.CLONAL, 0, weight * clonality, placed & ~np.isnan(vaf)),
    ]
    parts = [(row[on], token(kind, gene, at)[on], value[on]) for kind, at, value, on in facts]

    row, events = (found.events[name].to_numpy() for name in ("row", "token"))
    parts.append((row, events, _passenger_weights(row)))
    rows, tokens, values = map(np.concatenate, zip(*parts, strict=True))
    return rows, tokens, values


def mutations_per_megabase(found: Alterations, vocabulary: Vocabulary) -> Floats:
    """NaN unless every mutation is listed. Hotspots are left out: small panels favour them."""
    mutations = listed_mutations(found)
    count = np.bincount(mutations["row"], ~mutations["hotspot"], len(found))
    megabases = found.sequenced @ vocabulary.megabases
    return count / np.where((megabases > 0) & (found.detail == Detail.ALL), megabases, np.nan)


def counts_by(found: Alterations, column: str, channels: Sequence[str]) -> Floats:
    row, number = (found.mutations[name].to_numpy() for name in ("row", column))
    number = np.where(found.detail[row] == Detail.ALL, number, -1)
    return tally(row, number, pd.RangeIndex(len(found)), channels).to_numpy(np.float32)


def encode(found: Alterations, vocabulary: Vocabulary) -> Inputs:
    rows, tokens, values = tokens_of(found)
    column = vocabulary.token_index.get_indexer(pd.Index(tokens))
    known = column >= 0
    matrix = csr_array(
        (values[known].astype(np.float32), (rows[known], column[known])),
        shape=(len(found), len(vocabulary.tokens)),
    )
    matrix.data = np.sign(matrix.data) * np.sqrt(np.abs(matrix.data).clip(0, 3))

    footprints = (found.sequenced, found.copy_assayed, found.fusion_assayed)
    unaltered = np.stack(footprints)
    unaltered[footprint_of(tokens), rows, gene_of(tokens)] = False
    altered = [(all_ & ~none).sum(axis=1) for all_, none in zip(footprints, unaltered, strict=True)]
    share_assayed = [footprint.mean(axis=1) for footprint in footprints]

    changes, contexts = counts_by(found, "change", CHANGES), counts_by(found, "channel", SBS96)
    substitutions = found.mutations[found.mutations["substitution"]]
    unannotated = substitutions["row"][substitutions["effect"] == Effect.UNKNOWN]
    profile = np.nan_to_num(found.profile)
    spread = profile[:, : -len(FOCAL_GENES)].std(axis=1)
    steps = (np.abs(np.diff(profile[:, : -len(FOCAL_GENES)])) > QUIET_PROFILE).sum(axis=1)
    has_profile = np.where(np.isnan(found.profile[:, 0]), np.nan, 1)
    arms = np.nan_to_num(found.arms)
    has_arms = np.where(np.isnan(found.arms).all(axis=1), np.nan, 1)
    blocks = {
        "unmutated": 0.25 * unaltered[0][:, vocabulary.watched[0]].astype(np.float32),
        "copy_neutral": 0.25 * unaltered[1][:, vocabulary.watched[1]].astype(np.float32),
        "unfused": 0.25 * unaltered[2][:, vocabulary.watched[2]].astype(np.float32),
        "load": np.column_stack(
            [
                soft_bins(np.log1p(mutations_per_megabase(found, vocabulary)), 0, 5, 10),
                np.log1p(altered[0]) / 2,
                np.sqrt(share_assayed[0]),
                found.detail == Detail.DRIVERS,
                found.detail == Detail.HOTSPOTS,
                np.log1p(np.bincount(unannotated, minlength=len(found))) / 3,
            ]
        ),
        "allele_fractions": _allele_fractions(found),
        "copy_load": np.column_stack([np.log1p(altered[1]) / 2, np.sqrt(share_assayed[1])]),
        "fusion_load": np.column_stack([np.log1p(altered[2]) / 2, np.sqrt(share_assayed[2])]),
        "changes": _evidence_in(changes),
        "contexts": _evidence_in(contexts),
        "context_count": np.log1p(contexts.sum(axis=1)) / 2,
        "arm_gains": 0.7 * (arms > 0).astype(np.float32),
        "arm_losses": 0.7 * (arms < 0).astype(np.float32),
        "aneuploidy": soft_bins(np.sqrt(np.abs(arms).sum(axis=1)) * has_arms, 0, 5, 6),
        "profile": 0.5 * np.tanh(profile / (2 * (spread[:, None] + QUIET_PROFILE / 2))),
        "focal": np.arcsinh(profile[:, -len(FOCAL_GENES) :]),
        "instability": np.column_stack(
            [
                soft_bins(spread * has_profile, 0, 0.5, 6),
                soft_bins(np.sqrt(steps) * has_profile, 0, 11, 6),
            ]
        ),
        "age": soft_bins(found.age, 5, 85, 9),
        "sex": np.nan_to_num(found.sex),
    }
    return Inputs(matrix, blocks)


def _evidence_in(counts: Floats) -> Floats:
    """Grows like a count while mutations are few, and settles to a share once they are many."""
    return np.asarray(3 * counts / (counts.sum(axis=1, keepdims=True) + 6), dtype=np.float32)


def _allele_fractions(found: Alterations) -> Floats:
    """Their distribution, which reflects purity and loss of the other allele."""
    mutations = listed_mutations(found).dropna(subset="vaf")
    row, vaf = mutations["row"].to_numpy(), mutations["vaf"].to_numpy()
    highest = np.full(len(found), np.nan)
    np.fmax.at(highest, row, vaf)
    bins = (np.sqrt(vaf) * VAF_BINS).astype(int).clip(0, VAF_BINS - 1)
    counts = np.bincount(row * VAF_BINS + bins, minlength=len(found) * VAF_BINS)
    return np.column_stack(
        [soft_bins(highest, 0.05, 0.9, VAF_BINS), _evidence_in(counts.reshape(-1, VAF_BINS) * 1.0)]
    )
