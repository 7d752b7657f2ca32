import json
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

ROOT = Path(__file__).resolve().parents[3]
# The same selection as in .ci/run: another one would change features, and compile the SDK again.
BUILD = ["cargo", "build", "--workspace", "--all-features", "--bins", "--test", "aws"]


@dataclass(frozen=True)
class Programs:
    """Debug builds for this machine, and the source that they were built from."""

    farebox: Path
    aws_tests: Path
    functions: dict[str, Path]
    packages: Path
    source: Path = ROOT

    @staticmethod
    def build(folder: Path, source: Path = ROOT, cargo_options: Sequence[str] = ()) -> "Programs":
        command = [*BUILD, *cargo_options, "--message-format=json-render-diagnostics"]
        output = subprocess.run(command, cwd=source, stdout=subprocess.PIPE, check=True).stdout
        built = [message for message in map(json.loads, output.splitlines()) if message.get("executable")]
        programs = {message["target"]["name"]: Path(message["executable"]) for message in built}
        functions = {name: program for name, program in programs.items() if (source / "functions" / name).is_dir()}
        for name, program in functions.items():
            package(program, folder / "packages" / name / "bootstrap.zip")
        return Programs(programs["farebox"], programs["aws"], functions, folder / "packages", source)


def package(program: Path, archive: Path) -> None:
    archive.parent.mkdir(parents=True, exist_ok=True)
    entry = ZipInfo("bootstrap")
    entry.external_attr = 0o100755 << 16
    with ZipFile(archive, "w") as zipped:
        zipped.writestr(entry, program.read_bytes(), ZIP_DEFLATED, compresslevel=1)
