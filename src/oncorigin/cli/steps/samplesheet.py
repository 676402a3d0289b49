"""Check a samplesheet, or one patient's parameters, and write each patient's arguments."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from oncorigin.cli.parser import RaisingParser
from oncorigin.cli.steps import extract
from oncorigin.writing import replace_whole


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("sheet", nargs="?", type=Path, metavar="SAMPLESHEET")
    parser.add_argument("--out", type=Path, required=True, metavar="JSON")
    parser.add_argument(
        "--value",
        action="append",
        default=[],
        metavar="COLUMN=TEXT",
        help="a default for every row; with no samplesheet, a cell of the only row",
    )
    parser.add_argument(
        "--sheet-folder",
        type=Path,
        metavar="DIR",
        help="where its paths start (default: beside it)",
    )
    parser.add_argument(
        "--launch-folder", type=Path, default=Path.cwd(), metavar="DIR", help="for --value's paths"
    )


def run(options: Namespace) -> None:
    from oncorigin.batch.plan import plan_batch, with_defaults
    from oncorigin.batch.samplesheet import Sheet, read_sheet
    from oncorigin.documents import encode

    values = {name: text for name, _, text in (v.partition("=") for v in options.value) if text}
    if options.sheet:
        sheet = with_defaults(read_sheet(options.sheet), values, options.launch_folder)
        folder = options.sheet_folder or options.sheet.absolute().parent
    else:
        sheet, folder = Sheet({0: values}, []), options.launch_folder
    parser = RaisingParser()
    extract.add_options(parser)
    batch = plan_batch(sheet, folder, lambda one: parser.parse_args(["-", "--sample-id=x", one]))
    replace_whole(options.out, encode(batch))
