#!/usr/bin/env python3
"""Count what a sample of rides uses on a stack, and price a million rides of 100,000 customers in one month.

The real functions run against the AWS emulator, behind a proxy that meters each call, and each gets the real output of
the one before: from the ingest queue to the booking, then `farebox --stack close` and its events, then the daily ticks.
On a quiet stack each ride is alone in its batch, and on a busy one all batches are full. Notifications are off.

DynamoDB's units, the events and the functions' logs are counted. The rest is worked out:
- Duration is the CPU time, stretched to the share of a core that the function's memory buys, and --call-ms for each
  call that has to wait for another.
- A message costs one SQS request to send, and a batch one for each ten messages to receive and to delete. Only a busy
  stack's producer sends ten at once. Lambda polls each queue five times in 20 seconds, also when it is empty.
- Everything is stored for the whole month, and all rides are there from its first day.
- The sample is multiplied. That overstates work of a fixed size, such as the audit's sample of customers.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import timedelta

from rig import Json, expect, payloads, run_command
from rig.function import Invocation, published
from rig.plan import planned_resources
from rig.prices import PRICES, Lambda, Usage, of_calls, of_storage
from rig.script import begin, existing, print_table
from rig.services import SERVICES
from rig.stack import Rig, Stack

RIDES, RIDES_FOR_A_CUSTOMER = 1_000_000, 10
DAYS = 30
DAY = timedelta(days=1)
SQS_BATCH = 10
POLLERS, POLL_SECONDS = 5, 20
# Nobody pays here, and notices of overdue invoices are not part of the bill.
SETTINGS = "due_days = 90"


@dataclass(frozen=True)
class Sample:
    stack: Stack
    aws: Lambda
    busy: bool

    def deliver(self, name: str, records: Sequence[Json], batch: int) -> tuple[Usage, list[Json]]:
        with self.stack.function(name) as function:
            invocations = function.run_batches(records, batch)
        return self.aws.usage(name, warm(invocations)), published(invocations)

    def through_queue(self, name: str, records: Sequence[Json], sent_together: int = 1) -> tuple[Usage, list[Json]]:
        batch = self.batch(name)
        usage, entries = self.deliver(name, records, batch)
        taken = sum(2 * math.ceil(len(messages) / SQS_BATCH) for messages in payloads.chunks(records, batch))
        return usage + Usage({"SQS requests": math.ceil(len(records) / sent_together) + taken}), entries

    def batch(self, name: str) -> int:
        return SERVICES[name].batch if self.busy else 1

    def rides(self, rides: Sequence[Json]) -> dict[str, Usage]:
        stack = self.stack
        intake, ended = self.through_queue("intake", stack.queued("ingest", rides), SQS_BATCH if self.busy else 1)
        billing, _ = self.through_queue("billing", stack.routed("billing", ended))
        relay, charged = self.deliver("relay", stack.new_facts(), self.batch("relay"))
        expect("ChargeCreated", sum(entry["DetailType"] == "ChargeCreated" for entry in charged), len(rides))
        invoicing, _ = self.through_queue("invoicing", stack.routed("invoicing", charged))
        # The close would book what is missing, and hide that.
        stack.farebox("audit")
        return {"intake": intake, "billing": billing, "relay": relay, "invoicing's bookings": invoicing}

    def close(self, customers: int) -> Usage:
        stack = self.stack
        run_command(stack.command("close", f"{payloads.MONTH:%Y-%m}"), stack.folder, stack.environment())
        usage = of_calls(stack.proxy.take()[0])
        # A close writes in a burst, so the relay's batches are full on a quiet stack too.
        relay, issued = self.deliver("relay", stack.new_facts(), SERVICES["relay"].batch)
        expect("InvoiceIssued", sum(entry["DetailType"] == "InvoiceIssued" for entry in issued), customers)
        return usage + relay

    def daily_ticks(self) -> list[Usage]:
        """The ticks that finish an audit, on the day that meets the rides and on the next."""
        clock, days = self.stack.clock(timedelta()), []
        with self.stack.function("jobs", clock) as function:
            for later in (timedelta(hours=1), DAY + timedelta(hours=2)):
                clock.set(later)
                days.append(self.aws.usage("jobs", function.tick_until_audited()))
        return days


def warm(invocations: list[Invocation]) -> list[Invocation]:
    """Scaling the sample would multiply its cold start, so that takes the CPU time of the next invocation."""
    if len(invocations) < 2:
        return invocations
    return [replace(invocations[0], cpu_seconds=invocations[1].cpu_seconds), *invocations[1:]]


def month_of_rides(rig: Rig, aws: Lambda, count: int, busy: bool, empty_ticks: Sequence[Usage]) -> dict[str, Usage]:
    customers = count // RIDES_FOR_A_CUSTOMER
    with rig.stack(metered=True) as stack:
        sample, rides = Sample(stack, aws, busy), payloads.rides(count, customers)
        stack.configure(SETTINGS)
        stack.import_contacts(rides)
        stored = stack.stored_bytes()
        steps = sample.rides(rides)
        steps["the close and its events"] = sample.close(customers)
        # What a tick costs on an empty stack does not grow with the rides, and is in the idle month.
        first, later = (day.beyond(empty) for day, empty in zip(sample.daily_ticks(), empty_ticks, strict=True))
        steps["auditing the rides, and adding them to the figures"] = first
        steps["updating the figures on the other days"] = later * (DAYS - 1)
        steps["keeping the records for a month"] = of_storage(stack.stored_bytes() - stored)
        expect("quarantine", stack.farebox("quarantine"), [])
    return {step: usage * (RIDES / count) for step, usage in steps.items()}


def ticks_without_rides(rig: Rig, aws: Lambda) -> list[Usage]:
    with rig.stack(metered=True) as stack:
        stack.configure(SETTINGS)
        return Sample(stack, aws, busy=False).daily_ticks()


def idle_day(rig: Rig, aws: Lambda, name: str) -> Usage:
    """Every tick of the function's schedule, with the clock moved on, so that it decides itself which are due."""
    between = timedelta(seconds=SERVICES[name].seconds_between_ticks())
    with rig.stack(metered=True) as stack:
        stack.configure(SETTINGS)
        clock, ticks = stack.clock(timedelta()), []
        with stack.function(name, clock) as function:
            for number in range(max(1, DAY // between)):
                clock.set(number * between)
                ticks.append(function.tick())
    return (aws.usage(name, ticks) + Usage({"EventBridge Scheduler invocations": len(ticks)})) * (
        DAY / (between * len(ticks))
    )


def idle_month(rig: Rig, aws: Lambda) -> Usage:
    planned = planned_resources(rig.cloud)
    scheduled = [name for name, service in SERVICES.items() if service.schedule and not service.optional]
    expect("schedules", len(scheduled), planned["aws_scheduler_schedule"])
    standing = {
        "CloudWatch alarms": planned["aws_cloudwatch_metric_alarm"],
        "CloudWatch dashboards": planned["aws_cloudwatch_dashboard"],
        "SQS requests": planned["queue_mapping"] * POLLERS * DAYS * DAY.total_seconds() / POLL_SECONDS,
    }
    return sum((idle_day(rig, aws, name) * DAYS for name in scheduled), Usage(standing))


def print_bill(title: str, columns: dict[str, Usage]) -> None:
    def cells(name: str, amount: float) -> list[str]:
        return [f"{amount:,.0f}" if amount >= 100 else f"{amount:.3g}", f"${amount * PRICES[name]:.2f}"]

    used = [name for name in PRICES if any(usage[name] for usage in columns.values())]
    rows = [[name, *(cell for usage in columns.values() for cell in cells(name, usage[name]))] for name in used]
    total = ["total", *(cell for usage in columns.values() for cell in ("", f"${usage.dollars():.2f}"))]
    print_table([title, *(cell for column in columns for cell in (column, "cost"))], [*rows, total])
    print()


def print_steps(stacks: dict[str, dict[str, Usage]]) -> None:
    def cells(usage: Usage) -> list[str]:
        writes, reads = (usage[f"DynamoDB {kind} units"] / RIDES for kind in ("write", "read"))
        return [f"{writes:.2f}", f"{reads:.2f}", f"${usage.dollars():.2f}"]

    parts = ("write units for each ride", "read units for each ride", "cost of a million")
    rows = [[step, *(cell for steps in stacks.values() for cell in cells(steps[step]))] for step in stacks["busy"]]
    print_table(["step", *(f"{column}: {part}" for column in stacks for part in parts)], rows)
    print()


def main() -> None:
    parser = begin(__doc__, "openssl", "faketime", "terraform")
    parser.add_argument("functions", type=existing, help="the folder with each function's NAME/bootstrap")
    parser.add_argument("farebox", type=existing, help="the program, with the feature aws")
    parser.add_argument("--rides", type=int, default=1000, help="in the sample")
    parser.add_argument("--call-ms", type=float, default=20, help="what a call to AWS is taken to last")
    options = parser.parse_args()
    if options.rides < (least := RIDES_FOR_A_CUSTOMER * max(service.batch for service in SERVICES.values())):
        parser.error(f"with fewer than {least} rides a batch repeats customers, which makes it cheaper")
    aws = Lambda(options.call_ms / 1000)
    with Rig.start(options.farebox, options.functions) as rig:
        idle, empty_ticks = idle_month(rig, aws), ticks_without_rides(rig, aws)
        stacks = {
            column: month_of_rides(rig, aws, options.rides, column == "busy", empty_ticks)
            for column in ("quiet", "busy")
        }
    print_bill("a million rides", {column: sum(steps.values(), Usage()) for column, steps in stacks.items()})
    print_steps(stacks)
    print_bill("a month with no rides", {"amount": idle})


if __name__ == "__main__":
    main()
