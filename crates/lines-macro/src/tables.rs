//! Writes a geometry's constants as Rust items.

use crate::geometry::{Geometry, Lines, CORNERS, SIDES};
use crate::swaps::{self, Swap};
use crate::tokens::{binary, mask_type, number, table};
use proc_macro2::TokenStream;
use quote::quote;

pub fn tables(geometry: Geometry, lines: Option<Lines>) -> TokenStream {
    let mask_type = mask_type(geometry);
    let all_cells = binary(geometry.all_cells(), geometry);
    let lines = lines.map(|lines| {
        let lines = table(lines.masks(), geometry);
        quote! {
            /// The winning lines: across, down, down to the right, down to the left.
            pub const LINES: #lines;
        }
    });
    let neighbours_8 = table(geometry.neighbours(&[SIDES, CORNERS].concat()), geometry);
    let neighbours_4 = table(geometry.neighbours(&SIDES), geometry);
    quote! {
        /// Every cell of the board.
        pub const ALL_CELLS: #mask_type = #all_cells;
        #lines
        /// For each cell, the cells that share a side or a corner with it.
        pub const NEIGHBOURS_8: #neighbours_8;
        /// For each cell, the cells that share a side with it.
        pub const NEIGHBOURS_4: #neighbours_4;
    }
}

/// What `board!` has beyond the [`tables`].
pub fn board_constants(geometry: Geometry) -> TokenStream {
    let mask_type = mask_type(geometry);
    let rows = number(geometry.rows);
    let columns = number(geometry.columns);
    let row_masks = table(geometry.row_masks(), geometry);
    let column_masks = table(geometry.column_masks(), geometry);
    let diagonal_masks = table(geometry.diagonal_masks(), geometry);
    let anti_diagonal_masks = table(geometry.anti_diagonal_masks(), geometry);
    let transpose = swap_list(swaps::transpose(geometry), geometry);
    let flip_left_right = swap_list(swaps::flip_left_right(geometry), geometry);
    let flip_top_bottom = swap_list(swaps::flip_top_bottom(geometry), geometry);
    quote! {
        /// A set of cells. A cell's bit is `row * COLUMNS + column`.
        pub type Mask = #mask_type;
        /// The board's height.
        pub const ROWS: usize = #rows;
        /// The board's width.
        pub const COLUMNS: usize = #columns;
        /// The cells of each row, from the top.
        pub const ROW_MASKS: #row_masks;
        /// The cells of each column, from the left.
        pub const COLUMN_MASKS: #column_masks;
        /// The cells of each diagonal that runs down to the right, from the top right corner.
        pub const DIAGONAL_MASKS: #diagonal_masks;
        /// The cells of each diagonal that runs down to the left, from the top left corner.
        pub const ANTI_DIAGONAL_MASKS: #anti_diagonal_masks;
        const TRANSPOSE: &[(Mask, u32)] = #transpose;
        const FLIP_LEFT_RIGHT: &[(Mask, u32)] = #flip_left_right;
        const FLIP_TOP_BOTTOM: &[(Mask, u32)] = #flip_top_bottom;
    }
}

fn swap_list(swaps: Vec<Swap>, geometry: Geometry) -> TokenStream {
    let lower = swaps.iter().map(|swap| binary(swap.lower, geometry));
    let distance = swaps.iter().map(|swap| number(swap.distance));
    quote!(&[#((#lower, #distance)),*])
}
