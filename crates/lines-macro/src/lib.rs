#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

mod board;
mod functions;
mod geometry;
mod parse;
mod swaps;
mod tables;
mod tokens;

use geometry::{Board, Lines};
use proc_macro::TokenStream;

/// Defines `ALL_CELLS`, `LINES`, `NEIGHBOURS_8` and `NEIGHBOURS_4` for a board.
///
/// ```
/// lines_macro::tables!(rows = 3, columns = 3, run = 3);
///
/// // X . .
/// // . X .
/// // . . X
/// assert!(LINES.contains(&0b100_010_001));
/// ```
#[proc_macro]
pub fn tables(input: TokenStream) -> TokenStream {
    let lines = syn::parse_macro_input!(input as Lines);
    tables::tables(lines.geometry, Some(lines)).into()
}

/// Defines what [`tables!`] does, and the other items that the [crate's page](crate) lists. Without
/// `run`, it defines nothing about lines.
///
/// ```
/// lines_macro::board!(rows = 4, columns = 4, run = 3);
///
/// let grid = ["xx..", ".oo.", "x...", "oox."];
/// let crosses = from_grid(&grid, |&mark| mark == b'x');
/// let free = from_grid(&grid, |&mark| mark == b'.');
/// assert_eq!(completing_cells(crosses) & free, cell(0, 2) | cell(1, 0));
/// ```
#[proc_macro]
pub fn board(input: TokenStream) -> TokenStream {
    board::board(syn::parse_macro_input!(input as Board)).into()
}
