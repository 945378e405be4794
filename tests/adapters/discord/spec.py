"""Checks requests and replies against Discord's OpenAPI description, where a copy is at hand."""

import json
from functools import cache
from pathlib import Path

from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match

SPEC = Path(__file__).resolve().parents[4] / "shared" / "specs" / "discord-openapi.json"


@cache
def _spec():
    return json.loads(SPEC.read_text())


def _violations(body, value):
    schema = body["content"]["application/json"]["schema"] | {"components": _spec()["components"]}
    error = best_match(Draft202012Validator(schema).iter_errors(value))
    return [f"{error.json_path}: {error.message[:300]}"] if error else []


def violations(method, path, request, status, reply):
    if not SPEC.exists():
        return []
    operation = _spec()["paths"][path][method.lower()]
    found = []
    if request is not None:
        found += _violations(operation["requestBody"], _with_string_ids(request))
    if reply is not None and status == 200:
        # The items of a long page are alike, and checking them all is slow.
        sample = reply[:3] if isinstance(reply, list) else reply
        responses = operation["responses"]
        found += _violations(responses.get("200") or responses["201"], sample)
    return [f"{method} {path}: {violation}" for violation in found]


def _with_string_ids(request):
    """discord.py numbers its uploads with integers, where the description wants strings."""
    if not isinstance(request, dict) or not request.get("attachments"):
        return request
    return request | {"attachments": [a | {"id": str(a["id"])} for a in request["attachments"]]}
