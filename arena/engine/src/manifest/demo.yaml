# What `arena run` plays when it is given nothing: a few seconds, and no files.
games: 5
contestants:
  - builtin: dellacherie
  - builtin: lookahead
  - builtin: lowest
  - builtin: random
scenarios:
  - time: 100ms
