"""A stack of release 0.1.0 takes today's module with rides in its queues, and keeps every table, queue and ride."""

import json
from dataclasses import replace

from harness import Blueprint, Json, Stack, eventually, expect, ride, unique_prefix
from harness.release import build_release

# Building the release takes longer than all other scenarios together.
ONLY_WHEN_NAMED = True

RELEASE_0_1_0 = "60979b000746b9db9b3bdd5ab179840639908fc6"
KEEP_DATA = ("aws_dynamodb_table", "aws_sqs_queue", "aws_cloudwatch_event_bus", "aws_cloudwatch_event_archive")
WAITING = {"ingest": 3, "billing": 1, "invoicing": 1}


def run(shared: Stack) -> None:
    name = f"{shared.name}-{unique_prefix()}old"
    release = build_release(RELEASE_0_1_0, shared.cloud.folder / f"{name}-build")
    old = Stack.deploy(shared.cloud, release, name, Blueprint({}))
    invoices = use(old)
    leave_rides_in_queues(old)

    new = replace(old, programs=shared.programs)
    new.copy_module()
    new.terraform("init")
    check_plan(new)
    expect("messages that wait for the upgrade", waiting(new), WAITING)
    # The module also switches the queues' triggers on again.
    new.apply()
    new.admit_roles()
    new.terraform("plan", "-detailed-exitcode")

    charges = {"invoiced": 100, "for-invoicing": 50, "for-billing": 150, "for-intake": 200}
    eventually("charges", lambda: new.charges(""), charges)
    new.wait_until_idle()
    expect("ride counts", new.ride_counts(""), {"ada": 2, "bob": 2})
    expect("quarantine", new.farebox("quarantine"), [])
    expect("the invoice of 0.1.0", new.farebox("invoices"), invoices)
    new.farebox("audit")

    # The table `operations` still holds what the ticks of 0.1.0 stored.
    eventually("the first scheduled audit", lambda: audit_differences(new), [0])
    new.farebox("close", "2025-12")
    totals = sorted((invoice["number"], invoice["total"]) for invoice in new.farebox("invoices"))
    expect("invoices", totals, [("INV-000001", 100), ("INV-000002", 50), ("INV-000003", 350)])
    new.farebox("audit")


def use(stack: Stack) -> list[Json]:
    """Stores settings, a ride, its invoice and the places of the scheduled work. Gives the invoices."""
    stack.configure('timezone = "Europe/Berlin"\n')
    stack.send("ingest", [ride("invoiced", "ada", 20)])
    eventually("charges", lambda: stack.charges(""), {"invoiced": 100})
    stack.farebox("close", "2025-11")
    stack.tick("invoicing")
    stack.wait_until_idle()
    return stack.farebox("invoices")


def leave_rides_in_queues(stack: Stack) -> None:
    """Stops the consumers from the last to the first, so that each queue keeps what the release has put there."""
    rides = {
        "invoicing": [ride("for-invoicing", "ada", 5)],
        "billing": [ride("for-billing", "bob", 40)],
        "ingest": [ride("for-intake", "bob", 50), ride("for-billing", "bob", 40), ride("invoiced", "ada", 20)],
    }
    functions = stack.cloud.client("lambda")
    for queue, messages in rides.items():
        arn = stack.queue_attribute(queue, "QueueArn")
        for trigger in functions.list_event_source_mappings(EventSourceArn=arn)["EventSourceMappings"]:
            if trigger["EventSourceArn"] == arn:
                functions.update_event_source_mapping(UUID=trigger["UUID"], Enabled=False)
        stack.send("ingest", messages)
        wait_for_messages(stack, queue)


def wait_for_messages(stack: Stack, queue: str) -> None:
    eventually(f"messages in {queue}", lambda: waiting(stack)[queue], WAITING[queue])


def waiting(stack: Stack) -> dict[str, int]:
    return {queue: int(stack.queue_attribute(queue, "ApproximateNumberOfMessages")) for queue in WAITING}


def check_plan(stack: Stack) -> None:
    stack.terraform("plan", "-out=upgrade.plan")
    resources = json.loads(stack.terraform("show", "-json", "upgrade.plan"))["resource_changes"]
    keepers = [resource for resource in resources if resource["type"] in KEEP_DATA]
    expect("kinds of resource in the plan", {resource["type"] for resource in keepers}, set(KEEP_DATA))
    # A replacement is a "delete" and a "create".
    lost = [resource["address"] for resource in keepers if "delete" in resource["change"]["actions"]]
    expect("what is replaced or destroyed", lost, [])


def audit_differences(stack: Stack) -> list[int]:
    """Calls the jobs function once more, and gives each count that its audits have reported."""
    stack.invoke("jobs", {"schedule": "jobs"})
    return sorted({line["AuditDifferences"] for line in stack.logs("jobs") if "AuditDifferences" in line})
