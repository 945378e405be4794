"""Checks traffic against the published description of the Bot API, where a copy is at hand."""

import json
from functools import cache
from pathlib import Path

PATH = Path(__file__).parents[4] / "shared" / "specs" / "telegram-bot-api.json"
PLAIN = {"Integer": int, "String": str, "Boolean": bool, "Float": float, "InputFile": bytes}


@cache
def _spec():
    return json.loads(PATH.read_text()) if PATH.exists() else None


def call_faults(method, parameters, result):
    if _spec() is None:
        return []
    described = _spec()["methods"][method]
    faults = _field_faults(parameters, described.get("fields", []), method)
    return faults if result is None else faults + value_faults(result, described["returns"], method)


def value_faults(value, kinds, where):
    """Nothing if the value is of one of the kinds; otherwise what keeps it from the nearest."""
    if _spec() is None:
        return []
    return min((_kind_faults(value, kind, where) for kind in kinds), key=len)


def _kind_faults(value, kind, where):
    wrong = [f"{where} is no {kind}"]
    if kind in PLAIN:
        return [] if type(value) is PLAIN[kind] else wrong
    if kind.startswith("Array of "):
        if not isinstance(value, list):
            return wrong
        inner = kind.removeprefix("Array of ")
        return [fault for item in value for fault in _kind_faults(item, inner, where)]
    described = _spec()["types"][kind]
    if "subtypes" in described:
        return value_faults(value, described["subtypes"], where)
    if not isinstance(value, dict):
        return wrong
    return _field_faults(value, described.get("fields", []), where)


def _field_faults(value, fields, where):
    names = {field["name"] for field in fields}
    faults = [f"{where}.{name} is unknown" for name in value if name not in names]
    for field in fields:
        name = field["name"]
        if name in value:
            faults += value_faults(value[name], field["types"], f"{where}.{name}")
        elif field["required"]:
            faults.append(f"{where}.{name} is missing")
    return faults
