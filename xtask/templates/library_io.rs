//! Your own code, for every solution to use. A bundle takes only what its solution needs.

// With these, a `println!` keeps its order with `io.print`. Declare your modules below them.
#[allow(unused_macros)]
macro_rules! print { ($($t:tt)*) => {{ write!(judge_io::IoBuffer, $($t)*); }} }
#[allow(unused_macros)]
macro_rules! println { ($($t:tt)*) => {{ writeln!(judge_io::IoBuffer, $($t)*); }} }

pub fn gcd(a: u64, b: u64) -> u64 {
    if b == 0 {
        a
    } else {
        gcd(b, a % b)
    }
}
