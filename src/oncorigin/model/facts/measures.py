"""The numbers that the page sets beside each fact. NaN means not assayed."""

import numpy as np
import pandas as pd

from oncorigin.features import signatures
from oncorigin.features.alteration_inputs import (
    Vocabulary,
    counts_by,
    listed_mutations,
    mutations_per_megabase,
)
from oncorigin.features.alterations import CHANGES, SUBSTITUTIONS, Detail, Kind, gene_of, kind_of
from oncorigin.features.arms import ARMS
from oncorigin.features.genome_inputs import SV_CLASSES
from oncorigin.features.inputs import Floats
from oncorigin.features.spectra import SBS96
from oncorigin.model.evidence import Evidence

_DOUBLETS = {"CC>TT": "C>T", "CC>AA": "C>A"}
# Each of CHANGES by the kind of change that the page names.
CHANGE_KINDS = np.array(
    [_DOUBLETS.get(name, name[:3] if ">" in name else "other") for name in CHANGES]
)
SV_KINDS = np.array([name.split("_")[0] for name in SV_CLASSES])


def measures(evidence: Evidence, vocabulary: Vocabulary) -> pd.DataFrame:
    found, genome = evidence.alterations, evidence.genome
    row, tokens = (found.events[name].to_numpy() for name in ("row", "token"))

    def by_gene(
        name: str, assayed: np.ndarray, rows: np.ndarray, genes: np.ndarray
    ) -> pd.DataFrame:
        values = np.where(assayed, np.float32(0), np.nan)
        values[rows, genes] = 1
        return pd.DataFrame(values, columns=[f"{name} {gene}" for gene in vocabulary.genes])

    def events(name: str, assayed: np.ndarray, kind: Kind) -> pd.DataFrame:
        chosen = kind_of(tokens) == kind
        return by_gene(name, assayed, row[chosen], gene_of(tokens[chosen]))

    mutations, drivers = listed_mutations(found), kind_of(tokens) == Kind.DRIVER
    mutated = by_gene(
        "mutated",
        found.sequenced & (found.detail == Detail.ALL)[:, None],
        np.concatenate([mutations["row"], row[drivers]]),
        np.concatenate([mutations["gene"], gene_of(tokens[drivers])]),
    )
    changes = counts_by(found, "change", CHANGES)
    total = np.where(changes.any(axis=1), changes.sum(axis=1), np.nan)
    exome = evidence.exome[:, : len(SUBSTITUTIONS)]
    known = 0 * found.arms
    single: dict[str, Floats] = {
        "load": mutations_per_megabase(found, vocabulary),
        "exome": exome.sum(axis=1),
        **{
            f"exome {k}": exome[:, i] / exome.sum(axis=1).clip(1)
            for i, k in enumerate(SUBSTITUTIONS)
        },
        "age": found.age,
        "male": (1 + found.sex) / 2,
        "female": (1 - found.sex) / 2,
        "altered arms": pd.DataFrame(np.abs(found.arms)).sum(axis=1, min_count=1).to_numpy(),
        **{f"gain {a}": (found.arms > 0)[:, i] + known[:, i] for i, a in enumerate(ARMS)},
        **{f"loss {a}": (found.arms < 0)[:, i] + known[:, i] for i, a in enumerate(ARMS)},
        **{kind: changes[:, kind == CHANGE_KINDS].sum(axis=1) / total for kind in CHANGE_KINDS},
        **{f"SV {kind}": genome["SV19"][:, kind == SV_KINDS].sum(axis=1) for kind in SV_KINDS},
        **{name: genome[name].sum(axis=1) for name in genome if name not in ("arms", "drivers")},
    }
    parts = [
        mutated,
        events("amplified", found.copy_assayed, Kind.AMPLIFIED),
        events("deleted", found.copy_assayed, Kind.DELETED),
        events("fused", found.fusion_assayed, Kind.FUSED),
        events("disrupted", found.fusion_assayed, Kind.DISRUPTED),
        pd.DataFrame(single, dtype=np.float32),
    ]
    return pd.concat(parts, axis=1)


def signature_spectra(counts: Floats) -> pd.DataFrame:
    """Channels by signatures: the share of all this genome's substitutions that each explains."""
    spectra = signatures.sparse_fit(pd.Series(counts, index=list(SBS96))).spectra
    return spectra / float(spectra.to_numpy().sum())
