#!/usr/bin/env python3
"""Plant real bugs in a scratch copy, one at a time, and show that the simulation catches each."""

import argparse
import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SCRATCH = ROOT / "target/planted"


@dataclass(frozen=True)
class Bug:
    name: str
    file: str
    right: str
    wrong: str


BUGS = [
    Bug(
        "a charge is stored without its condition",
        "services/billing/src/handlers/recorder.rs",
        "CHARGES.insert(charge_key(offer.rental()), &offer.charge)",
        "CHARGES.put(charge_key(offer.rental()), &offer.charge, 1, farebox_platform::store::Condition::Always)",
    ),
    Bug(
        "intake ignores an entry that the bus failed",
        "services/intake/src/lib.rs",
        ".map(Outcome::from)",
        ".map(|_| Outcome::Done(()))",
    ),
    Bug(
        "a message is dropped when quarantine cannot store it",
        "platform/src/quarantine.rs",
        "Err(fault) => *outcome = Outcome::Retry(fault.clone()),",
        "Err(_) => {}",
    ),
    Bug(
        "a close takes a month's last line again",
        "services/invoicing/src/records/invoiced.rs",
        ".map_or(1, |range| range.last + 1)",
        ".map_or(1, |range| range.last)",
    ),
    Bug(
        "an older revision replaces a newer one",
        "services/invoicing/src/handlers/book.rs",
        "before.line.revision < usage.revision",
        "before.line.revision != usage.revision",
    ),
    Bug(
        "a rebuild overwrites a newer snapshot",
        "services/invoicing/src/handlers/rebuild.rs",
        "Condition::AtMost(version)",
        "Condition::Always",
    ),
    Bug(
        "a message is sent although a rival holds the claim",
        "services/notifications/src/ledger.rs",
        "return Ok(stored.filter(|stored| stored.value == next));",
        "return Ok(stored);",
    ),
    Bug(
        "an expired claim is sent again",
        "services/notifications/src/ledger.rs",
        "> CLAIM_LIFETIME => Status::Unknown",
        "> CLAIM_LIFETIME => Status::Waiting",
    ),
    Bug(
        "a repricing goes on under settings that were replaced",
        "services/billing/src/handlers/adjust.rs",
        ".chain([settings.still_newest()])",
        ".chain([])",
    ),
    Bug(
        "a credit keeps the tax that its line was billed with",
        "services/invoicing/src/rules/credit.rs",
        "discount_percent: item.discount_percent, tax }",
        "discount_percent: item.discount_percent, tax: item.tax }",
    ),
    Bug(
        "a credit does not follow its ride to another currency or tax",
        "services/invoicing/src/rules/corrections.rs",
        "net.rides < 0 && was_billed",
        "net.rides < -1 && was_billed",
    ),
    Bug(
        "a command overtakes one that is in quarantine",
        "services/invoicing/src/handlers/commands/queue.rs",
        "self.refuse_out_of_turn(request).await?;",
        "",
    ),
    Bug(
        "a local cursor moves past an event that was not delivered",
        "adapters/local/src/cursor.rs",
        "*position < stuck_at",
        "*position <= stuck_at",
    ),
    Bug(
        "a local cursor moves past the batch that is read ahead",
        "adapters/local/src/cursor.rs",
        "            self.deliver(consumer, current, last_position)",
        "            self.deliver(consumer, current, next_last_position)",
    ),
    Bug(
        "a repricing does not wait for cached settings",
        "operations/src/admin/config.rs",
        "if !runtime.guards_commits {",
        "if false {",
    ),
]


def simulate(seeds: int) -> subprocess.CompletedProcess[str]:
    command = [
        "cargo",
        "run",
        "--quiet",
        "--package",
        "farebox-simulation",
        "--example",
        "seeds",
        "--",
        "0",
        str(seeds),
    ]
    environment = os.environ | {"CARGO_TARGET_DIR": str(SCRATCH / "target")}
    return subprocess.run(command, cwd=SCRATCH / "source", env=environment, capture_output=True, text=True)


def is_caught(bug: Bug, seeds: int) -> bool:
    file = SCRATCH / "source/shared" / bug.file
    original = file.read_text()
    file.write_text(original.replace(bug.right, bug.wrong))
    ran = simulate(seeds)
    file.write_text(original)
    caught = ran.stdout.startswith("seed ")
    print(f"{bug.name}\n    {ran.stdout.splitlines()[0][:150] if caught else 'NOT CAUGHT ' + ran.stderr}", flush=True)
    return caught


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=1000, help="the most that are played for each bug")
    parser.add_argument("--check", action="store_true", help="only check that each bug still fits the code")
    options = parser.parse_args()
    if misfits := [bug.name for bug in BUGS if (ROOT / "shared" / bug.file).read_text().count(bug.right) != 1]:
        sys.exit(f"These no longer fit the code: {misfits}")
    if options.check:
        return 0
    shutil.rmtree(SCRATCH / "source", ignore_errors=True)
    ignored = shutil.ignore_patterns("target", ".git", ".terraform")
    shutil.copytree(ROOT, SCRATCH / "source", ignore=ignored, copy_function=shutil.copy)
    caught = sum(is_caught(bug, options.seeds) for bug in BUGS)
    print(f"{caught} of {len(BUGS)} bugs were caught")
    return 0 if caught == len(BUGS) else 1


if __name__ == "__main__":
    sys.exit(main())
