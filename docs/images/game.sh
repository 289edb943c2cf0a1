#!/bin/sh
# Remakes game.png from a real `arena watch`. Needs tmux, python3, chromium, pngquant and the font
# DejaVu Sans Mono. ARENA names a built arena to use.
set -eu
cd "$(dirname "$0")/../.."

[ -n "${ARENA-}" ] || cargo build --release --bin arena
arena=${ARENA:-${CARGO_TARGET_DIR:-target}/release/arena}
work=$(mktemp -d)
columns=168 lines=27 pieces=44
terminal() { tmux -u -f /dev/null -S "$work/tmux" "$@"; }
trap 'terminal kill-server; rm -rf "$work"' EXIT

await() {
    for _ in $(seq 300); do
        terminal capture-pane -p | grep -q "$1" && return
        sleep 0.1
    done
    echo "the screen never showed: $1" >&2
    exit 1
}

terminal new-session -d -x $columns -y $lines env -u NO_COLOR \
    "$arena" watch dellacherie lowest --seed 3 --paused
await rating
terminal send-keys -N $pieces Down
terminal send-keys Right Right
await "│ $pieces "
# The ratings come a moment after the board.
sleep 1
terminal capture-pane -p -e -N | python3 docs/images/screen.py >"$work/game.svg"

set -- --headless --disable-gpu --disable-quic --no-first-run --disable-background-networking \
    --disable-component-update --disable-sync --user-data-dir="$work/profile"
[ "$(id -u)" != 0 ] || set -- "$@" --no-sandbox
chromium "$@" --hide-scrollbars --window-size=$((columns * 10 + 32)),$((lines * 20 + 32)) \
    --force-device-scale-factor=2 --screenshot="$work/game.png" "file://$work/game.svg"
pngquant --force --strip --nofs --output docs/images/game.png "$work/game.png"
