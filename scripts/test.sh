#!/usr/bin/env bash
# Sets up .venv with every extra, then runs the Rust and Python tests. Arguments go to pytest.
set -euo pipefail
cd "$(dirname "$0")/.."

[ -x .venv/bin/uv ] || { python3 -m venv .venv && .venv/bin/pip install --quiet uv; }
. .venv/bin/activate
# One test compares with transformers' Trainer. Its accelerate would bring PyTorch into `test`.
uv pip install --quiet --system-certs --editable ".[test,lint,transformer,ginza,dask]" accelerate

cargo test --quiet --workspace --exclude geoloc-bindings
pytest --numprocesses auto --dist loadfile "$@"
