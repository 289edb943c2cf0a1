# yaml-language-server: $schema=manifest.schema.json
# A round robin of the two-player game. To add a bot that speaks the Tetris Bot Protocol:
#   arena run matches/versus.yaml --tbp ./bot
games: 4
contestants:
  - builtin: champion
  - builtin: dellacherie
  - path: ../scripts/lookahead.rhai
  - {name: starter, path: ../arena/assets/templates/versus/bot.rhai}
scenarios:
  - {name: versus, rules: versus}
