//! Java projects, and the three functions of 2001.

use std::os::unix::fs::PermissionsExt;

use super::{ONE_GAME, TURNED, assert_all_turn, play, write, write_archive};
use crate::support::{Ran, TestDir, exact};

/// A class that turns each piece as often as this expression says.
fn player(heading: &str, name: &str, turns: &str) -> String {
    format!(
        "{heading} import arena.*; public class {name} implements PlacePlayer {{
           public Placement place(View view) {{
             try {{ return new Placement({turns}, 0); }}
             catch (Exception e) {{ throw new IllegalStateException(e); }} }} }}"
    )
}

#[test]
#[ignore = "needs a JDK"]
fn a_maven_project_plays_with_its_resources_and_without_its_tests() {
    let reads =
        "package org.x.eval; public class Eval { public static int turns() throws Exception {
        return Eval.class.getResourceAsStream(\"/turns.txt\").read() - '0'; } }";
    let base = player("", "Base", "turns()").replace("class Base", "abstract class Base");
    let base = base.replacen('{', "{ abstract int turns();", 1);
    assert_all_turn(&[
        (
            "maven",
            &[
                ("pom.xml", "<project/>"),
                (
                    "src/main/java/org/x/Ai.java",
                    &player("package org.x; import org.x.eval.*;", "Ai", "Eval.turns()"),
                ),
                ("src/main/java/org/x/eval/Eval.java", reads),
                ("src/main/java/module-info.java", "module org.x {}"),
                ("src/main/resources/turns.txt", "1"),
                (
                    "src/test/java/org/x/AiTest.java",
                    "package org.x; import org.junit.Test; class AiTest {}",
                ),
            ],
        ),
        (
            "inherited",
            &[
                ("Base.java", &base),
                ("Mine (1).java", "public class Mine extends Base { int turns() { return 1; } }"),
            ],
        ),
    ]);
}

#[test]
#[ignore = "needs a JDK"]
fn data_is_part_of_the_version() {
    let dir = TestDir::new();
    let reads = "java.nio.file.Files.readAllBytes(java.nio.file.Path.of(\"turns.txt\"))[0] - '0'";
    write(&dir, "a", &[("Ai.java", &player("", "Ai", reads)), ("turns.txt", "0")]);
    let flat = play(&dir, "a/Ai.java");
    dir.write("a/turns.txt", "1");
    let turned = play(&dir, "a");
    assert_eq!((flat.0, turned.0), (20, TURNED));
    assert_ne!(flat.1, turned.1);
}

/// The same text is C and Java. Each move depends on every cell of the board and the pieces.
const INIT_BODY: &str = "{ int r, c; for (r = 0; r < 7; r++) for (c = 0; c < 7; c++)
    sum = (sum * 31 + p[n - 1][r][c] + w + h) % 65521; }";
const TICK_BODY: &str = "{ int r, c; for (r = 0; r < 12; r++) for (c = 0; c < 6; c++)
    sum = (sum * 31 + b[r][c] + 1 + a + n) % 65521; return (int) (sum + s) % 7; }";

#[test]
#[ignore = "needs a JDK"]
fn the_three_functions_see_what_they_see_in_c() {
    let dir = TestDir::new();
    dir.write(
        "a.c",
        format!(
            "static int sum;
         void InitTetris(short w, short h, short n, char p[][7][7], long t) {INIT_BODY}
         int Tetris(char b[][256], short a, short n, long s, long t) {TICK_BODY}
         void TermTetris(void) {{}}"
        ),
    );
    let java = format!(
        "public class Tetris {{ int sum;
         public void InitTetris(short w, short h, short n, byte[][][] p, long t) {INIT_BODY}
         public int Tetris(byte[][] b, short a, short n, long s, long t) {TICK_BODY}
         public void TermTetris() {{}} }}"
    );
    let with_statics =
        java.replace("int sum", "static int sum").replace("public void", "static void");
    let with_statics = with_statics.replace("public int T", "static int t").replace("short", "int");
    dir.write("b/Tetris.java", &java);
    dir.write("c/Tetris.java", format!("package x; {}", with_statics.replace("byte", "int")));
    let flags = "--width 4 --height 10 --pieces '#,##,#./##' --games 2 --time none --max-pieces 40";
    let games = dir.games(&format!("a.c b c {flags} --startup 60s --grace 60s"));
    let of = |name: &str| -> Vec<_> {
        games.iter().filter(|game| game["contestant"] == name).map(exact).collect()
    };
    assert!(of("a").iter().any(|game| game[3].as_u64().unwrap() > 0), "rows were cleared");
    assert_eq!([of("b"), of("c")], [of("a"), of("a")]);
}

#[test]
#[ignore = "needs a JDK"]
fn names_need_not_be_ascii_and_no_locale_is_needed() {
    let dir = TestDir::new();
    let archive = write_archive(&dir, "a", &[("Zoë.java", &player("package é;", "Zoë", "1"))]);
    let mut arena = dir.command(&format!("run {archive} {ONE_GAME} --json"));
    arena.env_clear().env("PATH", std::env::var_os("PATH").unwrap()).env("HOME", dir.path("rené"));
    assert_eq!(Ran::of(&mut arena).ok().json()["games"][0]["pieces"], TURNED);
}

#[test]
#[ignore = "needs a JDK"]
fn another_jdk_behind_a_shim_gives_a_new_build_and_version() {
    let dir = TestDir::new();
    dir.write("Ai.java", player("", "Ai", "1"));
    let shim = format!(
        "#!/bin/sh\ncase $* in *-version) exec cat {:?};; *Ai.java) echo >> {:?};; esac\nexec {:?} \"$@\"",
        dir.path("chosen"),
        dir.path("log"),
        which::which("javac").unwrap()
    );
    std::fs::set_permissions(dir.write("shims/javac", shim), PermissionsExt::from_mode(0o755))
        .unwrap();
    let path = format!("{}:{}", dir.path("shims").display(), std::env::var("PATH").unwrap());
    let versions = ["javac 17", "javac 17", "javac 21"].map(|chosen| {
        dir.write("chosen", chosen);
        Ran::of(
            dir.command(&format!("run Ai.java {ONE_GAME} --fresh --confine-build=false"))
                .env("PATH", &path),
        )
        .ok();
        dir.arena("games -n 1 --json").ok().json()[0]["version"].as_str().unwrap().to_owned()
    });
    assert!(versions[0] == versions[1] && versions[1] != versions[2], "{versions:?}");
    assert_eq!(dir.read("log").lines().count(), 2);
}
