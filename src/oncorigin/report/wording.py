"""The result in words. The page and the health record share them, so they cannot disagree."""

from collections import Counter
from collections.abc import Mapping
from datetime import date, datetime

from oncorigin.cancer_types import describe
from oncorigin.documents.extraction import Findings, Specimen
from oncorigin.documents.prediction import Contribution
from oncorigin.documents.result import Result
from oncorigin.intervals import wilson_interval

LEADING = 3
NEAR_TIE = 0.67  # a later type's probability over the first's
COARSE_SHARE = 0.01  # of the calls quoted; fewer could not move the figure by a point
MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_MICROSATELLITES = {"high": "unstable (MSI-high)", "stable": "stable", None: ""}


def percent(share: float, decimals: int = 0) -> str:
    """No estimate is certain, so the ends print as >99% and <1%."""
    step = 10**-decimals
    rounded = round(100 * share, decimals)
    if rounded >= 100:
        return f">{100 - step:.{decimals}f}%"
    if rounded <= 0:
        return f"<{step:.{decimals}f}%"
    return f"{rounded:.{decimals}f}%"


def number(value: float) -> str:
    """Three significant figures at least, never in scientific notation."""
    size = abs(value)
    decimals = 0 if size >= 100 or size == int(size) else 1 if size >= 10 else 2
    return f"{value:,.{decimals}f}".replace("-", "\N{MINUS SIGN}")


def signed(value: float) -> str:
    return f"{value:+.1f}".replace("-", "\N{MINUS SIGN}") if round(value, 1) else "0.0"


def day(value: date) -> str:
    """With the month in letters, a date reads the same in every country and locale."""
    return f"{value.day} {MONTHS[value.month - 1]} {value.year}"


def moment(value: datetime) -> str:
    return f"{day(value)}, {value:%H:%M %Z}"


def sentence(text: str) -> str:
    text = text.strip()
    return text if not text or text[-1] in ".!?" else f"{text}."


def class_name(result: Result, key: str) -> str:
    known = result.model.classes.get(key)
    return known.name if known else describe(key).name


def leading_classes(probabilities: dict[str, float]) -> list[str]:
    ranked = sorted(probabilities, key=lambda key: -probabilities[key])
    return [key for key in ranked[:LEADING] if probabilities[key] > 0]


def headline(result: Result) -> str:
    if result.specimen.failures:
        return "No result: the specimen failed quality control"
    if not result.reportable:
        return "No result: there was no molecular evidence to assess"
    return "Origin not determined" if result.call.level == "none" else result.call.name


def conclusion(result: Result) -> str:
    """The whole answer as one paragraph."""
    call = result.call
    if not result.reportable:
        return f"{headline(result)}. {sentence(call.reason)}".strip()
    leading = "; ".join(
        f"{class_name(result, key)} ({percent(result.probabilities[key])})"
        for key in leading_classes(result.probabilities)
    )
    opening = {
        "type": f"Predicted origin: {call.name} (probability {percent(call.probability)}).",
        "group": f"Predicted origin, as a group only: {call.name} "
        f"(probability {percent(call.probability)}).",
        "none": f"{headline(result)}.",
    }[call.level]
    parts = [opening, sentence(call.reason), f"Leading types: {leading}."]
    return " ".join(part for part in parts if part)


def near_tie(result: Result) -> str:
    chances = [result.probabilities[key] for key in leading_classes(result.probabilities)]
    tied = sum(chance >= NEAR_TIE * chances[0] for chance in chances)
    count = {2: "two", 3: "three"}.get(tied)
    return f"The first {count} types are nearly tied: their order means little." if count else ""


def track_record(result: Result) -> str:
    """How often results like this one were right out of fold."""
    record = result.validation
    if result.call.level == "none":
        return ""
    if record is None or not record.calls:
        return "No validation figure exists for a call like this one."
    right = record.right / record.calls
    rate, low, high = (
        percent(share, decimals=int(record.calls >= 1000))
        for share in (right, *wilson_interval(right, record.calls))
    )
    coarse = record.coarse >= COARSE_SHARE * record.calls
    verdict = "fitted the diagnosis" if coarse else "were right"
    figure = (
        f"{rate} of calls of similar probability {verdict} "
        f"({record.right:,} of {record.calls:,}, over all types; 95% CI {low} to {high})"
    )
    if coarse:
        figure += (
            f". For {record.coarse:,} of those only the organ or a broad group was known, so the "
            f"{result.call.level} itself may be right less often"
        )
    if record.exact:
        return f"In tumours of known origin ({record.evidence}), {figure}."
    return (
        "This patient's combination of data has not been validated. In tumours of known origin "
        f"with the nearest combination ({record.evidence}), {figure}."
    )


def evidence_subject(result: Result) -> str:
    """Which type page one's evidence is about, where the headline does not name that type."""
    if result.call.level == "type":
        return ""
    first = class_name(result, result.explanations[0].cancer_type)
    standing = "this type alone, not the group" if result.call.level == "group" else "only a lead"
    return f"{first}: {standing}"


def patient_value(contribution: Contribution) -> str:
    if contribution.unit == "presence" and contribution.patient is not None:
        return "Present" if contribution.patient else "Absent"
    return typical_value(contribution, contribution.patient)


def typical_value(contribution: Contribution, value: float | None) -> str:
    if value is None:
        return ""
    if contribution.unit in ("presence", "share"):
        return percent(value)
    if contribution.unit == "years":
        return f"{value:.0f} y"
    return number(round(value) if contribution.unit == "count" and value >= 10 else value)


def evidence(contribution: Contribution) -> str:
    """The label with the patient's value, so that an absent finding cannot read as present."""
    own = patient_value(contribution).lower()
    return contribution.label if own in ("", "present") else f"{contribution.label}: {own}"


def comparison(contribution: Contribution) -> str:
    in_class = typical_value(contribution, contribution.in_class)
    in_others = typical_value(contribution, contribution.in_others)
    if not (in_class and in_others):
        return ""
    caveat = ", so not telling by itself" if is_unsupported(contribution) else ""
    if contribution.unit == "presence":
        return f"found in {in_class} of this type and {in_others} of others{caveat}"
    return f"typically {in_class} in this type and {in_others} in others{caveat}"


def is_unsupported(contribution: Contribution) -> bool:
    """Whether the values printed beside a weight fail to point the way that it does."""
    own, in_class, in_others = contribution.patient, contribution.in_class, contribution.in_others
    if own is None or in_class is None or in_others is None:
        return False
    if typical_value(contribution, in_class) == typical_value(contribution, in_others):
        return True
    like_the_class = abs(own - in_class) < abs(own - in_others)
    return like_the_class != (contribution.log_odds > 0)


def assay(specimen: Specimen) -> str:
    name = {"genome": "Whole genome", "exome": "Whole exome"}.get(specimen.assay_kind)
    # The gene lists' own names, which no laboratory uses.
    panel = {"TSO500_small_variants": "TSO500", "Bait_UCSF500": "UCSF500"}.get(
        specimen.assay, specimen.assay
    )
    return (name or f"Panel: {panel}") + (", tumour only" if specimen.tumour_only else "")


def sex_and_age(specimen: Specimen) -> str:
    inferred = specimen.inferred_sex and f"{specimen.inferred_sex} (inferred)"
    age = "age not used" if specimen.age is None else f"{int(specimen.age)} years"
    return f"{specimen.stated_sex or inferred or 'sex not given'}, {age}".capitalize()


def missing_details(result: Result) -> str:
    """What the prediction went without, though the heading may seem to give it."""
    specimen, said = result.specimen, []
    if not (specimen.stated_sex or specimen.inferred_sex):
        said.append("Sex was not given, so the types of both sexes remain.")
    if specimen.age is None:
        dated = ", and is not worked out from the date of birth" * bool(result.patient.birth_date)
        said.append(f"Age was not given{dated}.")
    return " ".join(said)


def measures(findings: Findings, specimen: Specimen) -> list[tuple[str, str, str]]:
    """Label, figure and remark. What was not assessed has no figure."""
    purity, ploidy = specimen.purity, specimen.ploidy
    doubling = {True: "whole genome doubled", False: "not doubled", None: ""}
    return [
        ("Mutation burden", *_burden(findings)),
        ("Microsatellites", _MICROSATELLITES[findings.msi], ""),
        ("Tumour content", "" if purity is None else percent(purity), ""),
        (
            "Ploidy",
            "" if ploidy is None else f"{ploidy:.1f}",
            doubling[specimen.whole_genome_doubling],
        ),
    ]


def biomarkers(findings: Findings) -> str:
    figure, basis = _burden(findings)
    burden = f"{figure} ({basis})" if figure else "not assessed"
    status = _MICROSATELLITES[findings.msi] or "not assessed"
    return f"Mutation burden {burden}; microsatellites {status}"


def _burden(findings: Findings) -> tuple[str, str]:
    if findings.burden is None:
        return "", ""
    basis = {
        "laboratory": "from the laboratory",
        "matched_sequencing": "with a matched normal",
        "estimate": "an estimate, not for choosing therapy",
    }[findings.burden.source]
    burden = findings.burden.per_megabase
    # 9.96 must not read as reaching the threshold for therapy.
    return f"{min(burden, 9.9) if burden < 10 else burden:,.1f} per Mb", basis


def counted(counts: Mapping[str, int]) -> str:
    ranked = sorted(counts.items(), key=lambda pair: -pair[1])
    return ", ".join(f"{name} ({count:,})" for name, count in ranked if count)


def rearrangements(classes: Mapping[str, int]) -> str:
    """PCAWG's classes, such as del_1-10Kb, summed over their lengths."""
    kinds = {
        "del": "deletions",
        "dup": "duplications",
        "inv": "inversions",
        "trans": "translocations",
    }
    totals: Counter[str] = Counter()
    for name, count in classes.items():
        totals[kinds.get(name.partition("_")[0], name)] += count
    return counted(totals) or "none detected"
