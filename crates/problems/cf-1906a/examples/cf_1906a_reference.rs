//! The naive solution, by coordinates, for `stress` and the exhaustive test.

pub fn answer(input: &str) -> String {
    let mut cells = Vec::new();
    for (row, line) in input.lines().enumerate() {
        cells.extend(line.char_indices().map(|(column, letter)| ((row, column), letter)));
    }
    let touch =
        |a: (usize, usize), b: (usize, usize)| a.0.abs_diff(b.0).max(a.1.abs_diff(b.1)) == 1;
    let mut words = Vec::new();
    for &(a, first) in &cells {
        for &(b, second) in &cells {
            for &(c, third) in &cells {
                if touch(a, b) && touch(b, c) && a != c {
                    words.push([first, second, third, '\n']);
                }
            }
        }
    }
    words.iter().min().unwrap().iter().collect()
}

fn main() {
    print!("{}", answer(&std::io::read_to_string(std::io::stdin()).unwrap()));
}
