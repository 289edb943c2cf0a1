//! Takes the terminal over, runs the loop of keys and frames, and always gives the terminal back.

use std::io::{self, BufWriter, IsTerminal, Stdout, Write};
use std::mem::ManuallyDrop;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};
use crossbeam_channel::{Receiver, unbounded};
use ratatui::Terminal;
use ratatui::backend::CrosstermBackend;
use ratatui::crossterm::event::{self, Event, KeyCode, KeyEvent, KeyModifiers};
use ratatui::crossterm::style::Print;
use ratatui::crossterm::terminal::{self, EnterAlternateScreen, LeaveAlternateScreen, SetTitle};
use ratatui::crossterm::{cursor, execute};
use signal_hook::consts::signal::*;
use signal_hook::iterator::Signals;
use signal_hook::low_level;
use tetris_common::{bad_input, text};

use super::draw::Drawable;
use crate::console;

/// xterm's stack of window titles, which most terminals share.
const SAVE_TITLE: &str = "\x1b[22;0t";
const RESTORE_TITLE: &str = "\x1b[23;0t";
/// How often an idle screen looks whether its terminal is still there.
const LOOK_EVERY: Duration = Duration::from_secs(1);

static IS_TAKEN: AtomicBool = AtomicBool::new(false);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Key {
    /// A letter is in lower case, whatever Caps Lock says.
    Char(char),
    Left,
    Right,
    Up,
    Down,
    PageUp,
    PageDown,
    Home,
    End,
    Tab,
    Escape,
}

/// Something that fills the screen.
pub trait App {
    type Page<'a>: Drawable
    where
        Self: 'a;

    fn press(&mut self, key: Key, now: Instant);

    /// Nobody can see the game for now.
    fn pause(&mut self);

    /// Does what is due, and says when it next has something to do.
    fn advance(&mut self, now: Instant) -> Result<Option<Instant>>;

    fn page(&self) -> Self::Page<'_>;
}

enum Input {
    Key(Key),
    Redraw,
    Quit,
    Signal(i32),
}

/// Refuses to go on without a terminal. `otherwise` says what to do in a script.
pub fn require_terminal(command: &str, otherwise: &str) -> Result<()> {
    let fault = if !io::stdout().is_terminal() {
        "standard output is not one"
    } else if !io::stdin().is_terminal() {
        "standard input is not one"
    } else if !console::can_redraw(&io::stdout()) {
        "TERM says that this one cannot move its cursor"
    } else {
        return Ok(());
    };
    Err(bad_input!(
        "`arena {command}` needs a terminal, and {fault}; run it in one, or {otherwise}"
    ))
}

/// Runs until the user quits. A signal that ends it is an error.
pub fn run(app: &mut impl App) -> Result<()> {
    let (inputs, mut screen) = (listen()?, Screen::take()?);
    loop {
        let due = app.advance(Instant::now())?;
        ensure!(IS_TAKEN.load(SeqCst), "a thread has panicked");
        if !screen.show(&app.page())? {
            app.pause();
        }
        let first = loop {
            let look = Instant::now() + LOOK_EVERY;
            let input = inputs.recv_deadline(due.map_or(look, |due| due.min(look))).ok();
            ensure!(rustix::termios::tcgetwinsize(io::stdin()).is_ok(), "the terminal was closed");
            if input.is_some() || due.is_some_and(|due| due <= look) {
                break input;
            }
        };
        for input in first.into_iter().chain(inputs.try_iter()) {
            match input {
                Input::Key(key) => app.press(key, Instant::now()),
                Input::Quit => return Ok(()),
                Input::Redraw => screen.clear()?,
                Input::Signal(SIGTSTP) => {
                    app.pause();
                    restore();
                    low_level::emulate_default_handler(SIGTSTP)?;
                    screen.take_again()?;
                }
                Input::Signal(SIGCONT) => screen.take_again()?,
                Input::Signal(signal) => {
                    bail!("stopped by {}", low_level::signal_name(signal).unwrap_or("a signal"))
                }
            }
        }
    }
}

/// The threads that it starts sleep until there is something to tell, and last as long as the
/// process. The keys need one because crossterm never returns from reading a closed terminal.
fn listen() -> Result<Receiver<Input>> {
    let (keys, inputs) = unbounded();
    let ending = [SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGALRM, SIGUSR1, SIGUSR2, SIGXCPU];
    let mut signals = Signals::new(ending.into_iter().chain([SIGTSTP, SIGCONT]))?;
    let to = keys.clone();
    std::thread::spawn(move || signals.forever().try_for_each(|it| to.send(Input::Signal(it))));
    std::thread::spawn(move || {
        let events = std::iter::from_fn(|| event::read().ok());
        events.filter_map(input).chain([Input::Signal(SIGHUP)]).try_for_each(|it| keys.send(it))
    });
    Ok(inputs)
}

fn input(event: Event) -> Option<Input> {
    let KeyEvent { code, modifiers, .. } = match event {
        Event::Key(key) => key,
        Event::Resize(..) => return Some(Input::Redraw),
        _ => return None,
    };
    Some(Input::Key(match code {
        KeyCode::Char(letter) if modifiers.contains(KeyModifiers::CONTROL) => {
            return match letter {
                'c' | 'd' => Some(Input::Quit),
                'l' => Some(Input::Redraw),
                'z' => Some(Input::Signal(SIGTSTP)),
                _ => None,
            };
        }
        KeyCode::Char('q' | 'Q') => return Some(Input::Quit),
        KeyCode::Char(letter) => Key::Char(letter.to_ascii_lowercase()),
        KeyCode::Left => Key::Left,
        KeyCode::Right => Key::Right,
        KeyCode::Up => Key::Up,
        KeyCode::Down => Key::Down,
        KeyCode::PageUp => Key::PageUp,
        KeyCode::PageDown => Key::PageDown,
        KeyCode::Home => Key::Home,
        KeyCode::End => Key::End,
        KeyCode::Tab => Key::Tab,
        KeyCode::Esc => Key::Escape,
        _ => return None,
    }))
}

/// Dropping it gives the terminal back.
struct Screen {
    /// Its own `drop` would panic if the terminal were closed.
    terminal: ManuallyDrop<Terminal<CrosstermBackend<BufWriter<Stdout>>>>,
    title: String,
    has_colour: bool,
}

impl Screen {
    fn take() -> Result<Self> {
        // Or a panic's message would vanish with the alternate screen.
        let report = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            restore();
            report(panic);
        }));
        let backend = CrosstermBackend::new(BufWriter::with_capacity(1 << 16, io::stdout()));
        let terminal = ManuallyDrop::new(Terminal::new(backend)?);
        let has_colour = console::has_colour(&io::stdout());
        let mut screen = Self { terminal, title: String::new(), has_colour };
        screen.take_again()?;
        Ok(screen)
    }

    /// A shell may have had the terminal meanwhile, and have changed its modes.
    fn take_again(&mut self) -> Result<()> {
        terminal::disable_raw_mode()?;
        terminal::enable_raw_mode()?;
        if !IS_TAKEN.swap(true, SeqCst) {
            execute!(io::stdout(), Print(SAVE_TITLE), EnterAlternateScreen, cursor::Hide)?;
        }
        self.title.clear();
        self.clear()
    }

    fn clear(&mut self) -> Result<()> {
        // `Terminal::clear` would ask where the cursor is, and the keys' thread get the reply.
        let whole = self.terminal.size()?.into();
        Ok(self.terminal.resize(whole)?)
    }

    /// Says whether the window had room for the page.
    fn show(&mut self, page: &impl Drawable) -> Result<bool> {
        if self.title != page.title() {
            self.title = page.title().into();
            execute!(io::stdout(), SetTitle(text::printable(&self.title)))?;
        }
        let mut fits = true;
        self.terminal.draw(|frame| fits = page.draw(frame.buffer_mut(), self.has_colour))?;
        Ok(fits)
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        restore();
    }
}

fn restore() {
    if IS_TAKEN.swap(false, SeqCst) {
        let mut out = io::stdout();
        // Blanked first, for a terminal that has no stack of titles.
        let _ = execute!(out, LeaveAlternateScreen, cursor::Show, SetTitle(""));
        let _ = out.write_all(RESTORE_TITLE.as_bytes()).and_then(|()| out.flush());
        let _ = terminal::disable_raw_mode();
    }
}

#[cfg(test)]
mod tests {
    use std::process::Command;

    use super::*;

    /// No input makes the arena panic, so this test starts itself in a terminal and panics there.
    #[test]
    #[ignore = "needs tmux"]
    fn a_panic_gives_the_terminal_back_and_leaves_its_message() {
        if std::env::var_os("PANIC_ON_SCREEN").is_some() {
            let _screen = Screen::take().unwrap();
            panic!("on purpose");
        }
        let folder = tempfile::tempdir().unwrap();
        let tmux = |arguments: &[&str]| {
            let mut tmux = Command::new("tmux");
            tmux.args(["-f", "/dev/null", "-S"]).arg(folder.path().join("socket")).args(arguments);
            String::from_utf8(tmux.env_remove("RUST_BACKTRACE").output().unwrap().stdout).unwrap()
        };
        let (program, thread) = (std::env::current_exe().unwrap(), std::thread::current());
        let script = r#"a=$(stty -g); PANIC_ON_SCREEN=1 "$0" --ignored --nocapture --exact "$1"
            [ "$a" = "$(stty -g)" ] && echo same modes; echo finished; sleep 100"#;
        let words = ["sh", "-c", script, program.to_str().unwrap(), thread.name().unwrap()];
        tmux(&[&["new-session", "-d", "-x", "100", "-y", "50"][..], &words].concat());
        let screen = (0..1200).find_map(|_| {
            std::thread::sleep(Duration::from_millis(50));
            Some(tmux(&["capture-pane", "-p"])).filter(|screen| screen.contains("finished"))
        });
        let state = tmux(&["display", "-p", "#{alternate_on} #{cursor_flag}"]);
        tmux(&["kill-server"]);
        let screen = screen.expect("the script finishes");
        assert!(screen.contains("\non purpose\n") && screen.contains("same modes"), "{screen}");
        assert_eq!(state.trim(), "0 1");
    }
}
