use std::io::{BufWriter, Write};

fn main() {
    let input = std::io::read_to_string(std::io::stdin()).unwrap();
    let mut output = BufWriter::new(std::io::stdout());
    let mut words = input.split_whitespace();
    let n: usize = words.next().unwrap().parse().unwrap();
    writeln!(output, "{n}").unwrap();
}
