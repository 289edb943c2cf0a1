//! C and C++ projects.

use super::{ONE_GAME, TURNED, assert_all_turn, bot, play, write, write_archive};
use crate::support::{Ran, TestDir, assert_has};

const TURNS_ONCE: &str = "int turns(void) { return 1; }";
const TURNS_NEVER: &str = "int turns(void) { return 0; }";

#[test]
fn a_project_links_its_helpers_and_leaves_its_drivers_out() {
    let (declares, includes) = (bot("int turns(void);"), bot("#include \"Lib\\Eval.H\""));
    let helper_with_test =
        format!("{TURNS_ONCE}\n#ifdef TEST\nint main(void) {{ return 0; }}\n#endif");
    let header = ("inc/lib/eval.h", "int turns(void); int shared;");
    let window = ("gui.c", "#include <no_such_toolkit.h>\nint main(void) { return 0; }");
    let unit_test = ("tests/t.c", "#include \"../a.c\"\nint turns(void) { return 0; }");
    assert_all_turn(&[
        ("drivers", &[("a.c", &declares), ("lib/b.c", TURNS_ONCE), window, unit_test]),
        (
            "unused",
            &[
                ("a.c", &declares),
                ("b.c", TURNS_ONCE),
                ("ui.c", "void absent(void); void draw(void) { absent(); }"),
            ],
        ),
        (
            "constructor",
            &[
                ("a.c", &bot("int count;\n#define turns() count")),
                (
                    "b.c",
                    "extern int count; __attribute__((constructor)) static void set(void) { count = 1; }",
                ),
            ],
        ),
        ("self-test", &[("a.c", &declares), ("b.c", &helper_with_test)]),
        (
            "windows",
            &[("a.c", &bot("__declspec(dllexport) int __cdecl turns(void);")), ("b.c", TURNS_ONCE)],
        ),
        ("unity", &[("a.c", &bot("#include \"b.c\"")), ("b.c", TURNS_ONCE)]),
        (
            "stray",
            &[
                ("src/a.c", &includes),
                header,
                ("src/eval.c", TURNS_ONCE),
                ("src/eval0.c", TURNS_NEVER),
            ],
        ),
        (
            "common",
            &[("a.c", &includes), header, ("b.c", &format!("#include <eval.h>\n{TURNS_ONCE}"))],
        ),
    ]);
}

#[test]
#[ignore = "needs make"]
fn a_makefile_gives_its_macros_its_sources_and_its_generated_files() {
    let flags = "CFLAGS = -O0 -DCOUNT=1\nOBJECTS = a.o c.o\nall: $(OBJECTS)\n\tfalse\n";
    let helper = "int turns(void) { return COUNT; }";
    let generates = "table.h: gen.c\r\n\t$(CC) gen.c -o gen\r\n\t./gen > $@\r\n";
    let generator =
        "#include <stdio.h>\nint main(void) { return puts(\"#define turns() 1\") < 0; }";
    assert_all_turn(&[
        (
            "flags",
            &[
                ("Makefile", flags),
                ("a.c", &bot("int turns(void);")),
                ("b.c", TURNS_NEVER),
                ("c.c", helper),
            ],
        ),
        (
            "nested",
            &[
                ("README.md", ""),
                ("code/Makefile", "CFLAGS = -Iright\nversion.h:\n\tfalse\n"),
                ("code/a.c", &bot("#include <turns.h>")),
                ("code/left/turns.h", "#define turns() 0"),
                ("code/right/turns.h", "#define turns() 1"),
            ],
        ),
        (
            "generated",
            &[("Makefile", generates), ("a.c", &bot("#include \"table.h\"")), ("gen.c", generator)],
        ),
    ]);
}

#[test]
#[ignore = "needs CMake"]
fn cmakes_lists_give_their_macros_their_folders_and_their_sources() {
    let library =
        "add_library(bot SHARED a.c c.c)\r\ntarget_compile_definitions(bot PRIVATE COUNT=${COUNT})";
    assert_all_turn(&[(
        "cmake",
        &[
            (
                "CMakeLists.txt",
                "set(COUNT 1)\ninclude_directories(right)\nfind_package(Absent REQUIRED)\nadd_executable(t t.c)\ntarget_link_libraries(t Absent::Lib)\nadd_subdirectory(src)",
            ),
            ("src/CMakeLists.txt", library),
            ("t.c", "int main(void) { return 0; }"),
            ("src/a.c", &bot("int turns(void);")),
            ("src/b.c", TURNS_NEVER),
            ("src/c.c", "#include <count.h>\nint turns(void) { return RESULT; }"),
            ("left/count.h", "#define RESULT 0"),
            ("right/count.h", "#define RESULT COUNT"),
        ],
    )]);
}

#[test]
#[ignore = "needs g++"]
fn cpp_of_any_age_plays_and_may_call_c() {
    let concepts = "#include <concepts>\ntemplate <std::integral T> T one() { return 1; }\n\
                    #define turns() one<short>()";
    let old = "#include <iostream.h>\n#include <Vector.h>\n#include <String.h>\n\
               int turns() throw(int) { register int n = strlen(\"a\"); return vector<int>(n).size(); }";
    let class = "class Tetris { public: Tetris() {} }; int turns() { return 1; }";
    assert_all_turn(&[
        ("current", &[("a.cpp", &bot(concepts))]),
        ("old", &[("A.CP", &bot(old))]),
        ("mixed", &[("a.cc", &bot("extern \"C\" int turns(void);")), ("b.c", TURNS_ONCE)]),
        ("namesake", &[("a.cc", &bot("int turns();")), ("game.cc", class)]),
    ]);
}

/// `turns()` is 1 only if every call does what the Toolbox's did.
const TOOLBOX: &str = "
pascal static Boolean works(void) {
  UnsignedWide before, after;
  Ptr block = NewPtrClear(8);
  Handle handle = NewHandle(2);
  UInt32 ticks = TickCount();
  Microseconds(&before);
  BlockMoveData(\"ab\", *handle, 2);
  SetHandleSize(handle, 1 << 20);
  if (block[7] != 0 || GetPtrSize(block) != 8 || (*handle)[1] != 'b') return false;
  if (GetHandleSize(handle) != 1 << 20 || NewPtr(-1) != nil || MemError() != memFullErr) return false;
  DisposePtr(block);
  DisposeHandle(handle);
  while (TickCount() < ticks + 2) DebugStr(\"\\pwaiting\");
  Microseconds(&after);
  qd.randSeed = 1;
  return after.lo - before.lo > 16000 && Random() == 16807 && __cntlzw(1) == 31 && sizeof(SInt32) == 4;
}
#define turns() works()";

#[test]
fn the_toolbox_works_with_its_headers_or_without() {
    let with_headers = bot(&format!("#include <Types.h>\n#include \"Memory.h\"\n{TOOLBOX}"));
    let own_names = bot("#include <MacTypes.h>\n#include <string.h>\nstatic SInt16 index = 1;\n\
                         static int Random(int n) { return n; }\n#define turns() Random(index)");
    let own_types = bot("typedef int Boolean; typedef struct { int x; } Point;\n#define turns() 1");
    assert_all_turn(&[
        ("headers", &[("a.c", &with_headers.replace('\n', "\r"))]),
        ("prefix", &[("a.c", &bot(TOOLBOX))]),
        ("own-names", &[("a.c", &own_names)]),
        ("only-types", &[("a.c", &bot("static Boolean one = true;\n#define turns() one"))]),
        ("own-types", &[("a.c", &own_types)]),
    ]);
}

#[test]
fn a_broken_project_is_refused_with_the_file_at_fault() {
    let (dir, source) = (TestDir::new(), bot("int turns(void);"));
    write(&dir, "typo", &[("a.c", &source), ("lib/b.c", "\nint turns(void) { return oops; }")]);
    dir.arena("run typo").refused(&["lib/b.c:2", "oops"]);
    write(&dir, "twice", &[("a.c", &source), ("b.c", TURNS_ONCE), ("c.c", TURNS_NEVER)]);
    dir.arena("run twice").refused(&["b.c, c.c", "define the same name", "turns"]);
}

#[test]
fn data_is_read_in_the_game_and_is_part_of_the_version() {
    let dir = TestDir::new();
    let reads = "#include <stdio.h>\nint turns(void) {\n\
                 FILE *file = fopen(\"tables/turns.txt\", \"r\"); int n = fgetc(file) - '0';\n\
                 fclose(file);\n\
                 fclose(fopen(\"moves.txt\", \"w\")); return n; }";
    write(&dir, "a", &[("a.c", &bot(reads)), ("tables/turns.txt", "0")]);
    let flat = play(&dir, "a");
    dir.write("a/README.md", "Notes are not data.");
    dir.write("a/moves.txt", "Nor is what the entry writes.");
    assert_eq!([play(&dir, "a"), play(&dir, "a/a.c")], [flat.clone(), flat.clone()]);
    dir.write("a/tables/turns.txt", "1");
    let turned = play(&dir, "a");
    assert_eq!((flat.0, turned.0), (20, TURNED));
    assert_ne!(flat.1, turned.1);
}

#[test]
fn a_project_is_one_version_wherever_it_is_built_and_keeps_its_symbols() {
    let helper = "__attribute__((noinline)) static int hidden_helper(int n) { return n * n; }\n\
                  volatile int one = 1; int turns(void) { return hidden_helper(one); }";
    let files = [("a.c", &*bot("int turns(void);")), ("b.c", helper)];
    let libraries = ["here", "there"].map(|folder| {
        let dir = TestDir::new();
        let mut arena =
            dir.command(&format!("run {} {ONE_GAME}", write_archive(&dir, folder, &files)));
        Ran::of(arena.env("ARENA_CACHE", dir.path("cache"))).ok();
        let program = dir.path("cache/programs").read_dir().unwrap().next().unwrap().unwrap();
        let symbols = Ran::of(dir.program("nm").arg(program.path().join("contestant.so"))).ok();
        assert_has(&symbols.stdout, &["hidden_helper"]);
        program.file_name()
    });
    assert_eq!(libraries[0], libraries[1]);
}

#[test]
fn a_project_that_needs_nothing_of_its_makefile_plays_without_make() {
    let dir = TestDir::new();
    write(&dir, "a", &[("Makefile", "CFLAGS = -DUNUSED"), ("a.c", &bot("#define turns() 1"))]);
    write(&dir, "b", &[("Makefile", "CFLAGS = -DCOUNT=1"), ("a.c", &bot("#define turns() COUNT"))]);
    std::fs::create_dir(dir.path("tools")).unwrap();
    for tool in ["cc", "as", "ld"] {
        std::os::unix::fs::symlink(which::which(tool).unwrap(), dir.path("tools").join(tool))
            .unwrap();
    }
    let run = |entry| {
        Ran::of(dir.command(&format!("run {entry} {ONE_GAME}")).env("PATH", dir.path("tools")))
    };
    run("a").ok();
    run("b").refused(&["COUNT", "`make` is not on PATH"]);
}

#[test]
#[ignore = "needs make and a JDK"]
fn projects_play_as_their_own_tools_would_build_them() {
    super::play_samples(&["c-with-ui", "c-makefile", "java-with-client", "rust-workspace"]);
}
