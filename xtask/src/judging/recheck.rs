//! Runs a case once more with `--debug`'s checks, to name an overflow or a failed assertion.

use super::Outcome;
use super::compile::Compiler;
use local_judge::{Judge, Judgement, Program, Tail};
use ninebit_toolchain::dir_of;
use ninebit_workspace::terminal::{self, Activity, plain};
use regex_lite::Regex;
use std::cell::OnceCell;
use std::path::Path;
use std::sync::LazyLock;

/// A panic's first two lines. The first has its place, and the second starts its message.
static PANIC: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?m)^thread .* panicked at .*:\r?\n(.*)"));
/// The place of a panic, or of a frame in its backtrace.
static PLACE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?m)(?: panicked|^ +) at (.*?):(\d+)(?::\d+)?:?\r?$"));

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the patterns are constant")
}

pub struct Recheck<'a> {
    pub compiler: &'a Compiler<'a>,
    /// The solution with the checks. It is built when it is first needed, so a run that passes
    /// never pays for it.
    checked: OnceCell<Option<Program>>,
    takes_unjudged: bool,
}

impl<'a> Recheck<'a> {
    /// A recheck of the cases that fail.
    pub fn new(compiler: &'a Compiler<'a>) -> Recheck<'a> {
        Recheck { compiler, checked: OnceCell::new(), takes_unjudged: false }
    }

    /// A recheck of the cases that fail or are not judged. For the latter, nothing else would show
    /// an overflow.
    pub fn with_unjudged(compiler: &'a Compiler<'a>) -> Recheck<'a> {
        Recheck { takes_unjudged: true, ..Recheck::new(compiler) }
    }

    pub fn is_due_after(&self, outcome: Outcome) -> bool {
        match outcome {
            Outcome::Passed => false,
            Outcome::Unjudged => self.takes_unjudged,
            Outcome::Failed => true,
        }
    }

    /// Runs a case again with the checks. If it then panics in a way that the `first` run did not,
    /// returns a line to add to that run's report.
    pub fn finding(
        &self,
        judge: &Judge,
        input: &Path,
        answer: Option<&Path>,
        first: &Judgement,
    ) -> Option<String> {
        if self.compiler.debugs {
            return None;
        }
        // Code under `cfg(debug_assertions)` may not compile, which says nothing about this case.
        let checked =
            self.checked.get_or_init(|| self.compiler.checked_solution().ok()).as_ref()?;
        let _activity = Activity::start("running it again, with checks");
        let second = judge.judge(checked, input, answer).ok()?;
        let (message, rest) = panic_in(&second.stderr)?;
        if panic_in(&first.stderr).is_some_and(|(known, _)| known == message) {
            return None;
        }
        let place = self.first_own_place(&rest).map_or(String::new(), |it| format!(" at {it}"));
        Some(plain(&format!("    with the checks of `--debug` it panics{place}: {message}")))
    }

    /// The first place in a panic's text that is in the user's own code. For an overflow inside
    /// std, as in `sum`, that is in the backtrace.
    fn first_own_place(&self, panic: &str) -> Option<String> {
        let workspace = self.compiler.workspace;
        let packages = workspace.local_packages(self.compiler.problem.binary.package);
        PLACE.captures_iter(panic).find_map(|place| {
            let file = workspace.metadata.workspace_root.as_std_path().join(&place[1]);
            let is_own = packages.iter().any(|package| file.starts_with(dir_of(package)));
            (is_own && file.is_file()).then(|| format!("{}:{}", terminal::path(&file), &place[2]))
        })
    }
}

/// The first panic's message, and the text from that panic on.
fn panic_in(stderr: &Tail) -> Option<(String, String)> {
    let text = String::from_utf8_lossy(&stderr.bytes);
    let found = PANIC.captures(&text)?;
    Some((found[1].trim().into(), text[found.get(0)?.start()..].into()))
}
