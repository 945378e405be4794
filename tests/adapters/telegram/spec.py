"""Checks traffic against the published description of the Bot API, where a copy is at hand."""

import json
from functools import cache
from pathlib import Path

PATH = Path(__file__).parents[4] / "shared" / "specs" / "telegram-bot-api.json"
PLAIN = {"Integer": int, "String": str, "Boolean": bool, "Float": float, "InputFile": bytes}


def _fields(required=True, **types):
    return [{"name": name, "types": [kind], "required": required} for name, kind in types.items()]


def _add_ephemeral_messages(spec):
    """What Bot API 10.3 adds to the described version, as far as the bot uses it."""
    types, methods = spec["types"], spec["methods"]
    types["EphemeralMessageParameters"] = {"fields": _fields(receiver_user_id="Integer")}
    types["Message"]["fields"] += _fields(
        False, receiver_user="User", ephemeral_message_id="Integer"
    )
    for name in ("sendMessage", "sendPhoto", "sendDocument"):
        methods[name]["fields"] += _fields(
            False, ephemeral_message_parameters="EphemeralMessageParameters"
        )
    where = _fields(chat_id="Integer", receiver_user_id="Integer", ephemeral_message_id="Integer")
    looks = _fields(False, parse_mode="String", reply_markup="InlineKeyboardMarkup")
    text = _fields(False, text="String", link_preview_options="LinkPreviewOptions")
    for name, fields in {
        "deleteEphemeralMessage": where,
        "editEphemeralMessageText": where + looks + text,
        "editEphemeralMessageCaption": where + looks + _fields(False, caption="String"),
    }.items():
        methods[name] = {"fields": fields, "returns": ["Boolean"]}
    return spec


@cache
def _spec():
    return _add_ephemeral_messages(json.loads(PATH.read_text())) if PATH.exists() else None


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
