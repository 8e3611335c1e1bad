fn main() {
    let mut words = std::io::stdin()
        .lines()
        .flat_map(|line| line.unwrap().split_whitespace().map(String::from).collect::<Vec<_>>());
    let n: usize = words.next().unwrap().parse().unwrap();
    println!("{n}");
}
