# yaml-language-server: $schema=manifest.schema.json
#
# A first match: a different idea for each contestant, in Rust, C and Rhai.
#
#     cargo run --release -- run matches/first.yaml
#
# The second prize goes to the best entry by another author than the winner's, and never to a
# recent winner.
games: 5
contestants:
  - name: learned-tables
    builtin: champion
    author: builtins
  - name: six-features
    builtin: dellacherie
    author: builtins
    recent_winner: true
  - name: low-and-even
    path: ../scripts/place.rhai
    author: team-rhai
  - name: slide-under
    path: ../plugins/rust-tick
    author: team-rust
  - name: try-each-move
    path: ../plugins/c/classic.c
    author: team-c
  - name: lowest-stack
    builtin: lowest
    author: builtins
  - builtin: random
    author: builtins
scenarios:
  - name: classic
    rules: challenge
    time: 50ms
