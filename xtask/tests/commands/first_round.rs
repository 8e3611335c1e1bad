//! Follows FIRST-ROUND.md: makes its edits, runs its commands, and compares their output with the page's.

use crate::{Running, Sandbox};
use regex_lite::Regex;
use std::io::Read;
use std::path::PathBuf;
use std::process::Command;

const PAGE: &str = include_str!("../../FIRST-ROUND.md");

struct Reader {
    sandbox: Sandbox,
    /// The current folder, from the sandbox's.
    dir: PathBuf,
}

impl Reader {
    /// A diff's part for one file. One with only new lines appends them.
    fn edit(&self, diff: &str) {
        let (name, lines) = diff.split_once('\n').unwrap();
        let side = |mark: char| {
            String::from_iter(
                lines.split_inclusive('\n').filter_map(|it| it.strip_prefix([mark, ' '])),
            )
        };
        let old = side('-');
        let new = side('+');
        let path = self.dir.join(name).display().to_string();
        let text = self.sandbox.read(&path);
        assert!(old.is_empty() || text.matches(&old).count() == 1, "no {old:?} in {name}");
        self.sandbox
            .write(&path, if old.is_empty() { text + &new } else { text.replace(&old, &new) });
    }

    /// A command, and the output that the page shows below it.
    fn enter(&mut self, step: &str) {
        let (line, shown) = step.split_once('\n').unwrap();
        if let Some(dir) = line.strip_prefix("cd ") {
            self.dir.push(dir);
            return;
        }
        let printed = self.output_of(line);
        let pattern = regex_lite::escape(&without_measurements(shown));
        let pattern = pattern.replace("\\.\\.\\.\n", "(?s:.*)").replace("\\.\\.\\.", ".*");
        let is_as_shown =
            Regex::new(&format!("^{pattern}$")).unwrap().is_match(&without_measurements(&printed));
        assert!(is_as_shown, "`{line}` prints:\n{printed}");
    }

    fn output_of(&self, line: &str) -> String {
        let mut shell = Command::new("sh");
        shell
            .args(["-c", &format!("exec {line}")])
            .current_dir(self.sandbox.0.path().join(&self.dir));
        Sandbox::clean_environment(&mut shell);
        self.sandbox.mock_clipboard(&mut shell);
        shell.env("CARGO_TERM_QUIET", "true");
        if line.contains("--watch") {
            return Running::start(shell).until("Watching");
        }
        let (mut reader, writer) = std::io::pipe().unwrap();
        shell.stdout(writer.try_clone().unwrap()).stderr(writer).status().unwrap();
        drop(shell);
        let mut printed = String::new();
        reader.read_to_string(&mut printed).unwrap();
        printed
    }
}

/// Leaves out what differs between machines: times, memory, signs of life, and whether the judge's
/// compiler is installed.
fn without_measurements(output: &str) -> String {
    let varying = Regex::new(r"(?m) +\d+ ms +[\d.]+ MB|^ +still .*\n|; not tried [^)]*").unwrap();
    varying.replace_all(output, "").into()
}

#[test]
fn the_page_shows_what_its_commands_print() {
    let sandbox = Sandbox::empty();
    std::fs::create_dir(sandbox.path("bin")).unwrap();
    std::os::unix::fs::symlink(env!("CARGO_BIN_EXE_ninebit"), sandbox.path("bin/ninebit")).unwrap();
    let mut reader = Reader { sandbox, dir: PathBuf::new() };
    for block in PAGE.split("```").skip(1).step_by(2) {
        match block.split_once('\n').unwrap() {
            ("diff", files) => files.split("--- ").skip(1).for_each(|diff| reader.edit(diff)),
            ("console", steps) => steps.split("$ ").skip(1).for_each(|step| reader.enter(step)),
            (kind, _) => panic!("a block of `{kind}` would not be tested"),
        }
    }

    let pasted = reader.sandbox.read("contests/copied");
    assert_eq!(pasted, reader.sandbox.read("contests/target/bundle/1643.rs"));
    assert!(pasted.contains("fn best_run") && !pasted.contains("fn gcd"), "{pasted}");
    assert!(PAGE.lines().count() <= 120);
}
