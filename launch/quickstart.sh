#!/usr/bin/env bash
# Installs truce-jax, trains and evaluates a small model, captions real prices and narrates a day.
# Usage: launch/quickstart.sh [WORKDIR]    (default: runs/quickstart)
set -euo pipefail
source "$(dirname "$0")/environment.sh"
use_environment
workdir="${1:-$root/runs/quickstart}"
heading() { printf '\n== %s\n\n' "$1"; }

heading "Training on generated series"
if [ -f "$workdir/config.json" ]; then  # An earlier run goes on with its own config.
  truce-train --workdir="$workdir"
else
  truce-train --config=generated_fast --workdir="$workdir"
fi

heading "Its scores on series that it has not seen, and some of its captions"
truce-eval --workdir="$workdir"
python - "$workdir/eval/test/predictions.jsonl" <<'PYTHON'
import itertools, json, sys

print()
with open(sys.argv[1], encoding="utf-8") as lines:
    for row in map(json.loads, itertools.islice(lines, 8)):
        print(*(f"{value:3.0f}" for value in row["series"]), " ", row["caption"])
PYTHON

heading "The bundled model, on matplotlib's share prices"
truce-caption "$(python -c 'from matplotlib import cbook; print(cbook.get_sample_data("Stocks.csv", False))')"

for language in en fr; do
  heading "A day in a simulated household ($language)"
  truce-narrate "$root/narrative/examples/simulated_household.csv" \
    --domain=adl --day=2024-03-20 --lang="$language"
done

heading "To use the commands yourself: source ${TRUCE_VENV:-$root/.venv}/bin/activate"
