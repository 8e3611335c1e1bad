#![deny(warnings)]

lines_macro::board!(rows = 2, columns = 3);

type Mask = char;
const ROWS: Mask = 'r';

fn main() {
    assert_eq!((ROWS, COLUMNS), ('r', 3));
}
