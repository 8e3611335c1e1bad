//! Writing the user's files safely.

mod atomic;
mod changes;
mod names;

pub use atomic::write_atomically;
pub use changes::Changes;
pub use names::{check_id, fits_id, is_reserved};
