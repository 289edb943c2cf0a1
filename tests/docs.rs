//! What holds for every page. Each topic's tests run that page's examples.

use std::path::Path;

use crate::cli::commands;
use crate::support::{TestDir, assert_has, checkout, code_blocks};

/// Each page's path in the checkout, and its text.
fn pages() -> Vec<(String, String)> {
    let names =
        std::fs::read_dir(checkout("docs")).unwrap().map(|entry| entry.unwrap().file_name());
    let pages =
        names.map(|name| format!("docs/{}", name.display())).filter(|page| page.ends_with(".md"));
    let read = |page: String| (page.clone(), std::fs::read_to_string(checkout(&page)).unwrap());
    pages.chain(["README.md".into()]).map(read).collect()
}

fn anchor(heading: &str) -> String {
    let kept = heading
        .trim_start_matches('#')
        .trim()
        .chars()
        .filter(|&one| one.is_alphanumeric() || " -_".contains(one));
    kept.collect::<String>().to_lowercase().replace(' ', "-")
}

#[test]
fn every_link_leads_somewhere() {
    for (page, text) in pages() {
        let prose: String = text.split("```").step_by(2).collect();
        let links = prose.split("](").skip(1).filter_map(|rest| Some(rest.split_once(')')?.0));
        for link in links.filter(|link| !link.contains("://")) {
            let (file, heading) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() {
                checkout(&page)
            } else {
                checkout(&page).with_file_name(file)
            };
            assert!(target.exists(), "{page} links to {link}");
            if !heading.is_empty() {
                let text = std::fs::read_to_string(target).unwrap();
                assert!(
                    text.lines().any(|line| line.starts_with('#') && anchor(line) == heading),
                    "{page} links to {link}"
                );
            }
        }
    }
}

#[test]
fn the_readme_lists_every_page() {
    let readme = std::fs::read_to_string(checkout("README.md")).unwrap();
    for (page, _) in pages().iter().filter(|(page, _)| Path::new(page).starts_with("docs")) {
        assert_has(&readme, &[&format!("]({page})")]);
    }
}

#[test]
fn every_flag_that_a_page_shows_exists() {
    let dir = TestDir::new();
    let (pages, mut flags) = (pages(), 0);
    for command in commands(&dir) {
        let help = dir.arena(&format!("{command} --help")).ok().stdout;
        let known: Vec<_> = help.split([' ', '\n', '[', '=']).collect();
        for (page, text) in &pages {
            for rest in text.replace("\\\n", " ").split(&format!("arena {command} ")).skip(1) {
                let line = rest.split(['\n', '`', '|', '&', '#', '\'', '"']).next().unwrap();
                for flag in line
                    .split([' ', '='])
                    .take_while(|&word| word != "--")
                    .filter(|word| word.starts_with("--"))
                {
                    assert!(known.contains(&flag), "{page}: arena {command} has no {flag}");
                    flags += 1;
                }
            }
        }
    }
    assert!(flags > 20, "only {flags} flags were found");
}

#[test]
fn the_readmes_first_bot_works() {
    let blocks = code_blocks("README.md", "sh");
    let block = blocks.iter().find(|block| block.contains("arena new")).unwrap();
    let dir = TestDir::new();
    // The terminal's tests cover the commands that need one.
    for line in block
        .lines()
        .filter_map(|line| line.strip_prefix("arena "))
        .filter(|line| !line.starts_with("watch"))
    {
        let shorter = if line.starts_with("run") { "--time 10ms" } else { "" };
        dir.arena(&format!("{} {shorter}", line.split('#').next().unwrap())).ok();
    }
    assert_has(&dir.read("report.html"), &["mine", "dellacherie"]);
}
