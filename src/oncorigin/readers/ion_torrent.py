"""The gene copy numbers, fusions and QC that Ion Reporter puts in the same VCF as its variants."""

import re

import pandas as pd

from oncorigin.readers.htslib import VcfHeader
from oncorigin.readers.reading import Reading
from oncorigin.readers.table import by_value, number_or_nan
from oncorigin.reference.symbols import approved

INFO = ("SVTYPE", "GENE_NAME", "FUNC")
MAX_NOISE = 0.5  # Ion Reporter's limit on MAPD, above which copy number is not called
# Assays within one gene, by name. Others of their SVTYPE count the normal transcript.
MET_SKIPPING = r"(?:MET-)?MET\.M13M15(?![A-Z0-9]|.*WT)"
EGFR_VIII = r"(?:EGFR-)?EGFR\.E1E8(?![A-Z0-9])"


def complete(reading: Reading, header: VcfHeader, rows: pd.DataFrame) -> None:
    """`rows` are the records that have an SVTYPE."""
    rows = rows.reindex(columns=["ID", "FILTER", "CN/0", *INFO], fill_value=".")
    # A gain or loss may be named in FILTER, in place of PASS.
    passed = rows["FILTER"].isin(["PASS", "GAIN", "LOSS"])
    noisy = any(number_or_nan(value) > MAX_NOISE for value in header.values("^##mapd=(.+)"))
    genes = rows[passed & (rows["SVTYPE"] == "CNV")]
    if noisy:
        reading.quality = ("warn", "copy number was too noisy to use (MAPD above 0.5)")
    elif len(genes):
        names = [
            match[1] if (match := re.search("'gene': ?'([^']+)'", text)) else name
            for name, text in zip(genes["ID"], genes["FUNC"], strict=True)
        ]
        levels = pd.DataFrame({"gene": reading.approve(pd.Series(names, dtype=object))})
        levels["copies"] = by_value(genes["CN/0"], number_or_nan, float).to_numpy()
        reading.gene_levels = levels.dropna().assign(sample="", log2=float("nan"))
        reading.copy_number_genes = frozenset(reading.gene_levels["gene"])

    assays = rows[rows["SVTYPE"].isin(["Fusion", "RNAExonVariant"])]
    if len(assays) and not header.says("^##FusionSampleQC=FAIL"):
        _read_rna(reading, assays)


def _read_rna(reading: Reading, assays: pd.DataFrame) -> None:
    symbols = assays["GENE_NAME"].str.partition("_")[0]  # NCOA4_ELE1
    gene = dict(zip(assays["ID"], symbols, strict=True))
    found = assays[assays["FILTER"] == "PASS"]
    # The two breakends of an assay end in _1 (the 5' gene) and _2.
    firsts = found["ID"][(found["SVTYPE"] == "Fusion") & found["ID"].str.endswith("_1")]
    pairs = [(gene[name], gene.get(name[:-1] + "2", "")) for name in firsts]
    reading.skips_met_exon_14 = bool(found["ID"].str.match(MET_SKIPPING).any())
    pairs += [("MET", "MET")] * reading.skips_met_exon_14
    pairs += [("EGFR", "EGFR")] * bool(found["ID"].str.match(EGFR_VIII).any())
    reading.set_fusions([(*pair, True) for pair in dict.fromkeys(pairs)])
    reading.fusion_genes = frozenset(filter(None, map(approved, symbols)))
    reading.rna_fusions = True
