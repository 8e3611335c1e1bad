//! Where a program writes to standard error.

use crate::code::blocks;
use crate::listing::{Listing, Place};
use crate::names::name_of;
use crate::reader::{Ir, Node};

/// What `eprint!`, `eprintln!` and `dbg!` call.
const PRINTER: &str = "std::io::stdio::_eprint";

/// The place of each `eprint!`, `eprintln!` and `dbg!` that the program can reach. For one inside
/// another macro, that is where the outermost macro is called.
pub fn stderr_writes(listings: &[Listing]) -> Vec<Place> {
    let nodes = Ir::read(listings).nodes;
    let is_printer = |node: &Node| node.code.is_empty() && name_of(node.symbol, &[]) == PRINTER;
    let Some(printer) = nodes.iter().position(is_printer) else { return Vec::new() };
    let mut places = Vec::new();
    for node in nodes.iter().filter(|it| it.target(nodes[printer].symbol).is_some()) {
        let instructions = blocks(node.code).into_iter().flat_map(|(_, block)| block.instructions);
        let calls = instructions.filter(|it| node.callee(it.text) == Some(printer));
        places.extend(calls.filter_map(|call| node.place_at(call.location, listings)));
    }
    places
}
