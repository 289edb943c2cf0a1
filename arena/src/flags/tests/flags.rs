//! Matches made of a command line, and flags over a manifest.

use std::time::Duration;

use clap::CommandFactory;
use serde_json::Value;
use tetris_engine::model::spec::Source;

use super::*;

#[track_caller]
fn of(line: &str) -> Manifest {
    command_line(line).unwrap_or_else(|message| panic!("{message}")).manifest
}

fn names(manifest: &Manifest) -> Vec<&str> {
    manifest.contestants.iter().map(|entry| entry.name.as_str()).collect()
}

#[test]
fn flags_say_what_keys_say() {
    let flags = "lowest --name cup --games 1e3 --seed random --ranking relative --record full \
        --params a=1,b=2 --params c=x,y --author me --recent-winner --rules Homework --width 6 \
        --height 8 --pieces '##/#.,###' --order 0,1,1 --time 1.5s --max-pieces none \
        --memory 64MiB --startup 2s --grace 100";
    let keys = "{games: 1000, seed: random, ranking: relative, record: full,
        contestants: [{builtin: lowest, params: {a: 1, b: 2, c: 'x,y'}, author: me, recent_winner: y}],
        scenarios: [{rules: homework, width: 6, height: 8, pieces: ['##/#.', '###'],
          order: [0, 1, 1], time: 1500, max_pieces: none}],
        limits: {memory: 64M, startup: 2000, grace: 0.1s}}";
    assert_eq!(of(flags), read(keys));
    assert_eq!(saved(ONE, flags.strip_prefix("lowest").unwrap()).unwrap().manifest, read(keys));
}

#[test]
fn every_key_of_the_schema_is_read_and_is_a_flag() {
    let schema: Value = serde_json::from_str(&tetris_engine::manifest::schema()).unwrap();
    let top = &schema["properties"];
    let in_limits = |key: &str| format!("{ONE}limits:\n  {key}");
    type Around = fn(&str) -> String;
    let maps: [(&Value, Around); 4] = [
        (&schema, |key| format!("{ONE}{key}")),
        (&top["contestants"]["items"], |key| format!("contestants:\n- {key}")),
        (&top["scenarios"]["items"], with_scenario),
        (&top["limits"], in_limits),
    ];
    let (command, mut checked) = (Line::command(), 0);
    for (map, manifest) in maps {
        assert_eq!(map["additionalProperties"], false);
        for key in map["properties"].as_object().unwrap().keys() {
            if !["contestants", "scenarios", "limits", "<<", "deadline", "submissions_per_hour"]
                .contains(&key.as_str())
            {
                let message = saved(manifest(&format!("{key}: [[]]")), "").unwrap_err();
                assert!(message.contains(key) && message.contains("invalid type"), "{message}");
                let flag = if key == "protocol" { "tbp".into() } else { key.replace('_', "-") };
                assert!(command.get_arguments().any(|one| one.get_long() == Some(&flag)), "{flag}");
                checked += 1;
            }
        }
    }
    assert_eq!(checked, 30);
}

#[test]
fn a_flag_overrules_every_scenario_and_defaults_follow_it() {
    let text =
        format!("games: 3\nlimits: {{grace: 3s}}\n{}", with_scenario("time: 2s\n  - width: 6"));
    let manifest = saved(text, "--games 4 --rules homework --memory 1GB").unwrap().manifest;
    let facts = |one: &Scenario| (one.setup.width(), one.time, one.max_pieces);
    assert_eq!(
        Vec::from_iter(manifest.scenarios.iter().map(facts)),
        [(10, Some(Duration::from_secs(2)), Some(100_000)), (6, None, Some(100_000))]
    );
    assert_eq!((manifest.games, manifest.limits.grace.as_secs()), (4, 3));
    assert_eq!(manifest.limits.memory, 1_000_000_000);
}

#[test]
fn a_param_goes_to_the_first_contestant_or_the_one_named() {
    let text = "contestants: [{builtin: linear, params: {a: 1, b: 2}}, {builtin: lowest}]";
    let manifest = saved(text, "--params a=3 --params lowest:c=x=y").unwrap().manifest;
    assert_eq!(manifest.contestants[0].params, pairs(&[("a", "3"), ("b", "2")]));
    assert_eq!(manifest.contestants[1].params, pairs(&[("c", "x=y")]));
}

#[test]
fn the_first_contestant_is_the_one_that_was_typed_first() {
    for (line, first) in [
        ("--command 'sh bot.sh' dt10", "bot"),
        ("dt10 --command 'sh bot.sh'", "dt10"),
        ("--command 'sh bot.sh' --builtin dt10", "bot"),
        ("--builtin lowest dt10 --command sh", "lowest"),
    ] {
        let manifest = of(&format!("{line} --params holes=50 --author me"));
        for entry in manifest.contestants {
            let is_first = entry.name == first;
            assert_eq!(
                (!entry.params.is_empty(), entry.author == "me"),
                (is_first, is_first),
                "{line}"
            );
        }
    }
}

#[test]
fn no_argument_is_a_match_of_builtins() {
    let manifest = of("--games 2");
    assert_eq!((manifest.name.as_str(), manifest.games), ("demo", 2));
    let exists = |entry: &Entry| matches!(&entry.source, Source::Builtin(name) if tetris_bots::find(name).is_some());
    assert!(manifest.contestants.len() > 1 && manifest.contestants.iter().all(exists));
}

#[test]
fn contestants_and_their_match_are_named_apart() {
    let root = TempDir::new().unwrap();
    let [c, rhai, other] = ["bot.c", "bot.rhai", "other.c"].map(|name| {
        std::fs::write(root.path().join(name), "").unwrap();
        root.path().join(name).display().to_string()
    });
    let many = of(&format!("{c} {rhai} {other} lowest LOWEST --command 'sh -c x'"));
    assert_eq!(names(&many), [&c, &rhai, "other", "lowest", "lowest-2", "sh"]);
    assert!(many.name.ends_with("-and-5-others"), "{}", many.name);

    let few = of(&format!("{other} {other}@Prev a@b@00FF"));
    assert_eq!(few.name, "other-vs-other@prev-vs-a@b@00ff");
    let stored = Source::Stored { name: "a@b".into(), selector: "00ff".into() };
    assert_eq!(few.contestants[2].source, stored);
    assert_eq!(names(&saved(ONE, "--builtin lowest").unwrap().manifest), ["lowest", "lowest-2"]);
}

#[test]
fn mistakes_on_a_command_line_get_their_fix() {
    let root = TempDir::new().unwrap();
    std::fs::write(root.path().join("cup.yaml"), ONE).unwrap();
    for (line, words) in [
        ("delacherie", "did you mean `dellacherie`?"),
        ("qqq", "the builtins are random, lowest"),
        ("ROOT/cup.yml", "/cup.yaml`?"),
        ("ROOT/cup.yaml lowest", "is a manifest, not a contestant"),
        ("mine@last", "`prev` or a hash"),
        ("lowest --games 0", "from 1 to"),
        ("lowest --games -1", "from 1 to"),
        ("lowest --seed 9007199254740991", "2^53"),
        ("lowest --time 0", "more than zero"),
        ("lowest --width 3", "wider than the board"),
        ("lowest --order 7", "no piece 7"),
        ("lowest --params a", "KEY=VALUE"),
        ("lowest --params a=1 --params a=2", "twice"),
        ("lowest --params lowest:arena.a=1", "reserved"),
        ("lowest --params nobody:a=1", "no contestant is named `nobody`"),
        ("--command \"sh '\"", "never closed"),
    ] {
        let line = line.replace("ROOT", root.path().to_str().unwrap());
        assert_has(&command_line(&line).unwrap_err(), &[words]);
    }
}
