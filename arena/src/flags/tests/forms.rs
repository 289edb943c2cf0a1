//! What is read from each form in which people save and type a manifest.

use std::time::Duration;

use tetris_engine::model::spec::{Limits, Ranking, RecordMode, Seed, Source};
use tetris_sdk::{Order, Piece, PieceIndex, Rules};

use super::*;

const CLEAN: &str = "\
name: Coupe d'été
games: 20
ranking: relative
contestants:
  - builtin: lowest
    recent_winner: true
    params: {Holes: -4.0}
scenarios:
  - rules: research
    max_pieces: 1000
    order: bag
    pieces: pentominoes
    time: 2s
";

#[test]
fn every_key_has_its_default() {
    let expected = Manifest {
        gauntlet: None,
        name: "cup".into(),
        games: 10,
        seed: Seed::Fixed(1),
        ranking: Ranking::Total,
        record: RecordMode::Ends,
        contestants: vec![Entry {
            trust: tetris_entry::Trust::Named,
            packages: Default::default(),
            note: None,
            build_files: Vec::new(),
            name: "lowest".into(),
            author: "lowest".into(),
            recent_winner: false,
            source: Source::Builtin("lowest".into()),
            params: Vec::new(),
        }],
        scenarios: vec![Scenario::standard(Rules::Challenge)],
        limits: Limits::default(),
        packages: Default::default(),
    };
    assert_eq!(read(ONE), expected);
    for empty in ["", "~", "null"] {
        let keys = ["games", "seed", "ranking", "record", "scenarios", "limits"];
        let top = keys.map(|key| format!("{key}: {empty}\n")).concat();
        let keys = ["path", "command", "files", "params", "author", "recent_winner"];
        let own = keys.map(|key| format!("{key}: {empty}")).join("\n    ");
        assert_eq!(read(format!("name:\n{top}{}", with_entry(&own))), expected, "{empty}");
    }
    let blank = "name: ''\n    rules:\n    width: ''\n    pieces:\n    order:\n    time:";
    assert_eq!(scenario(blank), expected.scenarios[0]);
}

#[test]
fn the_limits_of_a_game_follow_its_rules_unless_given() {
    let limits = |keys| (scenario(keys).time, scenario(keys).max_pieces);
    assert_eq!(limits("rules: homework"), (None, Some(100_000)));
    assert_eq!(limits("rules: research"), (None, None));
    assert_eq!(limits("{rules: homework, max_pieces: none}"), (None, None));
    assert_eq!(limits("{time: None, max_pieces: 5}"), (None, Some(5)));
    assert_eq!(limits("time: null"), (None, None));
}

#[test]
fn every_encoding_and_line_end_reads_like_a_clean_file() {
    let windows = CLEAN.replace('\n', "\r\n");
    let marked = format!("\u{feff}{windows}");
    let utf16 =
        |text: &str, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect();
    let forms: [Vec<u8>; 6] = [
        format!("\u{feff}{CLEAN}").into(),
        windows.clone().into(),
        CLEAN.replace('\n', "\r").into(),
        utf16(&marked, u16::to_le_bytes),
        utf16(&marked, u16::to_be_bytes),
        CLEAN.trim_end().into(),
    ];
    assert_eq!(read(CLEAN).name, "Coupe d'été");
    for form in forms {
        assert_eq!(read(&form), read(CLEAN));
    }
    let latin = |text: &str| Vec::from_iter(text.chars().map(|latin| latin as u8));
    assert_has(&saved(latin(CLEAN), "").unwrap_err(), &["cup.yaml:1:", "save the file as UTF-8"]);
    assert_eq!(read(latin(&format!("{ONE}# été"))), read(ONE));
}

#[test]
fn spelling_and_spacing_do_not_matter() {
    let changes = [
        ("games", "Games"),
        ("contestants", "CONTESTANTS"),
        ("recent_winner", "recent-winner"),
        ("max_pieces", "maxPieces"),
        ("max_pieces", "Max Pieces"),
        ("relative", "Relative"),
        ("lowest", "LOWEST"),
        ("research", "Research"),
        ("bag", "BAG"),
        ("pentominoes", "Pentominoes"),
        ("true", "TRUE"),
        ("2s", "2 S"),
        ("20", "\"20\""),
        ("1000", "' 1000 '"),
        ("games: ", "games:\t"),
        ("- ", "-\t"),
        ("\n", " \t\n\t\n"),
        ("  ", "\u{a0}\u{a0}"),
        ("name:", "%YAML 1.2\n---\nname:"),
        ("{Holes: -4.0}", "{\n  Holes: -4.0,\n}"),
    ];
    for (from, to) in changes {
        assert_eq!(read(CLEAN.replace(from, to)), read(CLEAN), "{to}");
    }
    assert_eq!(read("{\n\t\"contestants\":[{\"builtin\":\"lowest\"}]\n}"), read(ONE));
}

#[test]
fn a_count_has_many_spellings() {
    for spelling in ["1_000", "1e3", "1E+3", "1,000", "1000.0", "+1000", "01000", "0.1e4"] {
        assert_eq!(read(format!("games: {spelling}\n{ONE}")).games, 1000, "{spelling}");
    }
    let last = read(format!("games: 1\nseed: 9007199254740991\n{ONE}"));
    assert_eq!(last.seed, Seed::Fixed((1 << 53) - 1));
    assert_eq!(read(format!("seed: Random\n{ONE}")).seed, Seed::Random);
}

#[test]
fn a_duration_has_many_spellings() {
    let spellings = ["1500", "1,500", "1500ms", "1.5s", "1.500s", "1.5 Seconds"];
    for spelling in spellings.into_iter().chain(["1s 500ms", "1s500ms", "0.025min", "1500000µs"]) {
        let time = scenario(&format!("time: {spelling}")).time;
        assert_eq!(time, Some(Duration::from_millis(1500)), "{spelling}");
    }
    assert_eq!(scenario("time: 0.5").time, Some(Duration::from_micros(500)));
    assert_eq!(scenario("time: 1M").time, Some(Duration::from_secs(60)));
}

#[test]
fn a_size_has_many_spellings() {
    let memory = |size| read(format!("{ONE}limits:\n  memory: {size}")).limits.memory;
    for size in ["512MiB", "512 mib", "512M", "512Mi", "0.5GiB", "536870912", "524288K"] {
        assert_eq!(memory(size), 512 << 20, "{size}");
    }
    for size in ["2GB", "2 gb", "2000 MB", "2e9B"] {
        assert_eq!(memory(size), 2_000_000_000, "{size}");
    }
}

#[test]
fn yes_no_on_and_off_are_booleans() {
    for (word, truth) in
        [("yes", true), ("On", true), ("'true'", true), ("no", false), ("OFF", false)]
    {
        assert_eq!(entry(&format!("recent_winner: {word}")).recent_winner, truth, "{word}");
    }
}

#[test]
fn names_and_params_are_the_text_that_was_typed() {
    for text in ["1e3", "007", "no", "null", "0x10", "1.50", "-0", ".inf", "2001-01-01", "a b é"] {
        let entry = entry(&format!("name: {text}\n    params:\n      Z: {text}\n      {text}: ''"));
        assert_eq!((entry.name.as_str(), entry.author.as_str()), (text, text));
        assert_eq!(entry.params, pairs(&[("Z", text), (text, "")]));
    }
    let block = entry("params:\n      table: |\n        a:\tb\n        -\tc\n      next:\t1");
    assert_eq!(block.params, pairs(&[("table", "a:\tb\n-\tc\n"), ("next", "1")]));
}

#[test]
fn merged_keys_give_way_to_a_maps_own_and_to_earlier_merges() {
    let manifest = read(
        "contestants:
  - {builtin: linear, params: &weights {holes: -4, wells: -1}}
  - {name: b, builtin: linear, params: {wells: -2, <<: *weights}}
scenarios:
  - &small {name: a, Width: 6, height: 8}
  - &tall {name: b, height: 40, order: bag}
  - {name: c, width: 7, <<: [*small, *tall]}",
    );
    assert_eq!(manifest.contestants[1].params, pairs(&[("holes", "-4"), ("wells", "-2")]));
    let Scenario { name, setup, order, .. } = &manifest.scenarios[2];
    assert_eq!((name.as_str(), setup.width(), setup.height(), order), ("c", 7, 8, &Order::Bag));
}

#[test]
fn pieces_are_drawn_on_a_line_or_as_blocks() {
    let expected: [Piece; 2] = [".#./###".parse().unwrap(), "##".parse().unwrap()];
    for pieces in [
        r###"[".#./###", "##"]"###,
        "'.#./###, ##'",
        "\n    - .#./### # a T\n    - '##'\n    ###",
        "\n    - |\n      .#.\n      ###\n    - |\n      ##",
        "|\n      .#.\n      ###\n\n      ##",
    ] {
        assert_eq!(scenario(&format!("pieces: {pieces}")).setup.pieces(), expected, "{pieces}");
    }
}

#[test]
fn an_order_is_a_list_of_indices() {
    let expected = Order::List([0, 6, 6].map(|index| PieceIndex::new(index).unwrap()).into());
    for order in ["[0, 6, '6']", "0,6,6", "0 6 6"] {
        assert_eq!(scenario(&format!("order: {order}")).order, expected, "{order}");
    }
}

#[test]
fn several_scenarios_without_names_are_named_apart() {
    let manifest = read(format!("{ONE}scenarios: [{{}}, {{order: bag}}, {{rules: research}}]"));
    let names: Vec<_> = manifest.scenarios.iter().map(|scenario| &scenario.name).collect();
    assert_eq!(names, ["challenge-10x20", "challenge-10x20-2", "research-10x20"]);
}

#[test]
fn paths_start_at_the_manifest() {
    let root = TempDir::new().unwrap();
    let folder = root.path().join("coupe d'été");
    std::fs::create_dir_all(folder.join("v1.2")).unwrap();
    std::fs::write(folder.join("my bot.py"), "").unwrap();
    let text = r#"contestants:
  - path: bot.so
  - path: bots\Zoë 2.rhai
  - path: v1.2/
  - {command: python3 -u "my bot.py", files: model.json}
  - command: [python3, gone.py]
  - command: [sleep, 007]"#;
    std::fs::write(folder.join("Cup.YML"), text).unwrap();
    let manifest = command_line(&format!("\"{}/Cup.YML\"", folder.display())).unwrap().manifest;

    let command = |words: &[&str], files: &[&str]| Source::Command {
        protocol: Default::default(),
        words: words.iter().map(|&word| word.into()).collect(),
        files: files.iter().map(Into::into).collect(),
        folder: folder.clone(),
    };
    let expected = [
        ("bot", Source::Path(folder.join("bot.so"))),
        ("Zoë 2", Source::Path(folder.join("bots/Zoë 2.rhai"))),
        ("v1.2", Source::Path(folder.join("v1.2"))),
        ("my bot", command(&["python3", "-u", "my bot.py"], &["model.json"])),
        ("gone", command(&["python3", "gone.py"], &[])),
        ("sleep", command(&["sleep", "007"], &[])),
    ];
    let found = manifest.contestants.iter().map(|entry| (&*entry.name, entry.source.clone()));
    assert_eq!(found.collect::<Vec<_>>(), expected);
    assert_eq!(manifest.name, "Cup");
}

#[test]
fn a_thousand_contestants_and_ten_million_games_are_within_the_limits() {
    let params: String = (0..20).map(|index| format!("weight_{index}: -1.25, ")).collect();
    let entry =
        |index| format!("- {{name: n{index}, path: bots/{index}.c, params: {{{params}}}}}\n");
    let manifest =
        read(format!("games: 1e4\ncontestants:\n{}", String::from_iter((0..1000).map(entry))));
    assert_eq!(manifest.games * manifest.contestants.len() as u64, 10_000_000);
}

#[test]
fn an_alias_of_two_anchors_is_refused_and_never_misread() {
    let text = "contestants:
        - {builtin: linear, name: one, params: &p {holes: -1}}
        - {builtin: linear, name: two, params: *p}
        - {builtin: linear, name: three, params: &p {holes: -4}}
        - {builtin: linear, name: four, params: &q {holes: -9}}
        - {builtin: linear, name: five, params: *q}";
    let holes = read(text).contestants.into_iter().map(|entry| entry.params[0].1.clone());
    assert_eq!(Vec::from_iter(holes), ["-1", "-1", "-4", "-9", "-9"]);
    let message = saved(text.replace("*q", "*p"), "").unwrap_err();
    assert_has(&message, &["cup.yaml:6:", "two anchors are named `p`"]);
}

#[test]
fn json_escapes_beyond_the_basic_plane_are_read() {
    let text = r#"{"name": "\ud83d\ude00 \u00e9\uD83D\uDE00 \\ud83d\/", "contestants": [{"builtin": "lowest"}]}"#;
    assert_eq!(read(text).name, r"😀 é😀 \ud83d/");
    assert_has(&saved(text.replace(r"\ude00", ""), "").unwrap_err(), &["cup.yaml:1:"]);
}

#[test]
fn any_indentation_is_read_between_brackets_and_the_last_line_need_not_end() {
    let text =
        "scenarios:\n  - order: [\n0,\n1]\ncontestants: [\n{builtin: lowest}]\nname: |\n  cup";
    assert_eq!(read(text).name, "cup");
}
