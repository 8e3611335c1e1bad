//! The naive solution, by coordinates, for `stress` and the exhaustive test.

/// What stands in each row, column and diagonal.
pub fn lines(input: &str) -> Vec<[u8; 3]> {
    let rows: Vec<&[u8]> = input.lines().skip(1).map(str::as_bytes).collect();
    let mut lines = vec![[0, 1, 2].map(|i| rows[i][i]), [0, 1, 2].map(|i| rows[i][2 - i])];
    lines.extend((0..3).map(|row| [0, 1, 2].map(|column| rows[row][column])));
    lines.extend((0..3).map(|column| [0, 1, 2].map(|row| rows[row][column])));
    lines
}

pub fn answer(input: &str) -> String {
    let side = input.as_bytes()[0];
    let open = [[b' ', side, side], [side, b' ', side], [side, side, b' ']];
    let can = lines(input).iter().any(|line| open.contains(line));
    if can { "Yes you can.\n" } else { "No you can't.\n" }.into()
}

fn main() {
    print!("{}", answer(&std::io::read_to_string(std::io::stdin()).unwrap()));
}
