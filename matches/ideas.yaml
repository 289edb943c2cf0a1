# yaml-language-server: $schema=manifest.schema.json
# Ideas compete here, and languages do not. Each piece has ample time for a formula in any language,
# and a game ends after a fixed number of pieces. A search that is too slow still loses its game.
games: 5
contestants:
  - {builtin: dellacherie}
  - {builtin: lookahead}
  - {name: python, path: ../plugins/python/bot.py}
  - {name: script, path: ../scripts/place.rhai}
scenarios:
  - time_per_piece: 50ms
    max_pieces: 2000
