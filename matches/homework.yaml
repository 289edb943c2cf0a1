# yaml-language-server: $schema=manifest.schema.json
#
# The homework's automatic mode: a point a piece. `lowest` is the reference quality function, and
# `lookahead` answers the challenge by using the next piece.
games: 10
contestants:
  - builtin: lowest
  - builtin: lookahead
  - builtin: dellacherie
  - builtin: random
scenarios:
  - name: homework
    rules: homework
    max_pieces: 10_000 # the default is 100,000
