//! Checks our Ultimate Tic-Tac-Toe and Connect Four against board-game's, and times both. Also
//! times Othello's moves on `shift`, and other functions of `board!` on 8x8.

mod connect_four;
mod othello;
mod race;
mod shapes;
mod ultimate;

fn main() {
    ultimate::compare_positions();
    ultimate::race_playouts();
    connect_four::race_win_checks();
    connect_four::race_replays();
    othello::race_moves();
    shapes::race_transforms();
    shapes::race_floods();
    shapes::race_rays();
}
