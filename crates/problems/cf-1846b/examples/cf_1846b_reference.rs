//! The naive solution, by coordinates, for `stress` and the exhaustive test.

/// The symbols that have a full line.
pub fn winners(rows: &[&str]) -> Vec<char> {
    let wins = |symbol: &char| {
        let is = |row: usize, column: usize| rows[row][column..].starts_with(*symbol);
        (0..3).any(|row| (0..3).all(|column| is(row, column)))
            || (0..3).any(|column| (0..3).all(|row| is(row, column)))
            || (0..3).all(|i| is(i, i))
            || (0..3).all(|i| is(i, 2 - i))
    };
    "XO+".chars().filter(wins).collect()
}

pub fn answer(input: &str) -> String {
    let rows: Vec<&str> = input.lines().skip(1).collect();
    let verdict = |board| winners(board).first().map_or("DRAW".into(), char::to_string) + "\n";
    rows.chunks(3).map(verdict).collect()
}

fn main() {
    print!("{}", answer(&std::io::read_to_string(std::io::stdin()).unwrap()));
}
