//! The words of a command.

use serde_json::json;

use super::{FLAT, UPRIGHT, pieces, run, shell_bot, stored_games, write_program};
use crate::support::{Ran, TestDir};

#[test]
fn leading_assignments_set_variables() {
    let dir = TestDir::new();
    write_program(
        &dir,
        "contest/bot.sh",
        shell_bot("$((${TURNS:-0} + $(cat ${FILE:-/dev/null}) + 0))"),
    );
    dir.write("contest/one", "1");
    for (command, expected) in [
        ("TURNS=0 sh bot.sh", FLAT),
        ("A='x y' TURNS=1 ./bot.sh", UPRIGHT),
        ("env TURNS=1 sh bot.sh", UPRIGHT),
        ("FILE=one sh bot.sh", UPRIGHT),
        ("PATH=.:$PATH FILE=./one bot.sh", UPRIGHT),
    ] {
        assert_eq!(pieces(&dir, json!({"command": command})), expected, "{command}");
    }
    run(&dir, json!({"command": "TURNS=1"})).refused(&["has no program"]);
}

#[test]
fn a_tilde_is_the_home_folder() {
    let dir = TestDir::new();
    write_program(&dir, "home/bots/bot.sh", shell_bot("$(cat ${FILE:-${1#*=}})"));
    dir.write("home/one", "1");
    for command in
        ["~/bots/bot.sh ~/one", "sh ~/bots/bot.sh --turns=~/one", "FILE=~/one ~/bots/bot.sh"]
    {
        assert_eq!(pieces(&dir, json!({"command": command})), UPRIGHT, "{command}");
    }
}

#[test]
fn an_installed_program_that_is_rebuilt_is_a_new_version() {
    let dir = TestDir::new();
    let bot = json!({"command": ["../bin/bot"]});
    for (turns, expected, games) in [("0", FLAT, 1), ("1", UPRIGHT, 2), ("0", FLAT, 2)] {
        write_program(&dir, "bin/bot", shell_bot(turns));
        assert_eq!((pieces(&dir, bot.clone()), stored_games(&dir)), (expected, games));
    }
}

#[test]
#[ignore = "needs a JDK"]
fn a_class_path_brings_its_classes_and_jars() {
    let dir = TestDir::new();
    let main = r#"package bots;
        public class Main { public static void main(String[] words) {
            for (var lines = new java.util.Scanner(System.in); lines.hasNextLine(); lines.nextLine())
                System.out.println("{'protocol':1,'level':'place','column':0,'turns':".replace('\'', '"') + Lib.turns() + "}");
        } }
        class Lib { static int turns() { return Integer.getInteger("turns", 0); } }"#;
    dir.write("Main.java", main);
    let tool = |words: &str| Ran::of(dir.program("sh").args(["-c", words])).ok();
    tool(
        "javac -d contest Main.java && cd contest && mkdir -p out/bots lib && cp bots/Main.class out/bots \
          && jar cf lib/lib.jar bots/Lib.class",
    );
    for (command, expected) in [
        ("java -cp out:lib/* bots.Main", FLAT),
        ("java -Dturns=1 --class-path=./out/:lib/lib.jar bots.Main", UPRIGHT),
        ("CLASSPATH=out:lib/lib.jar JAVA_TOOL_OPTIONS=-Dturns=1 java bots.Main", UPRIGHT),
        ("java bots.Main", FLAT),
    ] {
        assert_eq!(pieces(&dir, json!({"command": command})), expected, "{command}");
    }
}

#[test]
#[ignore = "needs a JDK"]
fn the_organisers_java_options_and_locale_change_nothing() {
    let dir = TestDir::new();
    let source = "import arena.*;
        public class Bot implements PlacePlayer {
            static class Größe { static int turns = 1; }
            public Placement place(View view) { return new Placement(Größe.turns, 0); }
        }";
    dir.write("Bot.java", source);
    let mut arena =
        dir.command("run Bot.java --rules research --pieces '####' --games 1 --startup 2m --json");
    arena.env("JAVA_TOOL_OPTIONS", "-XX:+UseG1GC -Xmx2g").env("ARENA_CACHE", dir.path("caché"));
    let ran = Ran::of(arena.env_remove("LANG").env("LC_ALL", "C")).ok();
    assert_eq!(ran.json()["games"][0]["pieces"], UPRIGHT);
}

#[test]
#[ignore = "needs the .NET SDK"]
fn a_dotnet_program_plays_by_its_assembly_or_its_launcher() {
    let dir = TestDir::new();
    let project = r#"<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup>
        <OutputType>Exe</OutputType>
        <TargetFramework>net$(BundledNETCoreAppTargetFrameworkVersion)</TargetFramework>
        </PropertyGroup></Project>"#;
    let source = r#"while (System.Console.ReadLine() != null) {
        var turns = System.Threading.Tasks.Task.Run(() => 1).Result;
        System.Console.WriteLine(System.Text.Json.JsonSerializer.Serialize(
            new { protocol = 1, level = "place", turns, column = 0 }));
    }"#;
    dir.write("source/Bot.csproj", project);
    dir.write("source/Bot.cs", source);
    let mut build = dir.program("dotnet");
    build.args([
        "build",
        "source",
        "-o",
        "contest/out",
        "--source",
        ".",
        "--disable-build-servers",
    ]);
    build.env("DOTNET_CLI_HOME", dir.path("")).env("DOTNET_CLI_TELEMETRY_OPTOUT", "1");
    build.env("DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE", "1");
    Ran::of(build.env("DOTNET_SYSTEM_GLOBALIZATION_INVARIANT", "1")).ok();
    for command in ["dotnet out/Bot.dll", "out/Bot"] {
        assert_eq!(pieces(&dir, json!({"command": command})), UPRIGHT, "{command}");
    }
}
