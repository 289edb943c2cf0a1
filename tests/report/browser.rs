//! What the tests do in a browser, whichever it is.

use std::ops::{Deref, DerefMut};
use std::time::Duration;

use serde_json::{Value, json};

use super::chromium::Chromium;
use super::firefox::Firefox;

pub const PATIENCE: Duration = Duration::from_secs(180);

#[derive(Clone, Copy)]
pub enum Brand {
    Chromium,
    Firefox,
}

/// Makes a test for each browser of each of these functions, which take a [`Brand`].
macro_rules! in_each_browser {
    ($($test:ident),* $(,)?) => {$(
        mod $test {
            use crate::report::browser::Brand;

            #[test]
            #[ignore = "needs Chromium"]
            fn chromium() {
                super::$test(Brand::Chromium);
            }

            #[test]
            #[ignore = "needs Firefox"]
            fn firefox() {
                super::$test(Brand::Firefox);
            }
        }
    )*};
}
pub(crate) use in_each_browser;

pub trait Driver {
    fn navigate(&mut self, url: &str);

    /// The value of a JavaScript expression, in which `$` and `$$` find elements.
    fn value(&mut self, expression: &str) -> Value;

    /// Presses and releases a key, as a keyboard does.
    fn press(&mut self, key: &str);

    fn prefer_dark(&mut self, is_dark: bool);

    /// All that reached the console, and every request but those for the page and its icon.
    fn complaints(&mut self) -> Vec<Value>;
}

pub struct Browser(Box<dyn Driver>);

impl Deref for Browser {
    type Target = dyn Driver;

    fn deref(&self) -> &Self::Target {
        &*self.0
    }
}

impl DerefMut for Browser {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut *self.0
    }
}

impl Browser {
    /// With a page of this width.
    pub fn start(brand: Brand, width: u32) -> Self {
        Self(match brand {
            Brand::Chromium => Box::new(Chromium::open(width)),
            Brand::Firefox => Box::new(Firefox::open(width)),
        })
    }

    /// Loads a report afresh, and waits for its player.
    pub fn load(&mut self, url: &str) {
        self.navigate("about:blank");
        self.wait_for("location.protocol === 'about:'");
        self.navigate(url);
        self.wait_for("location.protocol === 'file:' && document.readyState === 'complete'");
        self.settle();
    }

    /// The text of each element that matches and is shown.
    #[track_caller]
    pub fn texts(&mut self, selector: &str) -> Vec<String> {
        let shown = format!("$$({}).filter(one => one.checkVisibility())", json!(selector));
        serde_json::from_value(self.value(&format!("{shown}.map(one => one.textContent.trim())")))
            .unwrap()
    }

    #[track_caller]
    pub fn wait_for(&mut self, condition: &str) {
        let start = std::time::Instant::now();
        while self.value(condition) != true {
            assert!(
                start.elapsed() < PATIENCE,
                "never true: {condition}\n{:#?}",
                self.complaints()
            );
            std::thread::sleep(Duration::from_millis(20));
        }
    }

    /// Waits until the player has unpacked its game.
    #[track_caller]
    pub fn settle(&mut self) {
        self.wait_for("!$('#player') || $('#player').ariaBusy === 'false'");
    }

    /// Presses Tab until an element that matches has the focus.
    #[track_caller]
    pub fn tab_to(&mut self, selector: &str) {
        let has_focus = format!("document.activeElement.matches({})", json!(selector));
        let is_reached = (0..200).any(|_| {
            self.press("Tab");
            self.value(&has_focus) == true
        });
        assert!(is_reached, "the keyboard cannot reach {selector}");
    }

    #[track_caller]
    pub fn assert_quiet(&mut self) {
        assert_eq!(self.complaints(), [] as [Value; 0]);
    }
}
