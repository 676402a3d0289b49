"""Tables as people save them, alone and in a study."""

import csv
import io

import pytest

from oncorigin.errors import InputError
from oncorigin.extract.findings import findings_by_sample
from oncorigin.extract.study import load_study
from oncorigin.readers.header import read_rows
from tests.builders import BRAF_V600E, COLORECTAL, write, write_maf, write_panel, write_table


def write_study(folder):
    write_panel(folder, calls={"ERBB2": 2}, fusions=[("EML4", "ALK")], sample="007")
    write_maf(folder / "data_mutations.txt", {"007": COLORECTAL, "7": [*COLORECTAL, BRAF_V600E]})
    write_table(
        folder / "data_clinical_sample.txt",
        "SAMPLE_ID PATIENT_ID SEQ_ASSAY_ID ONCOTREE_CODE AGE_AT_SEQ_REPORT",
        [
            ("007", "01", "MSK-IMPACT341", "COAD", 61.5),
            ("7", "1", "IMPACT410", "NEWCODE", ">89"),
            ("NA", "02", "WES", "", ""),
        ],
    )
    write_table(
        folder / "data_clinical_patient.txt", "PATIENT_ID SEX", [("01", "Female"), ("1", "Male")]
    )
    return folder


def saved(rows, delimiter="\t", **dialect):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, **{"lineterminator": "\n"} | dialect).writerows(rows)
    return text.getvalue()


def with_decimal_commas(rows):
    return [
        [cell.replace(".", ",") if cell[:1].isdigit() else cell for cell in row] for row in rows
    ]


WAYS = {
    "excel": lambda rows: ("\ufeff" + saved(rows, ",", lineterminator="\r\n")).encode(),
    "quoted": lambda rows: saved(rows, ",", quoting=csv.QUOTE_ALL).encode(),
    "european": lambda rows: saved(with_decimal_commas(rows), ";").encode(),
    "old mac": lambda rows: saved(rows, lineterminator="\r").encode(),
    "unicode text": lambda rows: saved(rows).encode("utf-16"),
    "lower case": lambda rows: saved([[c.lower() for c in rows[0]], *rows[1:]]).encode(),
    "title and blanks": lambda rows: saved(
        [["Export"], [], rows[0], [], *rows[1:], [""] * len(rows[0])]
    ).encode(),
    "padded": lambda rows: saved([[f" {cell} " for cell in row] + [""] for row in rows]).encode(),
}


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    return load_study(write_study(tmp_path_factory.mktemp("study")))


def test_every_sample_gets_a_row_that_says_what_was_assayed(clean):
    samples = clean.samples
    assert list(samples.index) == ["007", "7", "NA"]
    assert list(samples["label"]) == ["COAD", "NEWCODE", None]
    assert list(samples["sex"]) == ["female", "male", None]
    assert list(samples["age"].dropna()) == [61.5, 90]
    assert list(samples["variant_footprint"]) == ["IMPACT341", "IMPACT410", "all"]
    assert list(samples["copy_number_footprint"].notna()) == [True, False, False]
    assert clean.variants["sample"].value_counts().to_dict() == {"7": 5, "007": 4}
    findings = findings_by_sample(clean)
    assert (findings["007"].copy_number[0].gene, findings["7"].copy_number) == ("ERBB2", None)
    assert findings["NA"].mutations == ()


@pytest.mark.parametrize("way", WAYS)
def test_tables_pass_as_people_save_them(tmp_path, clean, read, way):
    for path in write_study(tmp_path).iterdir():
        path.write_bytes(WAYS[way]([line.split("\t") for line in path.read_text().splitlines()]))
    found = load_study(tmp_path)
    for name in ("samples", "variants", "segments", "gene_copy_number", "fusions"):
        assert getattr(found, name).equals(getattr(clean, name)), name
    patient = read(tmp_path, tumour_sample="007", assay=None)
    assert (patient.counts, len(patient.used), patient.facts["age"]) == ((4, 0, 0), 6, 61.5)
    assert [
        row["id"] for row in read_rows(tmp_path / "data_clinical_sample.txt", ["id|sample_id"])
    ] == ["007", "7", "NA"]


def test_a_studys_own_panels_and_unprofiled_samples_are_honoured(tmp_path):
    write_study(tmp_path)
    write(tmp_path / "data_gene_panel_local.txt", ["stable_id: LOCAL-1", "gene_list: KRAS\tMLL2"])
    rows = [("007", "IMPACT341", "IMPACT341"), ("7", "LOCAL-1", "NA")]
    write_table(tmp_path / "data_gene_matrix.txt", "SAMPLE_ID mutations sv", rows)
    tumours = load_study(tmp_path)
    facts = tumours.samples.loc["7"]
    assert (tumours.footprints[facts["variant_footprint"]], facts["fusion_footprint"]) == (
        {"KRAS", "KMT2D"},
        None,
    )


@pytest.mark.parametrize(
    ("name", "old", "new", "cause"),
    [
        ("data_clinical_sample.txt", "\nNA\t", "\n7\t", "repeated on line 4"),
        ("data_clinical_sample.txt", "IMPACT410", "IMPACT401", "nearest known is IMPACT410"),
        ("data_mutations.txt", "25398284", "chr12", "line 2 has 'chr12' for Start_Position"),
        ("data_mutations.txt", "KRAS\tGRCh37", "KRAS\tGRCh38", "GRCh37 and GRCh38"),
        ("data_mutations.txt", "Reference_Allele", "Base", "no header line has the columns"),
        ("data_cna_hg19.seg", "007", "8", "none of its samples"),
        ("data_cna.txt", "ERBB2\t2", "ERBB2", "truncated"),
    ],
)
def test_a_faulty_study_is_refused_with_the_cause(tmp_path, name, old, new, cause):
    path = write_study(tmp_path) / name
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(InputError, match=cause):
        load_study(tmp_path)


def test_a_maf_may_give_only_the_first_tumour_allele(tmp_path, read):
    path = write_maf(tmp_path / "a.maf")
    path.write_text(path.read_text().replace("Allele2", "Allele1"))
    assert read(path).counts == (4, 0, 0)


def test_read_counts_may_part_their_thousands(tmp_path, read):
    path = write_maf(tmp_path / "a.maf", [BRAF_V600E])
    path.write_text(path.read_text().replace("150\t50", "1,500\t500.0"))
    assert read(path).variants["vaf"].item() == 0.25


@pytest.mark.parametrize("header", ["Hugo_Symbol S1", "gene log2", "chrom start end seg.mean"])
def test_a_copy_number_table_with_no_rows_assayed_nothing(tmp_path, read, header):
    found = read(write_maf(tmp_path / "a.maf"), write_table(tmp_path / "a.tsv", header))
    assert found.evidence["Gene copy number"] == "not_assayed"


def test_a_table_cut_in_its_last_row_is_refused(tmp_path, refusal):
    path = write_maf(tmp_path / "a.maf")
    path.write_bytes(path.read_bytes()[:-20])
    assert "cut short" in refusal(path)


def test_every_public_study_loads_whole(data):
    for name, count in (("pcawg", 547), ("msk_met_2021", 2137), ("hartwig", 959)):
        tumours = load_study(data / "challenge" / name)
        assert len(tumours) == count
        assert not tumours.samples["tumour_only"].any()


@pytest.mark.parametrize("name", ["data_cna.txt", "case_lists/cases_sequenced.txt"])
def test_a_broken_link_in_a_study_is_refused(tmp_path, name):
    link = write_study(tmp_path) / name
    link.parent.mkdir(exist_ok=True)
    link.unlink(missing_ok=True)
    link.symlink_to("gone")
    with pytest.raises(InputError, match=link.name):
        load_study(tmp_path)
