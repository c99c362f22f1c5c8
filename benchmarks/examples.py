"""Requests made from a service's own OpenAPI description."""

import subprocess
import sys

CHECKS = (
    "not_a_server_error,status_code_conformance,content_type_conformance,"
    "response_schema_conformance"
)


def example_posts(description):
    """Each example's path, and its body as the keyword that httpx takes."""
    for path, operations in description["paths"].items():
        body = operations.get("post", {}).get("requestBody", {}).get("content", {})
        for example in body.get("application/json", {}).get("examples", {}).values():
            yield path, {"json": example["value"]}
        parts = body.get("multipart/form-data", {}).get("schema", {}).get("properties", {})
        files = {
            part: ledger.encode()
            for part, file in parts.items()
            for ledger in file.get("items", file).get("examples", ())
        }
        if files:
            yield path, {"files": files}


def schemathesis(url, key, *options):
    program = [sys.executable, "-c", "from schemathesis.cli import schemathesis as s; s()"]
    command = [*program, "run", f"{url}/openapi.json", f"--checks={CHECKS}", "--seed=1"]
    command += ["--phases=examples,fuzzing", f"--header=X-API-Key: {key}", *options]
    return subprocess.run(command, capture_output=True, text=True)
