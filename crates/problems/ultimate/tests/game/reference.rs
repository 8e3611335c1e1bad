//! The rules once more, on a plain 9x9 array.

use ultimate::rules::{Move, Side};

/// A row and a column of the whole grid.
pub type Point = (usize, usize);

pub fn point(Move { board, cell }: Move) -> Point {
    (board.row() * 3 + cell.row(), board.column() * 3 + cell.column())
}

fn square(size: usize) -> impl Iterator<Item = Point> {
    (0..size).flat_map(move |row| (0..size).map(move |column| (row, column)))
}

fn line_owner(mark: impl Fn(Point) -> Option<Side>) -> Option<Side> {
    [Side::X, Side::O].into_iter().find(|&side| {
        let holds = |line: &dyn Fn(usize) -> Point| (0..3).all(|i| mark(line(i)) == Some(side));
        (0..3).any(|k| holds(&|i| (k, i)) || holds(&|i| (i, k)))
            || holds(&|i| (i, i))
            || holds(&|i| (i, 2 - i))
    })
}

#[derive(Default)]
pub struct Reference {
    marks: [[Option<Side>; 9]; 9],
    owners: [[Option<Side>; 3]; 3],
    pub history: Vec<Point>,
}

impl Reference {
    pub fn play(&mut self, (row, column): Point) {
        self.marks[row][column] = Some([Side::X, Side::O][self.history.len() % 2]);
        self.history.push((row, column));
        let mark = |(r, c): Point| self.marks[row / 3 * 3 + r][column / 3 * 3 + c];
        self.owners[row / 3][column / 3] = line_owner(mark);
    }

    pub fn line_of_boards(&self) -> Option<Side> {
        line_owner(|(row, column)| self.owners[row][column])
    }

    pub fn moves(&self) -> Vec<Point> {
        if self.line_of_boards().is_some() {
            return Vec::new();
        }
        let is_open = |&(r, c): &Point| self.marks[r][c].or(self.owners[r / 3][c / 3]).is_none();
        let open = || square(9).filter(is_open);
        let sent_to = self.history.last().map(|(r, c)| (r % 3, c % 3));
        let forced = Vec::from_iter(open().filter(|(r, c)| Some((r / 3, c / 3)) == sent_to));
        if forced.is_empty() {
            open().collect()
        } else {
            forced
        }
    }

    pub fn winner(&self) -> Option<Side> {
        let boards = |side| square(3).filter(|&(r, c)| self.owners[r][c] == Some(side)).count();
        let x = boards(Side::X);
        let o = boards(Side::O);
        self.line_of_boards().or((x != o).then_some(if x > o { Side::X } else { Side::O }))
    }
}
