//! Prints a random side and board for the seed given.

fn main() {
    let seed = std::env::args().nth(1).expect("a seed");
    let mut rng = fastrand::Rng::with_seed(seed.parse().unwrap());
    let mut pick = |among| ['X', 'O', ' '][rng.usize(..among)];
    println!("{}", pick(2));
    for _ in 0..3 {
        println!("{}", String::from_iter([pick(3), pick(3), pick(3)]));
    }
}
