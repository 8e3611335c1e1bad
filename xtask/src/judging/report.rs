//! A verdict as the user reads it.

use super::compile::THREAD_STACK;
use super::difference::{self, first_difference};
use super::excerpt::{SHORT_LINES, SHORT_WIDTH, clipped, excerpt};
use super::helper::Helper;
use local_judge::{Ending, Failure, Judgement, Remedy, Role, Rules, Speaker, Tail};
use local_judge::{Timeout, Turn, Verdict, Wrong};
use ninebit_workspace::problem::{Problem, example_name};
use ninebit_workspace::terminal::{BAD, GOOD, plain};
use std::fmt;

/// Enough for a panic's message to stay in sight above its backtrace.
const DEBUG_LINES: usize = 300;

/// One line, and for a failure the details under it.
pub struct Report<'a> {
    pub name: &'a str,
    pub judgement: &'a Judgement,
    pub rules: &'a Rules,
    pub has_answer: bool,
    /// Whether standard error is shown at length, and after a pass too.
    pub shows_stderr: bool,
}

impl fmt::Display for Report<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Judgement { verdict, usage, output, stderr, dialogue, .. } = self.judgement;
        let passed = matches!(verdict, Verdict::Accepted);
        let style = if passed { GOOD } else { BAD };
        let (code, details) = self.explain();
        let time = usage.time.as_millis();
        let memory = usage.memory as f64 / f64::from(1 << 20);
        write!(f, "{style}{code:<4}{style:#} {}  {time:5} ms  {memory:6.1} MB", self.name)?;
        if !passed {
            f.write_str(&input(&self.judgement.input))?;
            if let Some(name) = &self.rules.input_file {
                write!(f, "\n    the input is in {}, and not on standard input", name.display())?;
            }
            write!(f, "{}{details}", conversation(dialogue))?;
            let is_shown = matches!(verdict, Verdict::WrongAnswer(Wrong::Differs(_)));
            if !is_shown && self.rules.interactor.is_none() {
                f.write_str(&excerpt("output", &output.bytes, SHORT_LINES))?;
            }
        }
        f.write_str(&self.remark())?;
        if !passed && !self.has_answer && self.rules.checker.is_some() {
            f.write_str("\n    the case has no answer, so the checker's ANSWER is empty")?;
        }
        match (self.shows_stderr, passed) {
            (true, _) => f.write_str(&excerpt("stderr", &stderr.bytes, DEBUG_LINES)),
            (false, false) => f.write_str(&excerpt("stderr", &stderr.bytes, SHORT_LINES)),
            (false, true) => Ok(()),
        }
    }
}

impl Report<'_> {
    /// A line to follow the report, if a key could turn its verdict.
    pub fn help(&self, problem: &Problem) -> Option<String> {
        let Verdict::WrongAnswer(Wrong::Differs(mismatch)) = &self.judgement.verdict else {
            return None;
        };
        let table = problem.table();
        let (key, condition) = match mismatch.remedy {
            Some(Remedy::IgnoreCase) => ("ignore-case = true".into(), "takes any letter case"),
            Some(Remedy::IgnoreLines) => ("strict-lines = false".into(), "ignores white space"),
            Some(Remedy::Tolerance(it)) => {
                (format!("float-tolerance = {it:e}"), "allows that error")
            }
            None => {
                let name = example_name(problem.binary.target, "checker");
                return Some(format!(
                    "\n    if several answers are right, add `any-answer = true`, or `checker = \
                     \"{name}\"`, to {table}"
                ));
            }
        };
        Some(format!("\n    if the judge {condition}, it would pass with `{key}` under {table}"))
    }

    /// What the jury said without objecting, such as a score. One line goes on the verdict's.
    fn remark(&self) -> String {
        let Some((who, said)) = &self.judgement.remark else { return String::new() };
        let text = String::from_utf8_lossy(said.bytes.trim_ascii());
        match (&self.judgement.verdict, text.lines().count()) {
            (Verdict::Accepted, 1) => format!("  {}", clipped(&text)),
            _ => excerpt(role(*who), &said.bytes, SHORT_LINES),
        }
    }

    fn explain(&self) -> (&'static str, String) {
        let limits = &self.rules.limits;
        let waited = limits.waiting_time().as_secs_f64();
        let (code, details) = match &self.judgement.verdict {
            Verdict::Accepted => return ("AC", String::new()),
            Verdict::MemoryLimit
                if self.judgement.usage.stack > self.judgement.usage.memory / 2 =>
            {
                ("MLE", "most of it is stack: the recursion is too deep, or endless".into())
            }
            Verdict::MemoryLimit => return ("MLE", String::new()),
            Verdict::TimeLimit(Timeout::Computing) => return ("TLE", String::new()),
            Verdict::TimeLimit(Timeout::Waiting) => {
                ("TLE", format!("stopped after sleeping or waiting for {waited} s"))
            }
            Verdict::TimeLimit(Timeout::BothWaiting) => {
                ("TLE", "both sides were waiting: is a flush, or a line's end, missing?".into())
            }
            Verdict::TimeLimit(Timeout::Talking) => (
                "TLE",
                format!("the dialogue still went on after {waited} s of waiting for replies"),
            ),
            Verdict::Unjudged if self.rules.takes_any_answer => {
                let answer = excerpt("one answer", &self.judgement.answer.bytes, SHORT_LINES);
                let is_silent = self.judgement.output.bytes.trim_ascii().is_empty();
                let output = if is_silent { "\n    output: none" } else { "" };
                ("??", format!("not judged, because of `any-answer`{answer}{output}"))
            }
            Verdict::Unjudged => {
                ("??", format!("not judged: there is no {}.out", self.name.trim_end()))
            }
            Verdict::RuntimeError(description) => ("RE", description.clone()),
            Verdict::StackOverflow(stack) => {
                let cause = if *stack < limits.stack {
                    "which is all that `ulimit -Hs` allows"
                } else {
                    "which `stack-mb` sets"
                };
                ("RE", format!("stack overflow: the main thread has {} MB, {cause}", stack >> 20))
            }
            Verdict::ThreadStackOverflow(name) => {
                let thread = match name {
                    Some(name) => format!("the thread `{}`", plain(name)),
                    None => "a spawned thread".into(),
                };
                let cause = format!(
                    "its stack is set by `std::thread::Builder::stack_size`, and is {} MB without that",
                    THREAD_STACK >> 20
                );
                ("RE", format!("stack overflow in {thread}: {cause}"))
            }
            Verdict::JuryFailure(who, how) => {
                ("FAIL", format!("the {} failed: {}", role(*who), failure(how)))
            }
            Verdict::WrongAnswer(Wrong::Differs(mismatch)) => {
                let whole = difference::whole(self.judgement, self.rules.comparison);
                ("WA", whole.unwrap_or_default() + &first_difference(mismatch))
            }
            Verdict::WrongAnswer(Wrong::Flood(bytes)) => {
                ("WA", format!("stopped after {} MB of output", bytes >> 20))
            }
            Verdict::WrongAnswer(Wrong::NoOutputFile) => {
                let name = self.rules.output_file.clone().unwrap_or_default();
                ("WA", format!("the solution did not write {}", name.display()))
            }
            Verdict::WrongAnswer(Wrong::Rejected(who, message)) => {
                let message = excerpt(role(*who), &message.bytes, SHORT_LINES);
                if !message.is_empty() {
                    return ("WA", message);
                }
                ("WA", format!("the {} rejects the output", role(*who)))
            }
        };
        (code, format!("\n    {details}"))
    }
}

pub fn missing_input(name: &str) -> String {
    format!("{BAD}??{BAD:#}   {name}  not run: there is no {}.in", name.trim_end())
}

pub fn role(role: Role) -> &'static str {
    Helper::from(role).name()
}

pub fn failure(failure: &Failure) -> String {
    let how = match &failure.ending {
        Ending::Exit { description, .. } => description,
        Ending::TimeLimit | Ending::WaitLimit | Ending::TalkLimit | Ending::Dismissed => {
            "it ran too long"
        }
        Ending::MemoryLimit => "it took too much memory",
        Ending::OutputLimit => "it printed too much",
    };
    format!("{how}{}", excerpt("its stderr", &failure.stderr.bytes, SHORT_LINES))
}

pub fn input(input: &Tail) -> String {
    let lines = input.bytes.split_inclusive(|&byte| byte == b'\n').count();
    if input.bytes.len() <= SHORT_LINES * SHORT_WIDTH && lines <= SHORT_LINES {
        excerpt("input", &input.bytes, SHORT_LINES)
    } else {
        format!("\n    input: {} bytes, not shown", input.size)
    }
}

fn conversation(turns: &[Turn]) -> String {
    let mut text = String::new();
    for turn in turns {
        let speaker = match turn.speaker {
            Speaker::Solution => "solution:  ",
            Speaker::Interactor => "interactor:",
        };
        let said = String::from_utf8_lossy(&turn.text);
        text.extend(said.lines().map(|line| format!("{speaker} {line}\n")));
    }
    excerpt("dialogue", text.as_bytes(), SHORT_LINES)
}
