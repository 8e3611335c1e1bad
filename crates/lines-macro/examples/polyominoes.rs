//! AtCoder ABC322 D, Polyomino: whether three pieces tile a 4x4 board. They may be turned, but not flipped.

lines_macro::board!(rows = 4, columns = 4);

const TURNS: [Symmetry; 4] =
    [Symmetry::Identity, Symmetry::RotateRight, Symmetry::RotateHalf, Symmetry::RotateLeft];

/// Tries the first piece in each turn and at each free place, and then the others.
pub fn can_tile(free: Mask, pieces: &[Mask]) -> bool {
    let [piece, others @ ..] = pieces else { return free == 0 };
    let mut places = TURNS.iter().flat_map(|&turn| placements(transform(*piece, turn)));
    places.any(|place| place & !free == 0 && can_tile(free & !place, others))
}

fn main() -> std::io::Result<()> {
    let input = std::io::read_to_string(std::io::stdin())?;
    let rows: Vec<&str> = input.split_whitespace().collect();
    let pieces: Vec<Mask> =
        rows.chunks(ROWS).map(|piece| from_grid(piece, |&mark| mark == b'#')).collect();
    println!("{}", if can_tile(ALL_CELLS, &pieces) { "Yes" } else { "No" });
    Ok(())
}
