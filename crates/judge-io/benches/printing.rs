//! Times whole programs that print a million numbers into a pipe, one a line. Each is this program
//! again, given a printer's name.

mod race;

use judge_io::Io;
use std::io::{stdout, BufWriter, Write};

const NUMBERS: std::ops::Range<u32> = 0..1_000_000;
const PRINTERS: [race::Entrant; 4] =
    [("BufWriter", plain), ("println!", template::print), ("io.print", io), ("std's", standard)];

fn plain() {
    let mut output = BufWriter::new(stdout().lock());
    NUMBERS.for_each(|number| writeln!(output, "{number}").unwrap());
}

mod template {
    macro_rules! println { ($($t:tt)*) => {{ writeln!(judge_io::IoBuffer, $($t)*); }} }

    pub fn print() {
        judge_io::Io::run(|_| {
            super::NUMBERS.for_each(|number| println!("{number}"));
            Ok(())
        });
    }
}

fn io() {
    Io::run(|io| NUMBERS.into_iter().try_for_each(|number| io.print(number)));
}

fn standard() {
    NUMBERS.for_each(|number| println!("{number}"));
}

fn main() {
    if !race::is_entrant(&PRINTERS) {
        let expected = String::from_iter(NUMBERS.map(|number| number.to_string() + "\n"));
        race::run("a million lines", &PRINTERS, "", &expected);
    }
}
