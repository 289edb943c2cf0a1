games: 5
contestants:
  - {builtin: dellacherie}
  - {builtin: lookahead}
  - {builtin: lowest}
  - {builtin: random}
scenarios:
  - {time_per_piece: 50ms, max_pieces: 1000}
