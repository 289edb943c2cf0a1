# yaml-language-server: $schema=manifest.schema.json
#
# The published controllers in their own setting: a point a row, with the next piece hidden. The
# board is 10x10, as a game on 10x20 lasts millions of rows. Nothing is timed, so every machine
# gets the same standings.
games: 100
contestants:
  - builtin: dellacherie
  - builtin: bcts
  - builtin: dt10
  - builtin: dt20
scenarios:
  - name: 10x10
    rules: research
    width: 10
    height: 10
