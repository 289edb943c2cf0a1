#!/usr/bin/env bash
# Gradescope copies this to /autograder, and runs it for each submission.
set -euo pipefail
cd "$(dirname "$0")"
[ -f arena ] || cd source

mapfile -t flags < flags.txt
mkdir -p ../results
# If the machine fails there is no result, so Gradescope reports an error and not a mark of 0.
./arena grade ../submission --format gradescope "${flags[@]}" > ../results/results.part
mv ../results/results.part ../results/results.json
