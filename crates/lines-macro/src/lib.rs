#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

mod expand;
mod geometry;
mod parse;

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
    let geometry = syn::parse_macro_input!(input as geometry::Geometry);
    expand::tables(geometry).into()
}
