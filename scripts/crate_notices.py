"""Write NOTICE-CRATES, the licences of the Rust crates that are compiled into the extension.

With --check, fail if that file lacks a crate that we depend on directly. Crates further down come
and go with other people's patch releases, so the release workflow writes the file afresh.
"""

import argparse
import json
import re
import subprocess
import sys
from collections import defaultdict
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
NOTICES = ROOT / "NOTICE-CRATES"
HEADER = """\
The extension module of geoloc_rs contains the Rust standard library (MIT OR Apache-2.0, copyright
The Rust Project Developers) and the crates below. Where a crate offers a choice that includes the
MIT licence, we use it under that one. scripts/crate_notices.py writes this file.
"""
LICENCE_FILE = re.compile("licen[cs]e|copying|copyright|notice", re.IGNORECASE)

Crate = dict[str, Any]


def cargo(*arguments: str) -> str:
    """What a Cargo command prints."""
    return subprocess.check_output(["cargo", "--quiet", *arguments], cwd=ROOT, encoding="utf-8")


def bundled_crates() -> tuple[list[Crate], set[str]]:
    """Other people's crates in the extension, and the names of those that ours ask for."""
    edges = ["--edges", "normal,no-proc-macro", "--target", "all", "--prefix", "none"]
    tree = cargo("tree", "--package", "geoloc-bindings", *edges)
    linked = {tuple(line.split()[:2]) for line in tree.splitlines()}
    packages = json.loads(cargo("metadata", "--format-version", "1"))["packages"]
    crates = [crate for crate in packages if (crate["name"], f"v{crate['version']}") in linked]
    ours = [crate for crate in crates if crate["source"] is None]
    direct = {d["name"] for crate in ours for d in crate["dependencies"] if d["kind"] is None}
    return [crate for crate in crates if crate["source"]], direct


def licence_texts(crate: Crate) -> list[str]:
    """The licence files that a crate ships, without the Apache one where MIT may be chosen."""
    folder = Path(crate["manifest_path"]).parent
    files = sorted(file for file in folder.iterdir() if LICENCE_FILE.match(file.name))
    if any("MIT" in file.name.upper() for file in files):
        files = [file for file in files if "APACHE" not in file.name.upper()]
    texts = [file.read_text("utf-8").strip() for file in files if file.is_file()]
    authors = ", ".join(crate["authors"]) or "its authors"
    return texts or [f"Copyright {authors}, under {crate['license']}. It ships no licence file."]


def notices(crates: list[Crate]) -> str:
    """A list of the crates, and then each distinct licence text once."""
    listed = sorted({f"  {crate['name']}: {crate['license']}" for crate in crates})
    users = defaultdict(set)
    for crate in crates:
        for text in licence_texts(crate):
            users[text].add(crate["name"])
    sections = [f"==== {', '.join(sorted(names))}\n\n{text}\n" for text, names in users.items()]
    return "\n".join([HEADER, *listed, "", *sorted(sections)])


def main() -> None:
    """Write or check the file."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true")
    check = parser.parse_args().check
    crates, direct = bundled_crates()
    if not check:
        NOTICES.write_text(notices(crates), "utf-8", newline="\n")
        return
    text = NOTICES.read_text("utf-8")
    missing = {crate["name"] for crate in crates if f"\n  {crate['name']}: " not in text}
    if missing:
        print(f"{NOTICES.name} lacks {', '.join(sorted(missing))}; run scripts/crate_notices.py")
    sys.exit(bool(missing & direct))


if __name__ == "__main__":
    main()
