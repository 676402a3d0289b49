"""Write invented patients and their samplesheet."""

import argparse
from pathlib import Path

from oncorigin.errors import InputError

MOST_PATIENTS = 999


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", type=Path, required=True, metavar="DIR")
    parser.add_argument(
        "--patients", type=int, default=2, metavar="N", help="genomes and panels in turn (2)"
    )


def run(options: argparse.Namespace) -> None:
    from oncorigin.demo.patients import write_patients

    if not 0 < options.patients <= MOST_PATIENTS:
        raise InputError(f"--patients must be from 1 to {MOST_PATIENTS}.")
    write_patients(options.out, options.patients)
