//! The organiser's and an entrant's whole paths, in a real browser. With `SCREENSHOTS=FOLDER`, each
//! page is saved as a picture.

use serde_json::json;

use super::site::{Site, script};
use crate::report::browser::Driver;
use crate::report::chromium::Chromium;
use crate::support::{TestDir, assert_has};

const NAME: &str = "<img src=x onerror=alert(1)> & Zoë";

struct Tab(Chromium, &'static str);

impl Tab {
    #[track_caller]
    fn wait_for(&mut self, condition: &str) {
        self.0.wait_through_loads(&format!(
            "document.readyState === 'complete' && !window.isOld && ({condition})"
        ));
    }

    #[track_caller]
    fn shows(&mut self, text: &str) {
        self.wait_for(&format!("document.body.innerText.includes({})", json!(text)));
    }

    #[track_caller]
    fn open(&mut self, url: &str) {
        self.0.value("window.isOld = true");
        self.0.navigate(url);
        self.wait_for("true");
    }

    /// Presses a link or a button with the keyboard.
    #[track_caller]
    fn press(&mut self, selector: &str) {
        self.wait_for(&format!("!!document.querySelector({})", json!(selector)));
        self.0.value(&format!(
            "window.confirm = () => true; window.isOld = true; $({}).focus()",
            json!(selector)
        ));
        self.0.press("Enter");
        self.wait_for("true");
    }

    fn fill(&mut self, selector: &str, text: &str) {
        self.0.value(&format!("$({}).value = {}", json!(selector), json!(text)));
    }

    fn choose_file(&mut self, name: &str, text: &str) {
        self.0.value(&format!("{{ const list = new DataTransfer(); list.items.add(new File([{}], '{name}')); $('[type=file]').files = list.files; }}", json!(text)));
    }

    /// No page may be wider than the screen.
    #[track_caller]
    fn look(&mut self, page: &str) {
        assert_eq!(
            self.0.value("document.documentElement.scrollWidth <= innerWidth"),
            true,
            "{page}"
        );
        if let Ok(folder) = std::env::var("SCREENSHOTS") {
            std::fs::write(format!("{folder}/{}-{page}.png", self.1), self.0.screenshot()).unwrap();
        }
    }
}

#[test]
#[ignore = "needs Chromium"]
fn a_contest_runs_from_the_invitation_to_the_close() {
    let dir = TestDir::new();
    dir.write("cup.yaml", super::CUP);
    let site = Site::start(&dir, "cup.yaml");
    let home = format!("http://{}", site.address);
    let (mut organiser, mut phone) =
        (Tab(Chromium::open(1200), "wide"), Tab(Chromium::open(360), "phone"));
    phone.0.prefer_dark(true);

    organiser.open(&format!("{home}/enter/{}", site.organiser));
    organiser.fill("#names", &format!("{NAME}\nbo"));
    organiser.press("[value=invite]");
    let link = organiser.0.value("$('#links code').textContent");
    organiser.open(&home);

    phone.open(link.as_str().unwrap());
    assert_eq!(phone.0.value("location.pathname + document.referrer + document.cookie"), "/me");
    phone.shows(NAME);
    phone.press("#submit-script");
    phone.shows("Practice games");
    phone.wait_for("document.querySelector('#player')?.ariaBusy === 'false'");
    phone.look("submission");
    organiser.shows(NAME);
    for (source, words) in [(script(1), "Practice games"), ("fn place(".into(), "Expecting ')'")] {
        phone.press("nav [href='/me']");
        phone.choose_file("mine.rhai", &source);
        phone.press("#upload");
        phone.shows(words);
    }
    phone.press("nav [href='/me']");
    assert_eq!(phone.0.value("$('.editor').value"), "fn place(");
    phone.look("entrant");
    phone.press("[href='/submissions/1']");
    phone.press("#act");
    assert_eq!(phone.0.value("$('#verdict').textContent"), "active");
    phone.press("nav [href='/rules']");
    phone.look("rules");
    assert!(site.get("/starters/python.zip", "").expect(200).body.starts_with(b"PK"));

    organiser.look("ladder");
    organiser.press("a.name[href*=img]");
    organiser.shows("Score history");
    organiser.look("contestant");
    organiser.open(&format!("{home}/organiser/entrants/3"));
    organiser.choose_file("bo.rhai", &script(2));
    organiser.press("#upload");
    organiser.shows("Practice games");
    organiser.look("submission");
    organiser.open(&format!("{home}/organiser/entrants/3"));
    organiser.fill("#name", "Bo Berg");
    organiser.press("[value=rename]");
    organiser.press("[value=play_again]");
    organiser.fill("#reason", "copied");
    for action in ["disqualify", "revoke"] {
        organiser.press(&format!("[value={action}]"));
    }
    organiser.look("entrant");
    organiser.press("nav [href='/organiser']");
    organiser.fill("#deadline", "2001-01-31 12:00");
    organiser.press("[value=move_deadline]");
    organiser.press("[value=close]");
    organiser.look("organiser");
    let log = organiser.0.value("$('#log').textContent");
    assert_has(
        log.as_str().unwrap(),
        &[
            "Invited bo",
            "Uploaded bo.rhai",
            "Renamed",
            "played again",
            "Bo Berg: copied",
            "Revoked",
            "Moved the deadline",
            "Closed",
        ],
    );

    phone.press("nav [href='/']");
    phone.shows("All games, for");
    assert_eq!(
        phone.0.value("$$('.standings .name').map(one => one.textContent)"),
        json!([NAME, "lowest"])
    );
    phone.look("final");
    phone.press("[href='/report']");
    phone.wait_for("document.querySelector('#player')?.ariaBusy === 'false'");
    for tab in [&mut organiser, &mut phone] {
        let is_own = |event: &serde_json::Value| {
            event["params"]["request"]["url"].as_str().is_some_and(|url| url.starts_with(&home))
        };
        assert_eq!(
            Vec::from_iter(tab.0.complaints().iter().filter(|event| !is_own(event))),
            [] as [&serde_json::Value; 0]
        );
    }
}
