use std::io::Write;
use std::os::unix::fs::symlink;

use tar::EntryType;
use tempfile::TempDir;
use tetris_common::error::is_bad_input;
use zip::write::SimpleFileOptions;

use super::*;

/// A member's name and content. Content that starts with `-> ` is a symbolic link's target.
type Members<'a> = &'a [(&'a str, &'a str)];

fn write_folder(folder: &Path, members: Members) -> PathBuf {
    for (name, content) in members {
        let path = folder.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        match content.strip_prefix("-> ") {
            Some(target) => symlink(target, path).unwrap(),
            None => fs::write(path, content).unwrap(),
        }
    }
    folder.into()
}

fn write_zip(path: &Path, members: Members) -> PathBuf {
    let mut zip = zip::ZipWriter::new(fs::File::create(path).unwrap());
    for (name, content) in members {
        if let Some(target) = content.strip_prefix("-> ") {
            zip.add_symlink(*name, target, SimpleFileOptions::default()).unwrap();
        } else {
            zip.start_file(*name, SimpleFileOptions::default()).unwrap();
            zip.write_all(content.as_bytes()).unwrap();
        }
    }
    zip.finish().unwrap();
    path.into()
}

/// The name is set directly, because the `tar` crate refuses to write a bad one.
fn header(name: &str, kind: EntryType, size: u64) -> tar::Header {
    let mut header = tar::Header::new_old();
    header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
    header.set_entry_type(kind);
    header.set_size(size);
    header.set_cksum();
    header
}

fn link_header(name: &str, kind: EntryType, target: &str) -> tar::Header {
    let mut header = header(name, kind, 0);
    header.set_link_name(target).unwrap();
    header.set_cksum();
    header
}

fn write_tar(path: &Path, members: Members) -> PathBuf {
    let file = fs::File::create(path).unwrap();
    let mut tar = tar::Builder::new(flate2::write::GzEncoder::new(file, Default::default()));
    for (name, content) in members {
        match content.strip_prefix("-> ") {
            Some(target) => tar.append(&link_header(name, EntryType::Symlink, target), &[][..]),
            None => tar.append(
                &header(name, EntryType::Regular, content.len() as u64),
                content.as_bytes(),
            ),
        }
        .unwrap();
    }
    tar.into_inner().unwrap().finish().unwrap();
    path.into()
}

fn archives(dir: &TempDir, members: Members) -> [PathBuf; 2] {
    [
        write_zip(&dir.path().join("a.ZIP"), members),
        write_tar(&dir.path().join("a.tar.gz"), members),
    ]
}

fn every_form(dir: &TempDir, members: Members) -> Vec<PathBuf> {
    let folder = write_folder(&dir.path().join("a"), members);
    archives(dir, members).into_iter().chain([folder]).collect()
}

#[track_caller]
fn assert_refused(path: &Path, words: &str) {
    let error = SourceTree::open(path, &Reach::OWN_FILES).unwrap_err();
    assert!(is_bad_input(&error) && error.to_string().contains(words), "{path:?}: {error:#}");
}

#[test]
fn junk_and_wrapper_folders_are_dropped_from_every_form() {
    let members = [
        ("__MACOSX/my bot/._bot.c", "x"),
        ("./my bot/.DS_Store", "x"),
        ("my bot/v2/bot.c", "one\r\ntwo"),
        ("my bot/v2/bot.c~", "x"),
        ("my bot/v2/#bot.c#", "x"),
        ("my bot/v2/Bot.BAK", "x"),
        ("my bot/v2/README.md", "x"),
        ("my bot/v2/env/pyvenv.cfg", "x"),
        ("my bot/v2/env/bin/python", "-> /usr/bin/python3"),
        ("my bot/v2/données/w.txt", "-> ../bot.c"),
    ];
    let dir = TempDir::new().unwrap();
    for path in every_form(&dir, &members) {
        let tree = SourceTree::open(&path, &Reach::OWN_FILES).unwrap();
        assert_eq!(tree.names(), ["README.md", "bot.c", "données/w.txt"], "{path:?}");
        assert_eq!(tree.data_names().collect::<Vec<_>>(), ["données/w.txt"]);
        assert_eq!(tree.text("données/w.txt").unwrap(), "one\ntwo");
        assert_eq!(tree.shown("bot.c"), format!("{}/my bot/v2/bot.c", path.display()));
        assert_eq!(entry_stem(&path), "a");
    }
}

#[test]
fn a_folder_whose_name_the_code_may_use_is_not_a_wrapper() {
    for (name, expected) in
        [("a/src/x/B.java", "src/x/B.java"), ("a/p/__init__.py", "p/__init__.py")]
    {
        let dir = TempDir::new().unwrap();
        let tree = SourceTree::open(&write_folder(dir.path(), &[(name, "")]), &Reach::OWN_FILES);
        assert_eq!(tree.unwrap().names(), [expected]);
    }
}

#[test]
fn a_lone_archive_in_a_folder_is_unpacked() {
    let dir = TempDir::new().unwrap();
    write_zip(&dir.path().join("a.zip"), &[("bot\\bot.c", "x"), ("bot\\lib\\a.h", "y")]);
    assert_eq!(
        SourceTree::open(dir.path(), &Reach::OWN_FILES).unwrap().names(),
        ["bot.c", "lib/a.h"]
    );
}

#[test]
fn unpacking_alone_keeps_wrappers_and_backups() {
    let dir = TempDir::new().unwrap();
    let members = [("a/B.java.bak", "x"), ("a/._B.java", "x"), ("a/.link", "-> ../../missing")];
    for archive in archives(&dir, &members) {
        let into = TempDir::new().unwrap();
        unpack_archive(&archive, into.path(), ArchiveLimits::ONE_ENTRY).unwrap();
        assert_eq!(sources::names_in(&into.path().join("a")), ["B.java.bak"]);
    }
}

#[test]
fn a_path_that_escapes_is_refused() {
    let dir = TempDir::new().unwrap();
    let absolute = dir.path().join("escaped");
    for name in
        ["../escaped", "a/../../escaped", "..\\escaped", "C:\\x", absolute.to_str().unwrap()]
    {
        for archive in archives(&dir, &[("bot.c", ""), (name, "x")]) {
            assert_refused(&archive, "leads outside the archive");
        }
    }
    assert!(!absolute.exists());
}

#[test]
fn a_link_that_points_outside_is_refused() {
    let outside = TempDir::new().unwrap();
    let secret = write_folder(outside.path(), &[("secret", "x")]).join("secret");
    let [to_file, to_folder] = [&secret, outside.path()].map(|to| format!("-> {}", to.display()));
    let cases: [Members; 4] = [
        &[("a.h", &to_file)],
        &[("include", &to_folder)],
        &[("a.h", "-> ../missing")],
        &[("here", "-> ."), ("up", "-> here/..")],
    ];
    for members in cases {
        let dir = TempDir::new().unwrap();
        for path in every_form(&dir, members) {
            assert_refused(&path, "a link to a place outside the entry");
        }
    }
    let dir = TempDir::new().unwrap();
    let own = write_folder(dir.path(), &[("a.c", &to_file)]);
    assert_eq!(SourceTree::open(&own, &Reach::ANYWHERE).unwrap().text("a.c").unwrap(), "x");
    assert_refused(&own.join("a.c"), "a link to another kind of file");
}

#[test]
fn nothing_is_written_through_a_link() {
    let (dir, outside) = (TempDir::new().unwrap(), TempDir::new().unwrap());
    let link = format!("-> {}", outside.path().display());
    for content in ["x", "-> x"] {
        for archive in archives(&dir, &[("out", &link), ("out/file", content)]) {
            assert_refused(&archive, "cannot be unpacked");
        }
    }
    assert_eq!(fs::read_dir(outside.path()).unwrap().count(), 0);
}

#[test]
fn a_hard_link_is_a_copy_of_a_member() {
    let dir = TempDir::new().unwrap();
    let path = dir.path().join("a.tar");
    let write = |target| {
        let mut tar = tar::Builder::new(fs::File::create(&path).unwrap());
        tar.append(&header("a", EntryType::Regular, 1), &b"x"[..]).unwrap();
        tar.append(&link_header("b", EntryType::Link, target), &[][..]).unwrap();
        tar.finish().unwrap();
    };
    write("a");
    assert_eq!(SourceTree::open(&path, &Reach::OWN_FILES).unwrap().text("b").unwrap(), "x");
    write(path.to_str().unwrap());
    assert_refused(&path, "leads outside the archive");
}

#[test]
fn an_archive_past_a_limit_is_refused() {
    let dir = TempDir::new().unwrap();
    let path = dir.path().join("a.tar");
    fs::write(&path, header("big", EntryType::Regular, MAX_BYTES + 1).as_bytes()).unwrap();
    assert_refused(&path, "limit of 256 MiB");
    let junk = header(".hidden", EntryType::Regular, 0);
    fs::write(&path, junk.as_bytes().repeat(MAX_MEMBERS + 1)).unwrap();
    assert_refused(&path, "limit of 20000 files");
}

#[test]
fn a_damaged_archive_is_refused() {
    let dir = TempDir::new().unwrap();
    for archive in archives(&dir, &[("bot.c", "int a;")]) {
        let whole = fs::read(&archive).unwrap();
        for damaged in [&whole[..whole.len() - 5], &whole[..whole.len() / 2], b"not an archive"] {
            fs::write(&archive, damaged).unwrap();
            assert_refused(&archive, "cannot be unpacked");
        }
    }
}
