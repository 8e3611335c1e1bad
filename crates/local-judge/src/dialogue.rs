//! Carries what a solution and an interactor say to each other, and remembers the end of it.

use serde::{Deserialize, Serialize};
use std::collections::VecDeque;
use std::io::{self, PipeReader, PipeWriter, Read, Write};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Duration;

const REMEMBERED_TURNS: usize = 100;
const REMEMBERED_BYTES: usize = 8 << 10;

/// A side of a dialogue.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Speaker {
    /// The program being judged.
    Solution,
    /// The jury's program.
    Interactor,
}

/// What one side said before the other spoke.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Turn {
    /// Who said it.
    pub speaker: Speaker,
    /// The text, or the last 8 KiB of it.
    pub text: Vec<u8>,
}

#[derive(Default)]
struct Log {
    turns: VecDeque<Turn>,
    has_moved: bool,
}

pub struct Dialogue {
    log: Arc<Mutex<Log>>,
    /// For each speaker, a handle of the pipe to its listener. The listener sees no end of input
    /// while this is kept.
    holds: [Option<Arc<PipeWriter>>; 2],
    /// Disconnects when both relays have carried everything.
    relays: Receiver<()>,
}

/// One program's ends of the two pipes.
pub struct Streams {
    pub stdin: PipeReader,
    pub stdout: PipeWriter,
}

impl Dialogue {
    /// Starts carrying a dialogue. Also returns the streams to give to the solution, and those for
    /// the interactor.
    pub fn open() -> io::Result<(Dialogue, [Streams; 2])> {
        let log = Arc::default();
        let (alive, relays) = mpsc::channel();
        let connect = |speaker| {
            let (from, output) = io::pipe()?;
            let (input, to) = io::pipe()?;
            let to = Arc::new(to);
            let hold = Arc::clone(&to);
            let log = Arc::clone(&log);
            let alive = alive.clone();
            thread::spawn(move || relay(speaker, from, &to, &log, alive));
            io::Result::Ok((output, input, Some(hold)))
        };
        let (solution_output, interactor_input, first) = connect(Speaker::Solution)?;
        let (interactor_output, solution_input, second) = connect(Speaker::Interactor)?;
        let solution = Streams { stdin: solution_input, stdout: solution_output };
        let interactor = Streams { stdin: interactor_input, stdout: interactor_output };
        Ok((Dialogue { log, holds: [first, second], relays }, [solution, interactor]))
    }

    /// Lets the other side's input end, after all that this speaker has said.
    pub fn hang_up(&mut self, speaker: Speaker) {
        self.holds[speaker as usize] = None;
    }

    /// Whether anything was said since the last call.
    pub fn has_moved(&self) -> bool {
        std::mem::take(&mut lock(&self.log).has_moved)
    }

    /// The last turns, once both programs have ended.
    pub fn close(self) -> Vec<Turn> {
        // A process that one of them left behind can keep a pipe open.
        let _ = self.relays.recv_timeout(Duration::from_millis(500));
        std::mem::take(&mut lock(&self.log).turns).into()
    }
}

fn relay(
    speaker: Speaker,
    mut from: PipeReader,
    mut to: &PipeWriter,
    log: &Mutex<Log>,
    _alive: Sender<()>,
) {
    let mut buffer = vec![0; 64 << 10];
    while let Ok(length @ 1..) = from.read(&mut buffer) {
        lock(log).record(speaker, &buffer[..length]);
        // A failed write means that the listener has ended. The speaker is still read, so that it
        // gets no broken pipe.
        let _ = to.write_all(&buffer[..length]);
    }
}

fn lock(log: &Mutex<Log>) -> MutexGuard<'_, Log> {
    log.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Log {
    fn record(&mut self, speaker: Speaker, said: &[u8]) {
        self.has_moved = true;
        let goes_on = self.turns.back().is_some_and(|last| last.speaker == speaker);
        let last = if goes_on { self.turns.pop_back() } else { None };
        let mut text = last.map_or(Vec::new(), |last| last.text);
        text.extend(said);
        text.drain(..text.len().saturating_sub(REMEMBERED_BYTES));
        self.turns.push_back(Turn { speaker, text });
        self.turns.drain(..self.turns.len().saturating_sub(REMEMBERED_TURNS));
    }
}
