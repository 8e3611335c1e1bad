//! Prints a random grid for the seed given.

fn main() {
    let seed = std::env::args().nth(1).expect("a seed");
    let mut rng = fastrand::Rng::with_seed(seed.parse().unwrap());
    for _ in 0..3 {
        println!("{}", String::from_iter([(); 3].map(|()| rng.char('A'..='C'))));
    }
}
