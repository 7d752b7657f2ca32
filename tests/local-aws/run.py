#!/usr/bin/env python3
"""Apply the Terraform module to an AWS emulator on loopback, and run scenarios against the real functions.

Each file in scenarios/ has a function `run(stack)`. It gets the shared stack, or a new one where it
defines `OWN_STACK = Blueprint(...)`. One with `ONLY_WHEN_NAMED = True` is left out by default.
Needs cargo, terraform and the packages in requirements.txt.
"""

import argparse
import importlib
import secrets
import signal
import sys
import time
import traceback
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext, suppress
from pathlib import Path

from harness import Blueprint, Cloud, Programs, Skipped, Stack

SCENARIOS = sorted(file.stem for file in (Path(__file__).parent / "scenarios").glob("*.py"))
SHARED_STACK = "local"
SHARED_BLUEPRINT = Blueprint({"use_builtin_tariff": True})


def default_scenarios() -> list[str]:
    return [name for name in SCENARIOS if not hasattr(importlib.import_module(f"scenarios.{name}"), "ONLY_WHEN_NAMED")]


def run_scenarios(cloud: Cloud, programs: Programs, names: list[str]) -> bool:
    scenarios = {name: importlib.import_module(f"scenarios.{name}") for name in names}
    # An apply mostly waits, so all stacks go up side by side.
    with ThreadPoolExecutor() as pool:
        shared = pool.submit(Stack.deploy, cloud, programs, SHARED_STACK, SHARED_BLUEPRINT)
        own = {
            name: pool.submit(Stack.deploy, cloud, programs, f"{SHARED_STACK}-{secrets.token_hex(3)}", module.OWN_STACK)
            for name, module in scenarios.items()
            if hasattr(module, "OWN_STACK")
        }
    shared.result()
    passed = True
    for name, module in scenarios.items():
        began = time.monotonic()
        try:
            module.run(own.get(name, shared).result())
            verdict = "ok"
        except Skipped as reason:
            verdict = f"skipped: {reason}"
        except Exception:
            traceback.print_exc()
            passed, verdict = False, "FAILED"
        print(f"{name}: {verdict} ({time.monotonic() - began:.0f} s)", flush=True)
    if not passed:
        print(f"The emulator's log ends:\n{cloud.end_of_log()}", file=sys.stderr)
    return passed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("scenarios", nargs="*", metavar="SCENARIO", help=f"any of: {', '.join(SCENARIOS)}")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--up", action="store_true", help="keep the emulator and the shared stack up until Ctrl-C")
    mode.add_argument("--on", type=Path, metavar="FOLDER", help="rebuild, and run on the emulator that --up keeps")
    options = parser.parse_args()
    if unknown := sorted(set(options.scenarios) - set(SCENARIOS)):
        parser.error(f"no scenario {', '.join(unknown)}; there are {', '.join(SCENARIOS)}")
    # Leaving by an exception stops the emulator too.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))

    with nullcontext(Cloud.running_in(options.on)) if options.on else Cloud.start() as cloud:
        programs = Programs.build(cloud.folder)
        passed = run_scenarios(cloud, programs, options.scenarios or ([] if options.up else default_scenarios()))
        if options.up:
            print(f'The stack "{SHARED_STACK}" is up until Ctrl-C. In another terminal:')
            print(f"  {sys.argv[0]} --on {cloud.folder} SCENARIO")
            print(f"  . {cloud.folder}/env && {programs.farebox} --stack {SHARED_STACK} charges", flush=True)
            with suppress(KeyboardInterrupt):
                signal.pause()
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
