//! A real Firefox, driven through its Marionette protocol on loopback.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;

use super::browser::{Driver, PATIENCE};
use crate::store::tools::wait_until;

/// Firefox chooses a free port, and looks up no host.
const PREFERENCES: &str =
    r#"user_pref("marionette.port", 0); user_pref("network.dns.disabled", true);"#;

pub struct Firefox {
    process: Child,
    stream: BufReader<TcpStream>,
    _profile: TempDir,
}

impl Firefox {
    pub fn open(width: u32) -> Self {
        let program = ["firefox-esr", "firefox"].iter().find_map(|name| which::which(name).ok());
        let profile = TempDir::new().unwrap();
        std::fs::write(profile.path().join("user.js"), PREFERENCES).unwrap();
        let process = Command::new(program.expect("firefox is not on PATH"))
            .args(
                "--headless --marionette --remote-allow-system-access --no-remote --profile"
                    .split(' '),
            )
            .arg(profile.path())
            .env("HOME", profile.path())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let port = || {
            std::fs::read_to_string(profile.path().join("MarionetteActivePort"))
                .ok()?
                .trim()
                .parse::<u16>()
                .ok()
        };
        wait_until("Firefox listens", || port().is_some());
        let stream = TcpStream::connect(("127.0.0.1", port().unwrap())).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        stream.set_nodelay(true).unwrap();
        let mut firefox = Self { process, stream: BufReader::new(stream), _profile: profile };
        firefox.receive();
        // A dialog would come from a script in a name, so it must fail the next command.
        firefox
            .call("WebDriver:NewSession", json!({"unhandledPromptBehavior": "dismiss and notify"}));
        firefox.call("WebDriver:SetWindowRect", json!({"width": 1366, "height": 1000}));
        // No window can be as narrow as a phone, but the page within it can.
        firefox.privileged(&format!("gBrowser.selectedBrowser.style.maxWidth = '{width}px'"));
        firefox
    }

    /// A message is its length, a colon and JSON.
    fn receive(&mut self) -> Value {
        let mut length = Vec::new();
        self.stream.read_until(b':', &mut length).unwrap();
        let length = String::from_utf8_lossy(&length)
            .trim_end_matches(':')
            .parse()
            .expect("Firefox has gone");
        serde_json::from_reader((&mut self.stream).take(length)).unwrap()
    }

    fn send(&mut self, command: &str, params: Value) -> std::io::Result<()> {
        let message = json!([0, 1, command, params]).to_string();
        self.stream.get_mut().write_all(format!("{}:{message}", message.len()).as_bytes())
    }

    fn call(&mut self, command: &str, params: Value) -> Value {
        self.send(command, params.clone()).unwrap();
        let [_, _, error, result]: [Value; 4] = serde_json::from_value(self.receive()).unwrap();
        assert!(error.is_null(), "{command} {params}: {error}");
        result["value"].clone()
    }

    /// The value of an expression in the browser's own window.
    fn privileged(&mut self, expression: &str) -> Value {
        self.call("Marionette:SetContext", json!({"value": "chrome"}));
        let script = json!({"script": format!("return {expression}"), "args": []});
        let value = self.call("WebDriver:ExecuteScript", script);
        self.call("Marionette:SetContext", json!({"value": "content"}));
        value
    }
}

impl Driver for Firefox {
    fn navigate(&mut self, url: &str) {
        self.call("WebDriver:Navigate", json!({"url": url}));
    }

    fn value(&mut self, expression: &str) -> Value {
        let script = format!(
            "const $ = (selector) => document.querySelector(selector);
             const $$ = (selector) => [...document.querySelectorAll(selector)];
             return ({expression});"
        );
        self.call("WebDriver:ExecuteScript", json!({"script": script, "args": []}))
    }

    fn press(&mut self, key: &str) {
        let value = match key {
            "Tab" => '\u{e004}',
            "Enter" => '\u{e006}',
            " " => ' ',
            "PageUp" => '\u{e00e}',
            "PageDown" => '\u{e00f}',
            "End" => '\u{e010}',
            "Home" => '\u{e011}',
            "ArrowLeft" => '\u{e012}',
            "ArrowRight" => '\u{e014}',
            "ArrowDown" => '\u{e015}',
            _ => panic!("{key} has no code here"),
        };
        let steps = ["keyDown", "keyUp"].map(|kind| json!({"type": kind, "value": value}));
        self.call(
            "WebDriver:PerformActions",
            json!({"actions": [{"type": "key", "id": "keys", "actions": steps}]}),
        );
    }

    fn prefer_dark(&mut self, is_dark: bool) {
        let (name, value) =
            ("layout.css.prefers-color-scheme.content-override", u8::from(!is_dark));
        self.privileged(&format!("Services.prefs.setIntPref('{name}', {value})"));
    }

    /// Only errors in the console. Firefox does not list its requests.
    fn complaints(&mut self) -> Vec<Value> {
        self.value("new Promise((done) => setTimeout(done, 100))");
        let errors = self.privileged(
            "Services.console.getMessageArray()
                .filter((one) => one instanceof Ci.nsIScriptError && one.flags === 0)
                .filter((one) => one.sourceName.startsWith('file:') || /CSP|Content-Security/.test(one.category + one.errorMessage))
                .map((one) => one.message)",
        );
        serde_json::from_value(errors).unwrap()
    }
}

impl Drop for Firefox {
    fn drop(&mut self) {
        // Its other processes end when it does.
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
