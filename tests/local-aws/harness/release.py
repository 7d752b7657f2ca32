"""An earlier release, built from this repository's history."""

import io
import json
import subprocess
import tarfile
from pathlib import Path

from .checks import Skipped
from .programs import ROOT, Programs

# Cargo names a crate's output by its path within the workspace and its profile, so the release's crates would pass
# for today's. Every one of them depends on the contract, and so gets another name along with it.
OWN_OUTPUT = ["--config", "profile.dev.package.farebox-contract.codegen-units=255"]


def build_release(commit: str, folder: Path) -> Programs:
    """Builds in cargo's usual build folder, which saves each dependency whose features have not changed since."""
    archive = subprocess.run(["git", "archive", commit], cwd=ROOT, capture_output=True)
    if archive.returncode != 0:
        raise Skipped(f"this checkout does not have commit {commit[:7]}; `git fetch --unshallow` may bring it")
    describe = ["cargo", "metadata", "--no-deps", "--format-version=1"]
    workspace = json.loads(subprocess.run(describe, cwd=ROOT, stdout=subprocess.PIPE, check=True).stdout)
    home = Path(workspace["target_directory"]) / "released" / commit
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(home / "source", filter="data")
    build_folder = ["--config", f"build.build-dir={json.dumps(workspace['build_directory'])}"]
    options = ["--locked", "--target-dir", str(home / "target"), *build_folder, *OWN_OUTPUT]
    return Programs.build(folder, home / "source", options)
