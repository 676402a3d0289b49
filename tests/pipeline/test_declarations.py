"""What must be stated in two places says the same in both."""

import json
import re

import jsonschema
import pytest

from oncorigin import __version__
from oncorigin.batch.samplesheet import COLUMNS
from oncorigin.cli.parser import RaisingParser
from oncorigin.cli.step import add_step
from tests.conftest import ROOT

PARAMETERS = json.loads((ROOT / "nextflow_schema.json").read_text())
SAMPLESHEET = json.loads((ROOT / "assets/schema_input.json").read_text())


@pytest.mark.parametrize(
    "name",
    [
        "nextflow.config",
        "galaxy/macros.xml",
        "galaxy/workflow/report_patients.gxwf.yml",
        "docs/deployment.md",
    ],
)
def test_the_version(name):
    stated = re.findall(
        r"(?:version = '|TOOL_VERSION@\">|tool_version: |oncorigin/report:)([\d.]+)",
        (ROOT / name).read_text(),
    )
    assert set(stated) == {__version__}


def test_the_schemas_are_valid_and_have_the_samplesheets_columns():
    for schema in (PARAMETERS, SAMPLESHEET):
        jsonschema.Draft202012Validator.check_schema(schema)
    assert set(SAMPLESHEET["items"]["properties"]) == set(COLUMNS)
    assert set(PARAMETERS["$defs"]["patient"]["properties"]) == set(COLUMNS)


@pytest.mark.parametrize("step", ["score", "annotate", "render", "file"])
def test_a_steps_parameters_are_its_options(step):
    parser = RaisingParser()
    add_step(parser, step)
    options = set(re.findall(r"--([\w-]+)", parser.format_help()))
    assert {name.replace("_", "-") for name in PARAMETERS["$defs"][step]["properties"]} <= options
