# yaml-language-server: $schema=manifest.schema.json
#
# A first match: a Rust plugin, a C contestant and Rhai scripts against builtins.
#
#     cargo run --release -- run matches/first.yaml
#
# The second prize goes to the best entry by another author than the winner's, and never to a
# recent winner.
games: 5
contestants:
  - builtin: dellacherie
    author: builtins
    recent_winner: true
  - builtin: lowest
    author: builtins
  - builtin: random
    author: builtins

  - path: ../plugins/rust-place
    author: team-rust
  - path: ../plugins/rust-quality
    author: team-rust

  - name: c-classic
    path: ../plugins/c/classic.c
    author: team-c

  - name: rhai-weights
    path: ../scripts/weights.rhai
    author: team-rhai
  - name: rhai-quality
    path: ../scripts/quality.rhai
    author: team-rhai
scenarios:
  - name: classic
    rules: challenge
    time: 200ms
