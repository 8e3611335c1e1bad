//! Puts together what `board!` defines.
//!
//! All of it is in a module of its own and comes out by a glob import, which gives way to the caller's items.

use crate::geometry::{Board, Geometry};
use crate::{functions, tables};
use proc_macro2::TokenStream;
use quote::quote;

/// The items that read the same on every board. They are ordinary Rust, and use those of
/// [`mod@tables`] and [`functions`].
const COMMON_ITEMS: [&str; 4] = [
    include_str!("items/cells.rs"),
    include_str!("items/moves.rs"),
    include_str!("items/symmetry.rs"),
    include_str!("items/text.rs"),
];

pub fn board(Board { geometry, lines }: Board) -> TokenStream {
    let mut items = tables::board_constants(geometry);
    items.extend(tables::tables(geometry, lines));
    items.extend(functions::neighbour_functions(geometry));
    items.extend(lines.map(functions::line_functions));
    for text in [symmetries(geometry)].into_iter().chain(COMMON_ITEMS) {
        // proc-macro2 would read the text twice.
        let tokens: proc_macro::TokenStream = text.parse().expect("the items are Rust");
        items.extend(TokenStream::from(tokens));
    }
    let visibility = visibility();
    quote! {
        #visibility use lines_macro_board::*;
        mod lines_macro_board { #items }
    }
}

fn symmetries(geometry: Geometry) -> &'static str {
    if geometry.is_square() {
        include_str!("items/square.rs")
    } else {
        include_str!("items/oblong.rs")
    }
}

/// The visibility of the glob import. rustc warns if a private item hides a name of a `pub` glob.
/// In a binary nothing needs to be `pub`, so there the import is not, and that warning cannot come.
fn visibility() -> TokenStream {
    match std::env::var_os("CARGO_BIN_NAME") {
        Some(_) => quote!(pub(crate)),
        None => quote!(pub),
    }
}
