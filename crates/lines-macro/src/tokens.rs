//! How masks and numbers are spelled in the generated code.

use crate::geometry::{Geometry, Mask};
use proc_macro2::{Ident, Literal, TokenStream};
use quote::{format_ident, quote};

/// The narrowest unsigned type with a bit for each cell.
pub fn mask_type(geometry: Geometry) -> Ident {
    format_ident!("u{}", geometry.cells().next_power_of_two().max(8))
}

pub fn number(value: usize) -> Literal {
    Literal::usize_unsuffixed(value)
}

/// The mask as a binary literal with one group of digits for each row.
pub fn binary(mask: Mask, geometry: Geometry) -> Literal {
    let digits = format!("{mask:0width$b}", width = geometry.cells());
    let rows: Vec<&str> = (0..geometry.rows)
        .map(|row| &digits[row * geometry.columns..][..geometry.columns])
        .collect();
    let literal = format!("0b{}", rows.join("_"));
    literal.parse().expect("binary digits make a literal")
}

/// A constant's type and value: `[u16; 2] = [.., ..]`.
pub fn table(masks: Vec<Mask>, geometry: Geometry) -> TokenStream {
    let mask_type = mask_type(geometry);
    let len = number(masks.len());
    let masks = masks.into_iter().map(|mask| binary(mask, geometry));
    quote!([#mask_type; #len] = [#(#masks),*])
}
