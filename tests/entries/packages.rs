//! An entry's packages, from a registry that the test serves on loopback.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use super::strangers::SHORT;
use super::write;
use crate::support::{Ran, TestDir, assert_has};

const BOT: &str = "import helper\ndef place(view):\n    raise Exception(helper.VERSION)\n";

/// A folder that is served as both registries, and an arena with a cache of its own.
struct Registry {
    dir: TestDir,
    address: String,
    /// The paths that were asked for; `None` while it is down.
    asked: Arc<Mutex<Option<Vec<String>>>>,
}

impl Registry {
    fn start() -> Self {
        let (dir, listener) = (TestDir::new(), TcpListener::bind("127.0.0.1:0").unwrap());
        let (address, root) =
            (format!("http://{}", listener.local_addr().unwrap()), dir.path("served"));
        let asked = Arc::new(Mutex::new(Some(Vec::new())));
        let log = asked.clone();
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let head: Vec<_> = BufReader::new(&stream)
                    .lines()
                    .map_while(Result::ok)
                    .take_while(|line| !line.is_empty())
                    .collect();
                let path =
                    head.first().and_then(|line| line.split(' ').nth(1)).unwrap_or("/").to_owned();
                let is_up =
                    log.lock().unwrap().as_mut().map(|log| log.push(path.clone())).is_some();
                let file = root.join(path.trim_matches('/'));
                let (kind, body) = (
                    if file.is_dir() { "text/html" } else { "application/json" },
                    std::fs::read(file.join("index")).or(std::fs::read(&file)),
                );
                let (status, body) = body
                    .ok()
                    .filter(|_| is_up)
                    .map_or((if is_up { 404 } else { 502 }, Vec::new()), |body| (200, body));
                let head = format!(
                    "HTTP/1.0 {status} X\r\nContent-Type: {kind}\r\nContent-Length: {}\r\n\r\n",
                    body.len()
                );
                let _ = stream.write_all(&[head.as_bytes(), &body].concat());
            }
        });
        let registry = Self { dir, address, asked };
        registry.wheels("six", &["1.0"]);
        registry.wheels("helper", &["1.0", "2.0"]);
        registry
    }

    /// Each wheel also has a `.pth` file, which would run if its environment were ever started.
    fn wheels(&self, name: &str, versions: &[&str]) {
        let mut links = String::new();
        for version in versions {
            let (info, wheel) = (
                format!("{name}-{version}.dist-info"),
                format!("{name}-{version}-py3-none-any.whl"),
            );
            let files = [
                (
                    format!("{name}.py"),
                    format!("VERSION = 'got {version}'\n{}", "#".repeat(1 << 20)),
                ),
                (format!("{name}.pth"), format!("import os; os.mkdir({:?})", self.dir.path("ran"))),
                (
                    format!("{info}/METADATA"),
                    format!("Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n"),
                ),
                (
                    format!("{info}/WHEEL"),
                    "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n".into(),
                ),
                (format!("{info}/RECORD"), String::new()),
            ];
            let mut archive = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
            for (file, text) in files {
                archive.start_file(file, zip::write::SimpleFileOptions::default()).unwrap();
                archive.write_all(text.as_bytes()).unwrap();
            }
            self.dir.write(&format!("served/{wheel}"), archive.finish().unwrap().into_inner());
            links += &format!("<a href='/{wheel}'>{wheel}</a>");
        }
        self.dir.write(&format!("served/simple/{name}/index"), links);
    }

    fn arena(&self, arguments: &str) -> Ran {
        self.with_limit(arguments, "1GiB")
    }

    fn with_limit(&self, arguments: &str, limit: &str) -> Ran {
        let mut command = self.dir.command(&format!("run {arguments} {SHORT} --json"));
        command.env("ARENA_CACHE", self.dir.path("cache")).env("ARENA_PACKAGES_LIMIT", limit);
        command
            .env("PIP_CONFIG_FILE", "/dev/null")
            .env_remove("PIP_FIND_LINKS")
            .env_remove("PIP_EXTRA_INDEX_URL");
        command
            .env("PIP_INDEX_URL", format!("{}/simple", self.address))
            .env("npm_config_registry", &self.address);
        Ran::of(command.env("no_proxy", "127.0.0.1"))
    }

    /// What the only game's contestant reported, and its version.
    #[track_caller]
    fn play(&self, arguments: &str) -> (String, Value) {
        let standings = self.arena(arguments).ok().json();
        (standings["games"][0]["detail"].to_string(), standings["standings"][0]["version"].clone())
    }

    fn requests(&self) -> usize {
        self.asked.lock().unwrap().as_ref().unwrap().len()
    }
}

#[test]
fn python_packages_are_shared_and_are_part_of_the_version() {
    let registry = Registry::start();
    write(
        &registry.dir,
        "a",
        &[
            ("bot.py", BOT),
            (
                "requirements.txt",
                "\u{feff}# mine\r\nHelper<2 \\\r\n  --hash=sha256:0\r\ntetris-arena\r\n",
            ),
        ],
    );
    let (first, old) = registry.play("a");
    write(
        &registry.dir,
        "b",
        &[("b.py", BOT), ("pyproject.toml", "[project]\ndependencies = ['Helper<2']")],
    );
    let requests = registry.requests();
    assert_has(&(first + &registry.play("b").0), &["got 1.0 (bot.py", "got 1.0 (b.py"]);
    assert_eq!(registry.requests(), requests);

    registry.dir.write("a/requirements.txt", "helper\nonly-for-windows==1");
    let (second, new) = registry.play("a");
    assert!(second.contains("got 2.0") && new != old, "{second}");
    std::fs::remove_dir_all(registry.dir.path("cache")).unwrap();
    assert_has(&registry.play("a@prev --fresh").0, &["got 1.0"]);
    assert!(!registry.dir.path("ran").exists());
}

#[test]
fn an_entry_chooses_only_names_and_is_not_blamed_for_the_registry() {
    let registry = Registry::start();
    let ask =
        |line: &str| write(&registry.dir, "a", &[("bot.py", BOT), ("requirements.txt", line)]);
    for line in [
        &format!("helper @ {}/x.whl", registry.address),
        &format!("-i {}\nhelper", registry.address),
        "-e .",
    ] {
        ask(line);
        registry.arena("a").refused(&["requirements.txt, line 1", "cannot choose a URL"]);
    }
    ask("helper");
    registry.arena("a --packages numpy,torch").refused(&["`helper`", "only numpy, torch"]);
    registry.arena("a --packages none").refused(&["No module named 'helper'"]);
    assert_eq!(registry.requests(), 0);
    registry.with_limit("a", "1MiB").refused(&["pass the limit"]);
    ask("helper==9");
    registry.arena("a").refused(&["cannot be installed", "helper==9"]);
    *registry.asked.lock().unwrap() = None;
    assert_has(
        &registry.arena("a lowest --keep-going").exits(1).stderr,
        &["cannot reach the registry"],
    );
}

#[test]
#[ignore = "needs Node.js and npm"]
fn node_packages_are_installed_without_their_scripts() {
    let registry = Registry::start();
    let (dir, address) = (&registry.dir, &registry.address);
    let mut package = json!({"name": "helper", "version": "1.0.0", "scripts": {"install": format!("mkdir {:?}", dir.path("ran"))}});
    write(
        dir,
        "package",
        &[("package.json", &package.to_string()), ("index.js", "exports.text = 'got 1.0'")],
    );
    dir.write("served/files/.keep", "");
    Ran::of(dir.program("tar").args(["-czf", "served/files/helper-1.0.0.tgz", "package"])).ok();
    package["dist"] = json!({"tarball": format!("{address}/files/helper-1.0.0.tgz")});
    dir.write(
        "served/helper",
        json!({"name": "helper", "dist-tags": {"latest": "1.0.0"}, "versions": {"1.0.0": package}})
            .to_string(),
    );
    let bot = "import { text } from 'helper'; console.log(JSON.stringify({error: text})); process.stdin.resume();";
    let manifest = |range: &str| {
        json!({"dependencies": {"helper": range}, "scripts": package["scripts"]}).to_string()
    };
    write(
        dir,
        "a",
        &[
            ("bot.mjs", bot),
            ("entry.yaml", "command: node bot.mjs"),
            ("package.json", &manifest("^1")),
        ],
    );
    registry.arena("a").refused(&["got 1.0"]);
    assert!(!dir.path("ran").exists());
    for range in [&format!("{address}/x.tgz"), "user/repo", "file:../package"] {
        dir.write("a/package.json", manifest(range));
        registry.arena("a").refused(&["package.json", "cannot choose a URL"]);
    }
}
