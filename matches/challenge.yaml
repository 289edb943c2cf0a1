# yaml-language-server: $schema=manifest.schema.json
# The challenge as it was set: any board, and any pieces. Add your contestant with --path.
# The last three sets of pieces were drawn at random, and the last has cells that do not touch.
games: 4
ranking: relative
contestants:
  - {builtin: champion}
  - {builtin: dellacherie}
scenarios:
  - {name: standard, width: 10, height: 20}
  - {name: narrow, width: 4, height: 20}
  - {name: small, width: 6, height: 12}
  - {name: wide, width: 40, height: 60}
  - {name: tall, width: 128, height: 256}
  - {name: huge, width: 256, height: 256}
  - {name: pento-10, width: 10, height: 20, pieces: pentominoes}
  - {name: pento-16, width: 16, height: 30, pieces: pentominoes}
  - {name: pento-20, width: 20, height: 40, pieces: pentominoes}
  - {name: pento-64, width: 64, height: 56, pieces: pentominoes}
  - {name: awkward, width: 24, height: 48, pieces: ".##/##.,##./.##,####/#..#,###/###,#/#/#/#/#/#"}
  - {name: split, width: 16, height: 30, pieces: "#.#,#./.#,###/#.#/###,#,##"}
  - {name: random-12, width: 12, height: 24, pieces: ".#/##/.#,#./##,.#/##/##,.#/##,##/#./#.,#../###/..#,.#/.#/##,.#/.#/##"}
  - {name: random-32, width: 32, height: 56, pieces: "##./.##/###,##./.##/.#.,###./####,##/##,##./###/#..,##/##/.#,#.../####/..#.,..#/..#/###,##./.##/.##/.#.,..#/###/##./.#.,###/###,###/.#./.#."}
  - {name: loose-20, width: 20, height: 40, pieces: "###,###/.../..#,#/./#,#/./#/./#,.#/#.,.###/#.#.,##./..#,#../#.#/.../#.."}
