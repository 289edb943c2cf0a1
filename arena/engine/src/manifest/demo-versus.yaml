# What `arena run --rules versus` plays when it is given no contestants.
games: 4
contestants:
  - builtin: champion
  - builtin: dellacherie
  - builtin: lowest
