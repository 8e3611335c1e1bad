//! The one buffer that `Io` and a solution's `print!` share while `Io::run` runs.

use std::cell::RefCell;
use std::fmt::{self, Arguments};
use std::io::{stdout, BufWriter, Result, Write};
use std::sync::{Mutex, MutexGuard};

type Buffer = Option<BufWriter<Box<dyn Write + Send>>>;

/// The buffer's size. A debug build holds nothing back, since a stack overflow would lose it.
pub const CAPACITY: usize = if cfg!(debug_assertions) { 0 } else { 1 << 16 };

/// The buffer, which is there only while `Io::run` runs.
///
/// Each thread that asks for it gets a [`Shared`], which `process::exit` on that thread drops.
pub fn buffer() -> MutexGuard<'static, Buffer> {
    static BUFFER: Mutex<Buffer> = Mutex::new(None);
    thread_local!(static AT_EXIT: Shared = const { Shared });
    _ = AT_EXIT.try_with(|_| ());
    BUFFER.lock().unwrap()
}

/// Writes to the buffer, and sends the buffer when it is dropped. It holds no lock between the pieces
/// of a text, since a value's `Display` may itself print.
pub struct Shared;

impl Write for Shared {
    fn write(&mut self, bytes: &[u8]) -> Result<usize> {
        buffer().as_mut().map_or_else(|| stdout().write(bytes), |it| it.write(bytes))
    }

    fn flush(&mut self) -> Result<()> {
        buffer().as_mut().map_or(Ok(()), Write::flush)
    }
}

impl Drop for Shared {
    fn drop(&mut self) {
        _ = self.flush();
    }
}

/// Where a solution's own `print!` and `println!` write: to [`Io`](crate::Io)'s buffer, or outside
/// [`Io::run`](crate::Io::run) as std's do.
pub struct IoBuffer;

impl IoBuffer {
    /// What `write!` calls. As with std's `print!`, an error is a panic, and no other thread's `print!`
    /// comes within a text of up to 64 KiB.
    pub fn write_fmt(self, text: Arguments) {
        thread_local!(static PIECES: Pieces = const { Pieces(RefCell::new(String::new())) });
        // A thread that is ending may have dropped its `Pieces` already.
        let printed = PIECES.try_with(|pieces| pieces.print(text));
        printed.unwrap_or_else(|_| Pieces(RefCell::default()).print(text));
    }
}

/// What one thread has formatted of a text. With this, a whole text takes the buffer's lock once, and a
/// `Display` that itself prints still keeps its place.
struct Pieces(RefCell<String>);

impl Pieces {
    /// A longer text is sent piece by piece, so that it is not copied.
    const LONGEST: usize = 1 << 16;

    fn print(mut self: &Pieces, text: Arguments) {
        let formatted = fmt::write(&mut self, text);
        self.send();
        if CAPACITY == 0 {
            _ = Shared.flush();
        }
        formatted.expect("cannot format");
    }

    fn send(&self) {
        let mut gathered = self.0.borrow_mut();
        send(&gathered);
        gathered.clear();
    }
}

impl fmt::Write for &Pieces {
    fn write_str(&mut self, piece: &str) -> fmt::Result {
        if self.0.borrow().len() + piece.len() > Pieces::LONGEST {
            self.send();
            send(piece);
        } else {
            self.0.borrow_mut().push_str(piece);
        }
        Ok(())
    }
}

fn send(text: &str) {
    let written = buffer().as_mut().map(|buffer| buffer.write_all(text.as_bytes()));
    match written {
        Some(written) => written.expect("cannot print"),
        None => std::print!("{text}"),
    }
}
