//! Waiting for several compilations at once.

use crate::error::{Error, Result};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::thread::{Builder, Scope, ScopedJoinHandle};

/// Enough for syn to recurse through the deepest nesting that the lexer lets in.
const STACK_SIZE: usize = 256 << 20;

pub fn spawn<'s, T: Send + 's>(
    scope: &'s Scope<'s, '_>,
    work: impl FnOnce() -> T + Send + 's,
) -> ScopedJoinHandle<'s, T> {
    Builder::new().stack_size(STACK_SIZE).spawn_scoped(scope, work).expect("no room for a thread")
}

/// Turns a panic into an [`Error::Bug`].
pub fn catching_bugs<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let literal = panic.downcast_ref::<&str>().copied();
        let message = literal.or(panic.downcast_ref::<String>().map(String::as_str));
        Err(Error::Bug(message.unwrap_or("it panicked").into()))
    })
}

/// Maps each input on a thread of its own, for work that mostly waits for rustc.
fn in_parallel<T: Sync, R: Send>(inputs: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    std::thread::scope(|scope| {
        let threads: Vec<_> = inputs.iter().map(|input| spawn(scope, || work(input))).collect();
        threads.into_iter().map(join).collect()
    })
}

/// Maps each input on a thread of its own, and returns the first error if any of them fails.
pub fn try_in_parallel<T: Sync, R: Send>(
    inputs: &[T],
    work: impl Fn(&T) -> Result<R> + Sync,
) -> Result<Vec<R>> {
    in_parallel(inputs, work).into_iter().collect()
}

pub fn join<T>(thread: ScopedJoinHandle<T>) -> T {
    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_on_any_thread_is_our_bug_and_no_refusal() {
        let outcome = catching_bugs(|| Ok(in_parallel(&[1, 2], |&it| assert!(it < 2, "at {it}"))));
        assert!(matches!(outcome, Err(Error::Bug(message)) if message == "at 2"));
    }
}
