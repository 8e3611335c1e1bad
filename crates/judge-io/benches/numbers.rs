//! Times whole programs that read a count and a million numbers from a file on standard input, and
//! print their sum. Each is this program again, given a reader's name.

mod race;

use judge_io::Io;

const COUNT: usize = 1_000_000;
const READERS: [race::Entrant; 3] = [("split", split), ("Io", io), ("proconio", proconio)];

fn sum(numbers: Vec<i64>) -> i64 {
    numbers.into_iter().fold(0, i64::wrapping_add)
}

fn split() {
    let text = std::io::read_to_string(std::io::stdin()).unwrap();
    let mut words = text.split_ascii_whitespace();
    let count: usize = words.next().unwrap().parse().unwrap();
    println!("{}", sum((0..count).map(|_| words.next().unwrap().parse().unwrap()).collect()));
}

fn io() {
    Io::run(|io| {
        let count = io.read()?;
        let numbers = io.vec(count)?;
        io.print(sum(numbers))
    });
}

fn proconio() {
    proconio::input!(count: usize, numbers: [i64; count]);
    println!("{}", sum(numbers));
}

fn race(title: &str, separator: &str, number: fn() -> i64) {
    let numbers = Vec::from_iter((0..COUNT).map(|_| number()));
    let words = Vec::from_iter(numbers.iter().map(i64::to_string));
    let input = format!("{COUNT}\n{}\n", words.join(separator));
    race::run(title, &READERS, &input, &format!("{}\n", sum(numbers)));
}

fn main() {
    if race::is_entrant(&READERS) {
        return;
    }
    fastrand::seed(1);
    race("up to 10^9, on one line", " ", || fastrand::i64(1..=1_000_000_000));
    race("up to 10^9, one a line", "\n", || fastrand::i64(1..=1_000_000_000));
    race("up to 200,000", " ", || fastrand::i64(1..=200_000));
    race("1 to 18 digits, either sign", " ", || {
        fastrand::i64(..) % 10_i64.pow(fastrand::u32(1..=18))
    });
    race("one digit", " ", || fastrand::i64(0..10));
}
