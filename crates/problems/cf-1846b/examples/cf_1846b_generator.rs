//! Prints random valid boards for the seed given first: a few, or as many as given second.

#[allow(dead_code)]
#[path = "cf_1846b_reference.rs"]
mod reference;

fn main() {
    let mut numbers = std::env::args().skip(1).map(|arg| arg.parse().unwrap());
    let mut rng = fastrand::Rng::with_seed(numbers.next().expect("a seed"));
    let count = numbers.next().unwrap_or(rng.u64(1..=5));
    let mut row = || String::from_iter([(); 3].map(|()| ['X', 'O', '+', '.'][rng.usize(..4)]));
    let boards = std::iter::repeat_with(|| [row(), row(), row()])
        .filter(|[top, middle, bottom]| reference::winners(&[top, middle, bottom]).len() < 2);
    println!("{count}");
    for board in boards.take(count as usize) {
        println!("{}", board.join("\n"));
    }
}
