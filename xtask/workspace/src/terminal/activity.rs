//! Signs of life from a step that takes long.

use anstream::eprintln;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

/// Until it is dropped, says every few seconds what is going on. It writes whole lines, because
/// cargo shares the terminal.
pub struct Activity {
    labels: Sender<Option<String>>,
    ticker: Option<JoinHandle<()>>,
}

impl Activity {
    pub fn start(label: impl Into<String>) -> Activity {
        let (labels, received) = mpsc::channel();
        let mut label = label.into();
        let start = Instant::now();
        let ticker = thread::spawn(move || {
            let mut due = Duration::from_secs(2);
            loop {
                match received.recv_timeout(due.saturating_sub(start.elapsed())) {
                    Ok(Some(next)) => label = next,
                    Err(RecvTimeoutError::Timeout) => {
                        let seconds = start.elapsed().as_secs();
                        eprintln!("{:>12} {label} ({seconds} s)", "still");
                        let pause = if seconds < 10 { 2 } else { 5 };
                        due = Duration::from_secs(seconds + pause);
                    }
                    Ok(None) | Err(RecvTimeoutError::Disconnected) => return,
                }
            }
        });
        Activity { labels, ticker: Some(ticker) }
    }

    pub fn is_now(&self, label: impl Into<String>) {
        let _ = self.labels.send(Some(label.into()));
    }
}

impl Drop for Activity {
    fn drop(&mut self) {
        let _ = self.labels.send(None);
        let _ = self.ticker.take().map(JoinHandle::join);
    }
}
