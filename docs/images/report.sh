#!/bin/sh
# Remakes report.png from a real match. Needs chromium and pngquant, and looks best with the font
# Inter (Debian's fonts-inter). ARENA names a built arena to use.
set -eu
cd "$(dirname "$0")/../.."
checkout=$PWD

[ -n "${ARENA-}" ] || cargo build --release --bin arena
arena=${ARENA:-${CARGO_TARGET_DIR:-target}/release/arena}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

cat >"$work/spring-cup.yaml" <<MANIFEST
games: 20
ranking: relative
contestants:
  - {builtin: dellacherie, recent_winner: true}
  - {builtin: bcts}
  - {builtin: dt10}
  - {builtin: dt20}
  - {builtin: lookahead}
  - {builtin: lowest}
  - {builtin: random}
  - {name: c-classic, path: "$checkout/plugins/c/classic.c"}
  - {name: rhai-weights, path: "$checkout/scripts/weights.rhai"}
  - {name: rhai-quality, path: "$checkout/scripts/quality.rhai"}
  - {name: rhai-place, path: "$checkout/scripts/place.rhai"}
scenarios:
  - {name: pento, pieces: pentominoes, time: none}
  - {name: classic, time: none, max_pieces: 500}
MANIFEST
"$arena" run "$work/spring-cup.yaml" --db "$work/arena.db"
"$arena" report --db "$work/arena.db" --out "$work/report.html"

set -- --headless --disable-gpu --disable-quic --no-first-run --disable-background-networking \
    --disable-component-update --disable-sync --user-data-dir="$work/profile"
[ "$(id -u)" != 0 ] || set -- "$@" --no-sandbox
chromium "$@" --hide-scrollbars --window-size=1200,1366 --force-device-scale-factor=1.5 \
    --virtual-time-budget=5000 --screenshot="$work/report.png" "file://$work/report.html"
pngquant --force --strip --nofs --output docs/images/report.png "$work/report.png"
