//! Waiting for several compilations at once.

use crate::error::Result;

/// Maps each input on a thread of its own, for work that mostly waits for rustc.
pub fn in_parallel<T: Sync, R: Send>(inputs: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    std::thread::scope(|scope| {
        let threads: Vec<_> = inputs.iter().map(|input| scope.spawn(|| work(input))).collect();
        threads.into_iter().map(join).collect()
    })
}

/// The same for work that can fail.
pub fn try_in_parallel<T: Sync, R: Send>(
    inputs: &[T],
    work: impl Fn(&T) -> Result<R> + Sync,
) -> Result<Vec<R>> {
    in_parallel(inputs, work).into_iter().collect()
}

pub fn join<T>(thread: std::thread::ScopedJoinHandle<T>) -> T {
    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}
