#!/usr/bin/env bash
# Sets up .venv with every extra, then runs the Rust and Python tests. Arguments go to pytest.
set -euo pipefail
cd "$(dirname "$0")/.."

[ -x .venv/bin/uv ] || { python3 -m venv .venv && .venv/bin/pip install --quiet uv; }
. .venv/bin/activate
uv pip install --quiet --system-certs --editable ".[test,lint,transformer,ginza,dask]"

cargo test --quiet --workspace --exclude geoloc-bindings
pytest --numprocesses auto --dist loadfile "$@"
