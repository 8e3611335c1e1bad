//! Reads LLVM IR: the functions and data that a program can reach, across all of its crates.

use crate::code::{call, is_indirect_call};
use crate::listing::{Listing, Place, Position, field, symbols};
use std::collections::{HashMap, HashSet};

/// A function that a program reaches, and that is not the standard library's.
pub struct Function {
    pub symbol: String,
    pub place: Place,
}

pub fn own_functions(listings: &[Listing]) -> Vec<Function> {
    let function = |node: Node| Some(Function { symbol: node.symbol.into(), place: node.place? });
    Ir::read(listings).nodes.into_iter().filter_map(function).collect()
}

/// A function or a global.
pub struct Node<'a> {
    pub symbol: &'a str,
    /// The text of its definition, which is empty if only the standard library or the system has one.
    pub code: &'a str,
    /// Where it is defined, if it is a function of the program's own. Those of the standard library
    /// have `None`.
    pub place: Option<Place>,
    /// The symbol and the index of each node that it refers to, sorted by symbol.
    pub targets: Vec<(&'a str, usize)>,
    listing: usize,
}

impl Node<'_> {
    /// The indices of the nodes that this one refers to.
    pub fn used(&self) -> impl Iterator<Item = usize> {
        self.targets.iter().map(|&(_, index)| index)
    }

    /// The index of the node that a symbol in this one's code stands for.
    pub fn target(&self, symbol: &str) -> Option<usize> {
        let found = self.targets.binary_search_by_key(&symbol, |(symbol, _)| symbol);
        found.ok().map(|index| self.targets[index].1)
    }

    /// The index of the function that one of this node's instructions calls, unless the call goes
    /// through a pointer.
    pub fn callee(&self, instruction: &str) -> Option<usize> {
        let call = call(instruction)?;
        if is_indirect_call(instruction) {
            return None;
        }
        self.target(symbols(call).next()?)
    }

    /// The source line of one of this node's instructions. If that is not known, it is the line of
    /// the function.
    pub fn place_at(&self, location: Option<&str>, listings: &[Listing]) -> Option<Place> {
        let line = location.and_then(|number| listings[self.listing].line_at(number));
        self.place.clone().map(|place| Place { line: line.unwrap_or(place.line), ..place })
    }

    pub fn is_vtable(&self) -> bool {
        self.symbol.starts_with("vtable")
    }

    /// Whether it is data that rustc has made up a symbol for, such as a string or a vtable.
    pub fn is_anonymous(&self) -> bool {
        let is_private = self.code.split(' ').nth(2) == Some("private");
        self.code.starts_with('@') && is_private && !self.symbol.starts_with("_R")
    }

    pub fn is_static(&self) -> bool {
        // `llvm.used` does not count. It lists a crate's `#[used]` statics, so the program has one
        // for each crate, and the bundle one in all.
        self.code.starts_with('@') && !self.is_anonymous() && !self.symbol.starts_with("llvm.")
    }

    pub fn is_data(&self) -> bool {
        self.code.starts_with('@')
    }

    pub fn is_function(&self) -> bool {
        self.code.starts_with("define ")
    }
}

/// All that a program can reach.
pub struct Ir<'a> {
    pub nodes: Vec<Node<'a>>,
    /// How many nodes are used from outside, as `main` is. They come first in `nodes`.
    pub roots: usize,
    /// The text of the last crate, which has `main`.
    last: &'a str,
}

impl<'a> Ir<'a> {
    pub fn read(listings: &'a [Listing]) -> Ir<'a> {
        let mut nodes = Vec::new();
        let mut numbers = HashMap::new();
        let mut number = |symbol: &'a str, from: usize, nodes: &mut Vec<Node<'a>>| {
            let defining = |listing: usize| Some((listing, listings[listing].definition(symbol)?));
            let found = defining(from).or_else(|| (0..listings.len()).find_map(defining));
            let (listing, code) = found.unwrap_or_default();
            *numbers.entry((listing, symbol)).or_insert_with(|| {
                let place = listings[listing].place_of(code);
                nodes.push(Node { symbol, code, place, targets: Vec::new(), listing });
                nodes.len() - 1
            })
        };
        for (index, listing) in listings.iter().enumerate() {
            listing.roots().for_each(|root| _ = number(root, index, &mut nodes));
        }
        let roots = nodes.len();
        let mut done = 0;
        while let Some(&Node { code, listing, .. }) = nodes.get(done) {
            let mut used: Vec<&str> = symbols(code).skip(1).collect();
            used.sort_unstable();
            used.dedup();
            let targets =
                used.into_iter().map(|symbol| (symbol, number(symbol, listing, &mut nodes)));
            nodes[done].targets = targets.collect();
            done += 1;
        }
        forget_standard_places(&mut nodes);
        Ir { nodes, roots, last: listings.last().map_or("", |listing| &listing.text) }
    }

    /// The `N` of each `!N = !DILocation(..)` of the last crate that is at one of these positions. IR
    /// for Windows has no columns, so there only the line must match.
    pub fn locations_at(&self, positions: &[Position]) -> HashSet<&'a str> {
        if positions.is_empty() {
            return HashSet::new();
        }
        let matching = self.last.lines().filter_map(|text| {
            let (number, node) = text.strip_prefix('!')?.split_once(" = !DILocation")?;
            let line: usize = field(node, "(line: ")?.parse().ok()?;
            let column = field(node, ", column: ").and_then(|it| it.parse().ok());
            let fits = |it: &Position| {
                it.line == line && (it.column.is_none() || column.is_none() || it.column == column)
            };
            positions.iter().any(fits).then_some(number)
        });
        matching.collect()
    }
}

/// Takes the place from each function of the standard library, so that only the program's own have
/// one. Every program instantiates `std::rt::lang_start`, whose file tells where std's sources are.
fn forget_standard_places(nodes: &mut [Node]) {
    let start =
        nodes.iter().find(|node| node.is_function() && node.symbol.contains("2rt10lang_start"));
    let start_file =
        start.and_then(|node| Some(node.place.as_ref()?.file.clone())).unwrap_or_default();
    let standard_dir = start_file.rsplit_once("std").map(|(dir, _)| dir);
    let is_standard = |file: &str| {
        standard_dir.is_some_and(|dir| file.starts_with(dir)) || file.starts_with("/rust/deps")
    };
    for node in nodes {
        node.place.take_if(|place| is_standard(&place.file));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_symbol_is_found_in_its_own_crate_first_and_then_in_the_others() {
        let library = "@data = private constant i8 1\ndefine void @_Rf() {\n  load @data\n}\n\
                       define void @_Runused() {\n}\n";
        let binary =
            "@data = private constant i8 2\ndefine void @main() {\n  call @_Rf(@data)\n}\n";
        let listings = [library, binary].map(Listing::new);
        let ir = Ir::read(&listings);
        let lines = Vec::from_iter(ir.nodes.iter().map(|node| node.code.lines().next().unwrap()));
        let data = |value| format!("@data = private constant i8 {value}");
        assert_eq!(lines, ["define void @main() {", "define void @_Rf() {", &data(2), &data(1)]);
    }
}
