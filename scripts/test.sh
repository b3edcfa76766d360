#!/usr/bin/env bash
# Sets up .venv, then runs the Rust and Python tests: scripts/test.sh [--extras] [PYTEST ARGUMENTS]
# --extras also installs PyTorch, GiNZA, Dask and the linters, which take several gigabytes.
set -euo pipefail
cd "$(dirname "$0")/.."

[ -x .venv/bin/uv ] || { python3 -m venv .venv && .venv/bin/pip install --quiet uv; }
. .venv/bin/activate
packages=(--editable ".[test,serve,osm]")
if [ "${1:-}" = --extras ]; then
    shift
    # One test compares with transformers' Trainer, whose accelerate would bring PyTorch into `test`.
    packages=(--editable ".[test,lint,transformer,ginza,dask,serve,osm]" accelerate)
fi
uv pip install --quiet --system-certs "${packages[@]}"

cargo test --quiet --workspace --exclude geoloc-bindings
pytest --numprocesses auto --dist loadfile "$@"
