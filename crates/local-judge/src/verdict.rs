//! What judging a case gives.

use crate::compare::Mismatch;
use crate::dialogue::Turn;
use crate::job::{Ending, Usage};
use crate::text::Tail;

/// A verdict, with what explains it.
#[derive(Debug)]
#[non_exhaustive]
pub struct Judgement {
    /// The verdict.
    pub verdict: Verdict,
    /// The solution's time and memory.
    pub usage: Usage,
    /// What the solution was given.
    pub input: Tail,
    /// What it printed, or wrote to the output file. With an interactor, see `dialogue`.
    pub output: Tail,
    /// The answer, which is empty if the case has none.
    pub answer: Tail,
    /// The solution's standard error.
    pub stderr: Tail,
    /// The message of a checker or an interactor that did not reject it, such as a score.
    pub remark: Option<(Role, Tail)>,
    /// The end of its dialogue with the interactor.
    pub dialogue: Vec<Turn>,
}

/// What a judge says of one case.
#[derive(Debug)]
pub enum Verdict {
    /// AC.
    Accepted,
    /// It ran to a good end, but its output was held against no answer.
    Unjudged,
    /// WA.
    WrongAnswer(Wrong),
    /// RE, with the system's words for how it ended.
    RuntimeError(String),
    /// RE, from overflowing the main thread's stack of this many bytes.
    StackOverflow(u64),
    /// RE, from overflowing the stack of a thread that the program has spawned, with its name if it has one.
    ThreadStackOverflow(Option<String>),
    /// TLE.
    TimeLimit(Timeout),
    /// MLE.
    MemoryLimit,
    /// The checker or the interactor broke, which says nothing of the solution.
    JuryFailure(Role, Failure),
}

/// Why an answer is wrong.
#[derive(Debug)]
pub enum Wrong {
    /// It differs from the answer.
    Differs(Mismatch),
    /// A program of the jury rejects it, with this message.
    Rejected(Role, Tail),
    /// It was stopped after printing this many bytes.
    Flood(u64),
    /// It did not write the output file.
    NoOutputFile,
}

/// How a solution took too long.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Timeout {
    /// It used up its processor time.
    Computing,
    /// It slept or waited.
    Waiting,
    /// It and the interactor waited for each other.
    BothWaiting,
    /// Its dialogue with the interactor went on and on.
    Talking,
}

/// A program that has a say in the verdict.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    /// It reads the output after the solution has ended.
    Checker,
    /// It talks with the solution.
    Interactor,
}

/// The bad end of a program that is trusted to succeed.
#[derive(Debug)]
pub struct Failure {
    /// How it ended.
    pub ending: Ending,
    /// Its standard error.
    pub stderr: Tail,
}
