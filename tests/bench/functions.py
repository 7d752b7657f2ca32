#!/usr/bin/env python3
"""Measure cold start, memory, CPU and DynamoDB calls of each function. Fails if one outgrows its memory.

The script plays Lambda, and the AWS emulator holds the state, behind TLS. Each row is a new process, which gets the
real output of the function before it. The emulator is far slower than DynamoDB, so the cold start is also given
without the time that it took. Where a row has several invocations, CPU and calls are those of all but the first.
The ticks of a close count together, and their records are the rides.
"""

import json
import sys
from base64 import b64decode
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from rig import Json, expect, payloads
from rig.function import Invocation, published
from rig.payloads import MONTH, chunks, compact, from_gateway
from rig.proxy import dynamodb_calls, seconds_waited
from rig.script import begin, existing, print_table
from rig.services import SERVICES
from rig.stack import Rig, Stack

MAX_PAYLOAD = 6 * 1024 * 1024
MAX_POSTED_EVENTS = 1000
MAX_PAGE = 200
NOTIFY = '[notifications]\nenabled = true\nemail = "log"\n'
HEAD = [
    *("function", "case", "cold start to first answer", "without the emulator's time"),
    *("peak memory", "of", "CPU for each record", "DynamoDB calls for each invocation"),
]


@dataclass(frozen=True)
class Sizes:
    batches: int
    payload: int
    customers: int
    fleet_rides: int


@dataclass(frozen=True)
class Row:
    function: str
    case: str
    invocations: list[Invocation]
    # In each invocation. For the ticks of one close, in all of them together.
    records: int
    peak_mib: float
    one_job: bool = False

    def cells(self) -> list[str]:
        first, *later = self.invocations
        counted = self.invocations if self.one_job or not later else later
        records = self.records * (1 if self.one_job else len(counted))
        return [
            self.function,
            self.case,
            f"{first.seconds * 1000:,.0f} ms",
            f"{(first.seconds - seconds_waited(first.calls)) * 1000:,.0f} ms",
            f"{self.peak_mib:.1f} MiB",
            str(SERVICES[self.function].memory),
            f"{sum(one.cpu_seconds for one in counted) / records * 1e6:,.0f} µs",
            f"{sum(dynamodb_calls(one.calls) for one in counted) / len(counted):,.1f}",
        ]


def measure(stack: Stack, name: str, case: str, events: Sequence[Json], records: int) -> Row:
    with stack.function(name) as function:
        return Row(name, case, [function.run(event) for event in events], records, function.peak_mib())


def measure_batches(stack: Stack, name: str, case: str, records: Sequence[Json], size: int | None = None) -> Row:
    size = size or SERVICES[name].batch
    events = [{"Records": batch} for batch in chunks(records, size)]
    row = measure(stack, name, f"{size:,} {case}", [event for event in events if len(event["Records"]) == size], size)
    # A short last batch would spoil the averages, but the checks count on it.
    rest = stack.deliver(name, records[len(row.invocations) * size :], size)
    row.invocations[-1].published.extend(published(rest))
    return row


def expect_events(row: Row, kind: str, rides: Sequence[Json]) -> list[Json]:
    entries = published(row.invocations)
    found = [json.loads(entry["Detail"])["data"]["rentalId"] for entry in entries if entry["DetailType"] == kind]
    expect(f"the rentals of {kind}", sorted(found), sorted(ride["rentalId"] for ride in rides))
    return entries


def expect_booked(stack: Stack, rides: Sequence[Json]) -> None:
    """The audit compares billing's counts with its charges, and those with what invoicing has booked."""
    expect("rides counted", sum(customer["rides"] for customer in stack.farebox("customers")), len(rides))
    expect("quarantine", stack.farebox("quarantine"), [])
    stack.farebox("audit")


def full_batches(stack: Stack, sizes: Sizes, one_customer: bool = False) -> Iterator[Row]:
    count = sizes.batches * SERVICES["billing"].batch
    rides = payloads.rides(count, 1 if one_customer else count)
    case = "rides of one customer" if one_customer else "new rides"
    stack.configure()
    intake = measure_batches(stack, "intake", "rides", stack.queued("ingest", rides))
    ended = stack.routed("billing", expect_events(intake, "RentalEnded", rides))
    yield from [] if one_customer else [intake]
    yield measure_batches(stack, "billing", case, ended)
    relay = measure_batches(stack, "relay", "charges", stack.new_facts())
    charged = stack.routed("invoicing", expect_events(relay, "ChargeCreated", rides))
    yield from [] if one_customer else [relay]
    yield measure_batches(stack, "invoicing", case, charged)
    if not one_customer:
        yield measure_batches(stack, "billing", "duplicates", ended)
        yield measure_batches(stack, "invoicing", "duplicates", charged)
        expect("facts from duplicates", stack.new_facts(), [])
    expect_booked(stack, rides)


def one_customer(stack: Stack, sizes: Sizes) -> Iterator[Row]:
    return full_batches(stack, sizes, one_customer=True)


def payload_bytes(records: Sequence[Json]) -> int:
    return len(compact({"Records": records}))


def many_records(stack: Stack, sizes: Sizes) -> Iterator[Row]:
    """What a function gets where its descriptor's batch is raised."""

    def largest(name: str, records: Sequence[Json]) -> Row:
        fit = (sizes.payload - payload_bytes([])) // max(len(compact(record)) + 1 for record in records)
        expect(f"there are enough records to fill {name}'s payload", fit <= len(records), True)
        return measure_batches(stack, name, f"records in {payload_bytes(records[:fit]) / 2**20:.1f} MB", records, fit)

    # No record is smaller than this.
    count = sizes.payload // 750
    rides = payloads.rides(count, count // 10)
    stack.configure()
    yield (row := largest("intake", stack.queued("ingest", rides)))
    yield largest("billing", stack.routed("billing", expect_events(row, "RentalEnded", rides)))
    yield (row := largest("relay", stack.new_facts()))
    yield largest("invoicing", stack.routed("invoicing", expect_events(row, "ChargeCreated", rides)))
    expect_booked(stack, rides)


def large_records(stack: Stack, sizes: Sizes) -> Iterator[Row]:
    """Each message of a full batch carries a track, in a field that farebox does not know. No stored fact has one."""

    def largest(name: str, records: Sequence[Json]) -> Row:
        point, padded = [50.93753, 6.96028], []
        for record in records:
            message = json.loads(record["body"])
            data = message["detail"]["data"] if "detail" in message else message
            data["track"] = []
            spare = sizes.payload // SERVICES[name].batch - payload_bytes([record | {"body": compact(message)}])
            data["track"] = [point] * (spare // (len(compact(point)) + 1))
            padded.append(record | {"body": compact(message)})
        megabytes = payload_bytes(padded[: SERVICES[name].batch]) / 2**20
        return measure_batches(stack, name, f"records in {megabytes:.1f} MB", padded)

    count = max(SERVICES[name].batch for name in ("intake", "billing", "invoicing"))
    rides = payloads.rides(count, count)
    stack.configure()
    yield (row := largest("intake", stack.queued("ingest", rides)))
    yield largest("billing", stack.routed("billing", expect_events(row, "RentalEnded", rides)))
    yield largest("invoicing", stack.routed("invoicing", stack.relay()))
    expect_booked(stack, rides)


def close_by_ticks(stack: Stack, case: str, rides: Sequence[Json]) -> Row:
    # A tick closes only the months since `auto_close` was turned on.
    stack.configure("auto_close = true", clock=stack.clock(MONTH + timedelta(days=1) - datetime.now(UTC)))
    stack.import_contacts(rides)
    stack.charge(rides)
    stack.deliver("invoicing", stack.routed("invoicing", stack.relay()))
    with stack.function("jobs") as function:
        row = Row("jobs", case, function.tick_until_audited(), len(rides), function.peak_mib(), one_job=True)
    invoices = stack.farebox("invoices")
    customers = sorted({ride["customerId"] for ride in rides})
    expect("invoiced customers", sorted(invoice["customerId"] for invoice in invoices), customers)
    charged = sum(charge["amount"] for charge in stack.farebox("charges"))
    expect("the invoices' total", sum(invoice["total"] for invoice in invoices), charged)
    # Only now, or the audit would wait for the invoices' messages.
    stack.configure(more=NOTIFY)
    return row


def notify(stack: Stack, case: str, kind: str, records: Sequence[Json]) -> Row:
    row = measure_batches(stack, "notifications", case, records, min(len(records), SERVICES["notifications"].batch))
    statuses = [entry["status"] for entry in stack.farebox("notifications") if entry["kind"] == kind]
    expect(f"the messages of the kind {kind}", statuses, ["sent"] * len(records))
    return row


def ask(stack: Stack, case: str, requests: Sequence[Json], records: int = 1) -> tuple[Row, list[bytes]]:
    row, bodies = measure(stack, "api", case, requests, records), []
    for answer in (invocation.answer for invocation in row.invocations):
        expect(f"the status of {answer['body']:.300}", answer["statusCode"], 200)
        bodies.append(b64decode(answer["body"]) if answer["isBase64Encoded"] else answer["body"].encode())
    return row, bodies


def ask_for_pdfs(stack: Stack, case: str, count: int) -> Row:
    numbers = [invoice["number"] for invoice in stack.farebox("invoices")[:count]]
    row, pdfs = ask(stack, case, [from_gateway("GET", "/v1/invoice/pdf", invoice=number) for number in numbers])
    expect("the PDFs", [pdf[:5] for pdf in pdfs], [b"%PDF-"] * len(numbers))
    return row


def small_invoices(stack: Stack, sizes: Sizes) -> Iterator[Row]:
    rides = payloads.rides(sizes.customers * 2, sizes.customers)
    yield close_by_ticks(stack, f"ticks that close and audit {sizes.customers:,} customers of 2 rides", rides)
    issued = stack.routed("notifications", stack.relay())[: sizes.batches * SERVICES["notifications"].batch]
    yield notify(stack, "invoices with their PDFs", "invoice", issued)
    yield ask_for_pdfs(stack, "an invoice's PDF", sizes.batches)


def large_invoice(stack: Stack, sizes: Sizes) -> Iterator[Row]:
    rides, of = payloads.rides(sizes.fleet_rides, 1), f"{sizes.fleet_rides:,} rides"
    yield close_by_ticks(stack, f"ticks that close and audit one customer of {of}", rides)
    yield notify(stack, f"invoice of {of}, with its PDF", "invoice", stack.routed("notifications", stack.relay()))
    yield ask_for_pdfs(stack, f"the PDF of an invoice of {of}", 1)
    length = min(MAX_PAGE, len(rides))
    request = from_gateway("GET", "/v1/charges", customerId=rides[0]["customerId"], limit=length)
    row, pages = ask(stack, f"a list of {length} charges", [request] * sizes.batches, length)
    expect("the lists' lengths", {len(json.loads(page)["items"]) for page in pages}, {length})
    yield row


def receipts(stack: Stack, sizes: Sizes) -> Iterator[Row]:
    count = sizes.batches * SERVICES["notifications"].batch
    # Only a recent ride gets a receipt.
    rides = payloads.rides(count, count, datetime.now(UTC) - timedelta(hours=4), timedelta(hours=1))
    stack.configure(more=NOTIFY)
    stack.import_contacts(rides)
    stack.charge(rides)
    yield notify(stack, "receipts", "receipt", stack.routed("notifications", stack.relay()))


def posted_rides(stack: Stack, sizes: Sizes) -> Iterator[Row]:
    rides = payloads.rides(sizes.batches * MAX_POSTED_EVENTS, MAX_POSTED_EVENTS)
    stack.configure()
    requests = [from_gateway("POST", "/v1/events", batch) for batch in chunks(rides, MAX_POSTED_EVENTS)]
    row, _ = ask(stack, f"{MAX_POSTED_EVENTS:,} posted rides", requests, MAX_POSTED_EVENTS)
    expect_events(row, "RentalEnded", rides)
    yield row


CASES: dict[str, Callable[[Stack, Sizes], Iterator[Row]]] = {
    "full-batches": full_batches,
    "one-customer": one_customer,
    "receipts": receipts,
    "posted-rides": posted_rides,
    "large-records": large_records,
    "many-records": many_records,
    "small-invoices": small_invoices,
    "large-invoice": large_invoice,
}


def main() -> None:
    parser = begin(__doc__, "openssl", "faketime")
    parser.add_argument("functions", type=existing, help="the folder with each function's NAME/bootstrap")
    parser.add_argument("farebox", type=existing, help="the program, with the feature aws")
    parser.add_argument("--case", action="append", choices=CASES, help="may be repeated; by default all")
    parser.add_argument("--batches", type=int, default=6, help="for each row that has several")
    parser.add_argument("--payload", type=int, default=MAX_PAYLOAD, help="bytes in the largest batch")
    parser.add_argument("--customers", type=int, default=300, help="in the close of many")
    parser.add_argument("--fleet-rides", type=int, default=10_000, help="in the close of one customer")
    options = parser.parse_args()
    sizes = Sizes(options.batches, options.payload, options.customers, options.fleet_rides)
    too_large = []

    def rows(rig: Rig) -> Iterator[list[str]]:
        for case in options.case or CASES:
            with rig.stack() as stack:
                for row in CASES[case](stack, sizes):
                    if row.peak_mib > SERVICES[row.function].memory:
                        too_large.append(f"{row.function} outgrows its memory with: {row.case}")
                    yield row.cells()

    with Rig.start(options.farebox, options.functions) as rig:
        print_table(HEAD, rows(rig))
    sys.exit("\n".join(too_large) or None)


if __name__ == "__main__":
    main()
