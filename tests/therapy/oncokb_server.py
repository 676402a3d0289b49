"""A loopback stand-in for OncoKB's API. Its drugs, citations and versions are invented.

    with OncoKBServer() as server:
        oncorigin(..., "--oncokb-url", server.url, env={"ONCOKB_API_TOKEN": server.token})

Where the test data is present, every request and reply is checked against OncoKB's own schema.
"""

import json
import re
import threading
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import jsonschema

from oncorigin.reference import oncotree
from tests.conftest import DATA

SWAGGER = DATA / "knowledge" / "oncokb" / "swagger.json"
VERSION = "v0.0-synthetic"
STATUS_FAULTS = ("400", "401", "403", "429", "500", "502", "503", "504", "302")
BODY_FAULTS = ("short", "reordered", "html", "object", "no treatments", "new level", "cut off")
FAULTS = (*STATUS_FAULTS, *BODY_FAULTS, "timeout", "drip", "hang up")
NEEDED = {
    "/annotate/mutations/byGenomicChange": {"genomicLocation"},
    "/annotate/mutations/byProteinChange": {"gene", "alteration"},
    "/annotate/copyNumberAlterations": {"gene", "copyNameAlterationType"},
    "/annotate/structuralVariants": {"geneA", "geneB", "structuralVariantType", "functionalFusion"},
}
LOCATIONS = {
    ("GRCh37", "7,140453136,140453136,A,T"): "BRAF V600E",
    ("GRCh38", "7,140753336,140753336,A,T"): "BRAF V600E",
    ("GRCh37", "12,25398284,25398284,C,T"): "KRAS G12D",
    ("GRCh37", "7,116412044,116412044,G,A"): "MET X1010_splice",
}
SOLID = "All Solid Tumors"
# Drugs, level, and an OncoTree code or main type.
TREATMENTS = {
    "BRAF V600E": [
        (["Melanib", "Mekanib"], "1", "MEL"),
        (["Colonib"], "1", "Colorectal Cancer"),
        (["Earlinib"], "4", SOLID),
    ],
    "KRAS G12D": [(["Resistumab"], "R1", "Colorectal Cancer")],
    "ERBB2 AMPLIFICATION": [(["Amplimab"], "2", "Breast Cancer")],
    "MET AMPLIFICATION": [(["Papillinib"], "1", "PRCC")],
    "MET 963_1010splice": [(["Skipinib"], "1", "Non-Small Cell Lung Cancer")],
    "CDKN2A DELETION": [(["Deletinib"], "4", SOLID)],
    "EML4 ALK": [(["Fusinib"], "3A", "Non-Small Cell Lung Cancer")],
    "Other Biomarkers MSI-H": [
        (["Checkpointumab"], "1", "COADREAD"),
        (["Checkpointumab"], "1", SOLID),
    ],
    "Other Biomarkers TMB-H": [(["Burdenumab"], "1", SOLID)],
}


class OncoKBServer(ThreadingHTTPServer):
    """`fault` is one of FAULTS, met by the requests from `first_fault` on, `faults` times."""

    token = "synthetic-token-0123456789"

    def __init__(self, fault=None, *, first_fault=0, faults=1000, annotates=True, explains=True):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/api/v1"
        self.fault, self.faulty = fault, range(first_fault, first_fault + faults)
        self.annotates = annotates  # False: genomic lookups fail, with status 200
        self.explains = explains  # False: and their replies do not say so
        self.requests = []  # (path, items)
        self.received = ""  # every byte but the token's
        self.violations = []
        self.closing = threading.Event()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()
        assert not self.violations, self.violations[:3]

    @property
    def items(self):
        return [item for _, items in self.requests for item in items]

    def reply(self, item):
        location = item.get("genomicLocation")
        if location:
            name = LOCATIONS.get((item["referenceGenome"], location), "TP53 unnamed")
        else:
            genes = [item[key]["hugoSymbol"] for key in ("gene", "geneA", "geneB") if key in item]
            change = item.get("alteration") or item.get("copyNameAlterationType")
            name = " ".join(filter(None, [*genes, change])) * item.get("functionalFusion", True)
        name = name.replace("ALK EML4", "EML4 ALK")  # OncoKB tries both orders
        query = {"id": item["id"], "hugoSymbol": name.rpartition(" ")[0]}
        if location and not self.annotates:
            remark = "was not able to annotate this" if self.explains else ""
            name, query = "", {"id": item["id"], "hgvsInfo": remark}
        name = _curated(name)
        known = name in TREATMENTS or name.endswith("*")
        treatments = (_treatment(*one, item["tumorType"]) for one in TREATMENTS.get(name, ()))
        return {
            "query": query,
            "oncogenic": "Oncogenic" if known else "Unknown",
            "variantExist": known,
            "mutationEffect": {"knownEffect": "Gain-of-function" if known else "Unknown"},
            "treatments": _once_each(filter(None, treatments)),
            "dataVersion": "v0.1" if self.fault == "new version" and self.requests[1:] else VERSION,
        }


def _curated(name):
    """As in OncoKB, a splice change meets a range by its codon. Free text meets nothing."""
    splice = re.fullmatch(r"MET [A-Z]?(\d+)_?splice", name)
    return "MET 963_1010splice" if splice and 963 <= int(splice[1]) <= 1010 else name


def _once_each(treatments):
    """As in OncoKB, a therapy comes once, at its highest level."""
    best = {}
    for treatment in sorted(treatments, key=lambda one: one["level"]):
        best.setdefault(str(treatment["drugs"]), treatment)
    return list(best.values())


def _treatment(drugs, level, disease, tumour_type):
    """As in OncoKB, other types' levels fall to 3B, and their resistance is dropped."""
    if disease not in (SOLID, oncotree.main_type(tumour_type), *oncotree.lineage(tumour_type)):
        if level.startswith("R"):
            return None
        level = "3B"
    code = disease if oncotree.is_code(disease) else ""
    main_type = oncotree.main_type(code) if code else disease
    return {
        "level": f"LEVEL_{level}",
        "drugs": [{"drugName": drug} for drug in drugs],
        "levelAssociatedCancerType": {"code": code, "name": "", "mainType": {"name": main_type}},
        "levelExcludedCancerTypes": [],
        "pmids": ["1"],
    }


@cache
def _validators(path):
    """Of the request and the reply. A field that the schema does not name is refused."""
    swagger = json.loads(SWAGGER.read_bytes())
    closed = {
        name: {**definition, "additionalProperties": False}
        for name, definition in swagger["definitions"].items()
    }
    post = swagger["paths"][path]["post"]
    schemas = (post["parameters"][0]["schema"], post["responses"]["200"]["schema"])
    return [jsonschema.Draft4Validator({**schema, "definitions": closed}) for schema in schemas]


def violations(path, items):
    if path not in NEEDED:
        return [f"no such path: {path}"]
    found = [
        f"incomplete, or not under an OncoTree code: {item}"
        for item in items
        if not NEEDED[path] | {"id", "tumorType", "referenceGenome"} <= item.keys()
        or not oncotree.is_code(item["tumorType"])
    ]
    if not 0 < len(items) <= (100 if "Genomic" in path else 200):
        found.append(f"a batch of {len(items)}")
    if SWAGGER.exists():
        found += [error.message for error in _validators(path)[0].iter_errors(items)]
    return found


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_POST(self):
        server, path = self.server, self.path.removeprefix("/api/v1")
        body = self.rfile.read(int(self.headers["Content-Length"])).decode()
        items = json.loads(body)
        fault = server.fault if len(server.requests) in server.faulty else None
        server.requests.append((path, items))
        server.received += f"{self.path}{self.headers}{body}".replace(server.token, "")
        if self.headers["Authorization"] != f"Bearer {server.token}":
            fault = "401"
        wrong = violations(path, items)
        if wrong or self.headers["Content-Type"] != "application/json":
            server.violations += wrong or ["not JSON"]
            fault = "400"
        if fault in STATUS_FAULTS:
            # A server's complaint may quote the token, which must then go no further.
            self._send(json.dumps({"detail": self.headers["Authorization"]}), int(fault))
            return
        replies = [server.reply(item) for item in items]
        if SWAGGER.exists():
            server.violations += [e.message for e in _validators(path)[1].iter_errors(replies[:5])]
        try:
            self._answer(replies, fault)
        except ConnectionError:
            return  # the client gave up

    def _answer(self, replies, fault):
        if fault == "timeout":
            self.server.closing.wait()
        elif fault == "drip":
            self._send("[", length=10_000)
            while not self.server.closing.wait(0.02):
                self.wfile.write(b" ")
        elif fault != "hang up":
            whole = json.dumps(replies)
            body = {
                "short": json.dumps(replies[:-1]),
                "reordered": whole.replace('"id": "0"', '"id": "9"'),
                "html": "<html>Sign in to the hospital's proxy</html>",
                "object": "{}",
                "no treatments": whole.replace('"treatments"', '"other"'),
                "new level": whole.replace("LEVEL_", "GRADE_"),
                "cut off": whole[:-9],
            }.get(fault, whole)
            self._send(body, length=len(whole) if fault == "cut off" else None)

    def _send(self, body, status=200, length=None):
        self.send_response(status)
        self.send_header("Content-Length", str(length or len(body)))
        self.send_header("Retry-After", "0")
        self.send_header("Location", f"{self.server.url}/elsewhere")
        self.end_headers()
        self.wfile.write(body.encode())
