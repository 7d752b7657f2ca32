"""Commands, a payment, an adjustment and the schedule all change invoices, and subscribers hear what came of them."""

from harness import Blueprint, Json, Stack, event, eventually, expect, ride

OWN_STACK = Blueprint({})

# The second zone is 26 hours ahead of the first, so moving to it lets the due date pass.
SETTINGS = 'timezone = "{zone}"\n[invoicing]\ndue_days = 0\n'
ZONE, ZONE_A_DAY_LATER = "Etc/GMT+12", "Pacific/Kiritimati"
KINDS = ("InvoiceCommandCompleted", "InvoiceIssued", "InvoicePaid", "InvoiceOverdue")


def command(number: int, kind: str, **details: object) -> Json:
    return {"commandId": f"cmd-{number}", "invoice": "lost-bike", "command": {"type": kind, **details}}


def run(stack: Stack) -> None:
    stack.configure(SETTINGS.format(zone=ZONE))
    (stack.folder / "contacts.csv").write_text("customerId,name\nada,Ada\n")
    stack.farebox("customers", "import", "contacts.csv")
    with stack.subscriber(*KINDS) as received:

        def heard(kind: str, *fields: str) -> list[list[object]]:
            return sorted([event["data"][field] for field in fields] for event in received() if event["type"] == kind)

        line = command(2, "addLine", description="Lost bike", amount=25_000)
        draft = command(1, "createDraft", customerId="ada", currency="EUR")
        commands: list[Json | str] = [draft, line, line, "unreadable", command(3, "issue"), command(4, "discard")]
        stack.send("commands.fifo", commands, group="lost-bike")
        # The unreadable one may have been a line, so the commands after it wait until it is dismissed.
        eventually("quarantine", lambda: len(stack.quarantined("")), 3)
        [unreadable] = stack.quarantined("unreadable")
        stack.farebox("quarantine", "dismiss", unreadable["id"])
        expect("the retry", stack.farebox("quarantine", "retry", status=3), [{"resolved": 1, "rejected": 1}])
        results = [["cmd-1", "accepted"], ["cmd-2", "accepted"], ["cmd-3", "accepted"], ["cmd-4", "refused"]]
        eventually("results", lambda: heard("InvoiceCommandCompleted", "commandId", "status"), results)
        expect("quarantine", [entry["consumer"] for entry in stack.quarantined("")], ["invoicing-commands"])

        stack.send("ingest", [ride("r-1", "bob", 20)])
        eventually("charges", lambda: stack.charges(""), {"r-1": 100})
        stack.farebox("adjust", "r-1", "--amount", "0.70", "--reason", "Flat tyre")
        stack.farebox("close", "2025-11")
        issued = [["INV-000001", 25_000], ["INV-000002", 70]]
        eventually("issued", lambda: heard("InvoiceIssued", "invoiceNumber", "total"), issued)

        payment = {"paymentId": "p-1", "invoiceNumber": "INV-000002", "amount": 70, "currency": "EUR"}
        stack.send("ingest", [event("PaymentProcessed", payment | {"status": "approved"})] * 2)
        eventually("paid", lambda: heard("InvoicePaid", "invoiceNumber"), [["INV-000002"]])

        stack.configure(SETTINGS.format(zone=ZONE_A_DAY_LATER))

        def overdue_after_a_tick() -> list[list[object]]:
            stack.tick("jobs")
            return heard("InvoiceOverdue", "invoiceNumber")

        # The function may keep the earlier settings for a minute.
        eventually("overdue", overdue_after_a_tick, [["INV-000001"]])

    expect("what is due", sorted(invoice["due"] for invoice in stack.farebox("invoices")), [0, 25_000])
    stack.farebox("audit")
