//! Writes the functions whose code differs from board to board.
//!
//! Shifting a mask moves all of its cells by one step at once. A cell that would step over an edge
//! comes back on the other side, so each shift goes with a mask of the cells that have room for it.

use crate::geometry::{Geometry, Lines, Step, CORNERS, SIDES};
use crate::tokens::{binary, number};
use proc_macro2::{Ident, Literal, TokenStream};
use quote::{format_ident, quote};

pub fn neighbour_functions(geometry: Geometry) -> TokenStream {
    let neighbours_8 = neighbours(geometry, &[SIDES, CORNERS].concat());
    let neighbours_4 = neighbours(geometry, &SIDES);
    quote! {
        /// The cells that share a side or a corner with some cell of the mask.
        #[inline]
        pub const fn neighbours_8(mask: Mask) -> Mask { #neighbours_8 }
        /// The cells that share a side with some cell of the mask.
        #[inline]
        pub const fn neighbours_4(mask: Mask) -> Mask { #neighbours_4 }
    }
}

pub fn line_functions(lines: Lines) -> TokenStream {
    let has_line = has_line(lines);
    let completing_cells = completing_cells(lines);
    quote! {
        /// Whether the mask holds a whole line.
        #[inline]
        pub const fn has_line(mask: Mask) -> bool { #has_line }
        /// The cells outside the mask that would each complete a line of it.
        #[inline]
        pub const fn completing_cells(mask: Mask) -> Mask { #completing_cells }
    }
}

/// The body of `has_line`. `mask & (mask >> step)` has the cells at which a run of two starts.
/// Doing the same to that gives runs of four, and so on up to the line's length.
fn has_line(lines @ Lines { run, .. }: Lines) -> TokenStream {
    let Directions { names, steps, starts } = directions(lines);
    if run == 1 {
        return quote!(mask & #(#starts)* != 0);
    }
    let mut runs = format_ident!("mask");
    let mut length = 1;
    let mut doublings = Vec::new();
    while length < run {
        let added = length.min(run - length);
        length += added;
        let longer = format_ident!("runs_of_{length}");
        let times = number(added);
        let shift = if added == 1 { quote!(step) } else { quote!((#times * step)) };
        doublings.push(quote!(let #longer = #runs & (#runs >> #shift);));
        runs = longer;
    }
    quote! {
        const fn runs(mask: Mask, step: u32) -> Mask {
            #(#doublings)*
            #runs
        }
        #(let #names = runs(mask, #steps) & #starts;)*
        #(#names)|* != 0
    }
}

/// The body of `completing_cells`. It first finds where the lines start that lack at most one cell,
/// and then takes those lines' cells that are not in the mask.
fn completing_cells(lines @ Lines { run, .. }: Lines) -> TokenStream {
    let Directions { names, steps, starts } = directions(lines);
    let run = number(run);
    quote! {
        const fn gaps(mask: Mask, step: u32, starts: Mask) -> Mask {
            let mut whole = starts;
            let mut nearly_whole = starts;
            let mut i = 0;
            while i < #run {
                nearly_whole = whole | (nearly_whole & (mask >> (i * step)));
                whole &= mask >> (i * step);
                i += 1;
            }
            let mut cells = 0;
            while i > 0 {
                i -= 1;
                cells |= nearly_whole << (i * step);
            }
            cells & !mask
        }
        #(let #names = gaps(mask, #steps, #starts);)*
        #(#names)|*
    }
}

fn neighbours(geometry: Geometry, steps: &[Step]) -> TokenStream {
    if geometry.cells() == 1 {
        return quote!(mask & !mask);
    }
    let moved = steps.iter().filter(|&&step| geometry.sources(step) != 0).map(|&step| {
        let sources = binary(geometry.sources(step), geometry);
        let shift = geometry.shift(step);
        let operator = if shift < 0 { quote!(>>) } else { quote!(<<) };
        let distance = number(shift.unsigned_abs());
        quote!((mask & #sources) #operator #distance)
    });
    quote!(#(#moved)|*)
}

/// The directions in which a line fits on the board. Each list has an entry for each direction.
struct Directions {
    names: Vec<Ident>,
    /// How far a mask is shifted to move one step.
    steps: Vec<Literal>,
    /// The mask of the cells at which a line starts.
    starts: Vec<Literal>,
}

fn directions(lines @ Lines { geometry, .. }: Lines) -> Directions {
    let each = || lines.directions();
    Directions {
        names: each().map(|(name, _)| format_ident!("{name}")).collect(),
        steps: each().map(|(_, step)| number(geometry.shift(step).unsigned_abs())).collect(),
        starts: each().map(|(_, step)| binary(lines.starts(step), geometry)).collect(),
    }
}
