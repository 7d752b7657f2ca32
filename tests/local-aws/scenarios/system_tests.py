"""The files of tests/system, which `cargo test` runs against the local program."""

import json
import time
from functools import partial

import yaml
from harness import ROOT, Blueprint, Json, Stack, eventually, expect

FOLDER = ROOT / "tests/system"
OWN_STACK = Blueprint({})
CATEGORIES = {"events": "integration", "twins": "notification"}
# Time for the relay to take a fact from its stream, where no queue shows it.
STREAM_SECONDS = 3


def run(stack: Stack) -> None:
    stack.farebox("config", "apply", FOLDER / "settings.toml")
    for file in sorted(FOLDER.glob("*.yaml")):
        empty_tables(stack)
        run_file(stack, file.name, yaml.safe_load(file.read_text()))


def run_file(stack: Stack, name: str, test: Json) -> None:
    with stack.subscriber(*{kind for key in CATEGORIES for kind in test.get(key, {})}) as received:
        for step in test["steps"]:
            if "send" in step:
                stack.send("ingest", step["send"])
                wait_for_delivery(stack)
                continue
            printed = stack.farebox(*step["run"])
            if (wanted := step.get("prints")) is not None:
                expect(f"{name}: {step['run']}", cut(printed, wanted), cut(wanted, wanted))
            else:
                wait_for_delivery(stack)

        def published(kind: str, category: str, wanted: list[Json]) -> list[str]:
            once = {event["id"]: event for event in received()}.values()
            return cut([it["data"] for it in once if (it["type"], it["category"]) == (kind, category)], wanted)

        for key, category in CATEGORIES.items():
            for kind, wanted in test.get(key, {}).items():
                eventually(f"{name}: {key} {kind}", partial(published, kind, category, wanted), cut(wanted, wanted))


def cut(rows: list[Json], wanted: list[Json]) -> list[str]:
    """In any order, and by the fields that the wanted rows name. A field that is absent counts as null."""
    fields = sorted({field for row in wanted for field in row})
    return sorted(json.dumps({field: row.get(field) for field in fields}, sort_keys=True) for row in rows)


def wait_for_delivery(stack: Stack) -> None:
    stack.wait_until_idle()
    time.sleep(STREAM_SECONDS)
    stack.wait_until_idle()


def empty_tables(stack: Stack) -> None:
    """Each file starts with nothing but the settings."""
    dynamodb = stack.cloud.client("dynamodb")
    for table in dynamodb.get_paginator("list_tables").paginate().search("TableNames"):
        if table.startswith(stack.resource("")) and table != stack.resource("settings"):
            for item in dynamodb.get_paginator("scan").paginate(TableName=table).search("Items"):
                dynamodb.delete_item(TableName=table, Key={"pk": item["pk"], "sk": item["sk"]})
