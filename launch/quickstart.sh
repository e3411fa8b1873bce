#!/usr/bin/env bash
# Installs truce-jax, shows it telling, checking and reporting, and then trains a small model.
# Usage: launch/quickstart.sh [WORKDIR]    (default: runs/quickstart)
set -euo pipefail
source "$(dirname "$0")/environment.sh"
use_environment
workdir="${1:-$root/runs/quickstart}"
heading() { printf '\n== %s\n\n' "$1"; }

prices="$(python -c 'from matplotlib import cbook; print(cbook.get_sample_data("Stocks.csv", False))')"
heading "It tells: matplotlib's share prices"
truce-caption "$prices" --column=ADBE

for language in en fr; do
  heading "It tells: a day in a simulated household ($language)"
  truce-narrate "$root/narrative/examples/simulated_household.csv" \
    --domain=adl --day=2024-03-20 --lang="$language"
done

heading "It checks: one true sentence, and one false"
# The status is 3 where a sentence is contradicted.
truce-check "$prices" --text="IBM rose from 1990 to 2022. ADBE peaked in 2020." || [ $? = 3 ]

heading "It reports: made-up orders, with fewer from the West in June"
python - <<'PYTHON' | truce-report -
import datetime, random

random.seed(0)
print("date,region,channel,sales")
for day in range(181):
    date = datetime.date(2025, 1, 1) + datetime.timedelta(day)
    for region in ["North", "South", "East", "West"] * 10:
        if not (region == "West" and date.month == 6 and random.random() < 0.6):
            print(date, region, random.choice(["web", "shop"]), random.randint(10, 90), sep=",")
PYTHON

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

heading "To use the commands yourself: source ${TRUCE_VENV:-$root/.venv}/bin/activate"
