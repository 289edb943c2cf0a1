//! A running `arena serve`, and just enough HTTP to talk to it.

use std::fs::File;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;

use crate::support::TestDir;

pub const FORM: &str = "Content-Type: application/x-www-form-urlencoded\r\n";
const PATIENCE: Duration = Duration::from_secs(180);

/// Each number gives another version.
pub fn script(number: usize) -> String {
    format!("fn weights() {{ #{{ holes: -{number}.5, landing_height: -1 }} }}\n")
}

/// The tokens of these entrants of `cup.yaml`.
pub fn invite(dir: &TestDir, names: &str) -> Vec<String> {
    let rows = dir.arena(&format!("invite cup.yaml {names} --json")).ok().json();
    rows.as_array().unwrap().iter().map(|row| row["token"].as_str().unwrap().into()).collect()
}

/// Dropping it kills the server.
pub struct Site {
    pub process: Child,
    pub address: String,
    /// The organiser's token.
    pub organiser: String,
    log: PathBuf,
}

pub struct Answer {
    pub head: String,
    pub body: Vec<u8>,
}

impl Answer {
    #[track_caller]
    pub fn expect(self, status: u16) -> Self {
        assert_eq!(self.head.split(' ').nth(1), Some(&*status.to_string()), "{}", self.text());
        self
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.body).into()
    }

    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.body).unwrap()
    }
}

impl Site {
    pub fn start(dir: &TestDir, arguments: &str) -> Self {
        Self::of(
            dir.command(&format!("serve {arguments} --listen 0")).env("RUST_LOG", "debug"),
            dir,
        )
    }

    pub fn of(command: &mut Command, dir: &TestDir) -> Self {
        let log = dir.path("server.log");
        let mut process =
            command.stdout(Stdio::piped()).stderr(File::create(&log).unwrap()).spawn().unwrap();
        let line = BufReader::new(process.stdout.take().unwrap()).lines().nth(1);
        let line = line.unwrap_or_else(|| panic!("{}", dir.read("server.log"))).unwrap();
        let (address, organiser) =
            line.split_once("http://").unwrap().1.split_once("/enter/").unwrap();
        Self { process, address: address.into(), organiser: organiser.into(), log }
    }

    /// Ends the server as a service manager does, and returns its log.
    pub fn stop(mut self) -> String {
        rustix::process::kill_process(
            rustix::process::Pid::from_child(&self.process),
            rustix::process::Signal::TERM,
        )
        .unwrap();
        assert!(self.process.wait().unwrap().success());
        std::fs::read_to_string(&self.log).unwrap()
    }

    pub fn exchange(&self, request: &[u8]) -> Answer {
        let (mut stream, mut bytes) = (TcpStream::connect(&self.address).unwrap(), Vec::new());
        // The server may answer, and close, before it has read everything.
        let _ = stream.write_all(request);
        let _ = stream.read_to_end(&mut bytes);
        let end =
            bytes.windows(4).position(|part| part == b"\r\n\r\n").expect("there is no answer");
        Answer { body: bytes.split_off(end + 4), head: String::from_utf8(bytes).unwrap() }
    }

    pub fn send(&self, line: &str, headers: &str, body: &[u8]) -> Answer {
        let head = format!(
            "{line} HTTP/1.0\r\nHost: {}\r\n{headers}Content-Length: {}\r\n\r\n",
            self.address,
            body.len()
        );
        self.exchange(&[head.as_bytes(), body].concat())
    }

    pub fn get(&self, path: &str, token: &str) -> Answer {
        self.send(&format!("GET {path}"), &format!("Authorization: Bearer {token}\r\n"), b"")
    }

    pub fn organise(&self, path: &str, form: &str) -> Answer {
        self.send(
            &format!("POST {path}"),
            &format!("Authorization: Bearer {}\r\n{FORM}", self.organiser),
            form.as_bytes(),
        )
    }

    pub fn upload(&self, token: &str, name: &str, content: &str) -> Answer {
        let headers = format!(
            "Authorization: Bearer {token}\r\nContent-Type: multipart/form-data; boundary=EDGE\r\n"
        );
        let body = format!(
            "--EDGE\r\nContent-Disposition: form-data; name=\"file\"; filename=\"{name}\"\r\n\r\n{content}\r\n--EDGE--\r\n"
        );
        self.send("POST /api/submissions", &headers, body.as_bytes())
    }

    /// The submission of this receipt, once it has left the queue.
    #[track_caller]
    pub fn decided(&self, token: &str, receipt: &Value) -> Value {
        self.wait_for(&format!("/api/submissions/{}", receipt["id"]), token, |now| {
            now["status"] != "queued"
        })
    }

    #[track_caller]
    pub fn wait_for_standings(&self, is_reached: impl Fn(&Value) -> bool) -> Value {
        self.wait_for("/api/standings", "", is_reached)
    }

    #[track_caller]
    fn wait_for(&self, path: &str, token: &str, is_reached: impl Fn(&Value) -> bool) -> Value {
        let start = Instant::now();
        loop {
            let now = self.get(path, token).expect(200).json();
            if is_reached(&now) {
                return now;
            }
            let warnings = || {
                Vec::from_iter(
                    std::fs::read_to_string(&self.log)
                        .unwrap()
                        .lines()
                        .filter(|line| !line.contains("DEBUG"))
                        .map(String::from),
                )
            };
            assert!(start.elapsed() < PATIENCE, "{now}\n{:#?}", warnings());
            std::thread::sleep(Duration::from_millis(50));
        }
    }
}

impl Drop for Site {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
