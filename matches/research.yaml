# yaml-language-server: $schema=manifest.schema.json
#
# The published controllers in their own setting: one point per row, with the next piece hidden. The
# board is 10x10, as a game on 10x20 lasts millions of rows. Nothing is timed, so every machine
# gets the same standings. The builtin `learned` is left out, because one of its games lasts
# longer than this whole match; docs/controllers.md has a command for it.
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
