//! Writes a geometry's tables as Rust items.

use crate::geometry::{Geometry, Mask, CORNERS, SIDES};
use proc_macro2::{Literal, TokenStream};
use quote::{format_ident, quote};

pub fn tables(geometry: Geometry) -> TokenStream {
    let mask_type = format_ident!("u{}", geometry.cells().next_power_of_two().max(8));
    let table = |masks: Vec<Mask>| {
        let len = Literal::usize_unsuffixed(masks.len());
        let masks = masks.into_iter().map(|mask| binary(mask, geometry));
        quote!([#mask_type; #len] = [#(#masks),*])
    };
    let all_cells = binary(geometry.all_cells(), geometry);
    let lines = table(geometry.lines());
    let neighbours_8 = table(geometry.neighbours(&[SIDES, CORNERS].concat()));
    let neighbours_4 = table(geometry.neighbours(&SIDES));
    quote! {
        /// Every cell of the board.
        pub const ALL_CELLS: #mask_type = #all_cells;
        /// The winning lines: across, down, down to the right, down to the left.
        pub const LINES: #lines;
        /// For each cell, the cells that share a side or a corner with it.
        pub const NEIGHBOURS_8: #neighbours_8;
        /// For each cell, the cells that share a side with it.
        pub const NEIGHBOURS_4: #neighbours_4;
    }
}

/// The mask as a binary literal with one group of digits for each row.
fn binary(mask: Mask, geometry: Geometry) -> Literal {
    let digits = format!("{mask:0width$b}", width = geometry.cells());
    let rows: Vec<&str> = (0..geometry.rows)
        .map(|row| &digits[row * geometry.columns..][..geometry.columns])
        .collect();
    let literal = format!("0b{}", rows.join("_"));
    literal.parse().expect("binary digits make a literal")
}
