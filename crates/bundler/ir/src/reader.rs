//! Reads LLVM IR: the functions and data that a program can reach, across all of its crates.

use crate::code::{call, is_indirect_call};
use std::collections::{HashMap, HashSet};
use std::path::Path;

/// The IR of one crate.
pub struct Listing(pub String);

/// Where a function is defined.
#[derive(Clone)]
pub struct Place {
    pub file: String,
    pub line: usize,
}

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
    /// Only the program's own functions have a place, and not the standard library's.
    pub place: Option<Place>,
    /// The nodes that it refers to, by their symbols.
    pub targets: Vec<(&'a str, usize)>,
    listing: usize,
}

impl Node<'_> {
    /// The node that a symbol in its code means.
    pub fn target(&self, symbol: &str) -> Option<usize> {
        let found = self.targets.binary_search_by_key(&symbol, |(symbol, _)| symbol);
        found.ok().map(|index| self.targets[index].1)
    }

    /// The node that an instruction in its code calls by name.
    pub fn callee(&self, instruction: &str) -> Option<usize> {
        let call = call(instruction).filter(|_| !is_indirect_call(instruction))?;
        self.target(symbols(call).next()?)
    }

    /// The place of an instruction in its code, or else its own.
    pub fn place_at(&self, location: Option<&str>, listings: &[Listing]) -> Option<Place> {
        let line = location.and_then(|number| {
            let (_, rest) = listings[self.listing].0.split_once(&format!("\n!{number} = "))?;
            field(rest.lines().next()?, "(line: ")?.parse().ok().filter(|&line| line > 0)
        });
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
        // Each crate lists its `#[used]` statics in one of LLVM's own, and a bundle has one list for all.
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
    /// So many nodes at the start are used from outside, as `main` is.
    pub roots: usize,
    /// The text of the last crate, which has `main`.
    last: &'a str,
}

impl<'a> Ir<'a> {
    pub fn read(listings: &'a [Listing]) -> Ir<'a> {
        let indexes: Vec<Index> = listings.iter().map(|listing| Index::of(&listing.0)).collect();
        let (mut nodes, mut numbers) = (Vec::new(), HashMap::new());
        let mut number = |symbol: &'a str, from: usize, nodes: &mut Vec<Node<'a>>| {
            let defining =
                |listing: usize| Some((listing, *indexes[listing].definitions.get(symbol)?));
            let found = defining(from).or_else(|| (0..indexes.len()).find_map(defining));
            let (listing, code) = found.unwrap_or_default();
            *numbers.entry((listing, symbol)).or_insert_with(|| {
                let place = indexes[listing].place_of(code);
                nodes.push(Node { symbol, code, place, targets: Vec::new(), listing });
                nodes.len() - 1
            })
        };
        for (listing, index) in indexes.iter().enumerate() {
            index.roots.iter().for_each(|root| _ = number(root, listing, &mut nodes));
        }
        let (roots, mut done) = (nodes.len(), 0);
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
        Ir { nodes, roots, last: listings.last().map_or("", |listing| &listing.0) }
    }

    /// The numbers of the last crate's locations at these lines and columns. On Windows, IR has no columns.
    pub fn locations_at(&self, places: &[(usize, Option<usize>)]) -> HashSet<&'a str> {
        let lines = self.last.lines().take_while(|_| !places.is_empty());
        let matching = lines.filter_map(|line| {
            let (number, node) = line.strip_prefix('!')?.split_once(" = !DILocation")?;
            let [line, column] =
                ["(line: ", ", column: "].map(|key| field(node, key)?.parse().ok());
            let fits = |it: &(usize, Option<usize>)| {
                Some(it.0) == line && it.1.zip(column).is_none_or(|(a, b)| a == b)
            };
            places.iter().any(fits).then_some(number)
        });
        matching.collect()
    }
}

/// Every program instantiates `std::rt::lang_start`, whose file tells where the standard library is.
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

/// The definitions of one listing.
#[derive(Default)]
struct Index<'a> {
    definitions: HashMap<&'a str, &'a str>,
    roots: Vec<&'a str>,
    /// The metadata of functions and files, by number.
    metadata: HashMap<&'a str, &'a str>,
}

impl<'a> Index<'a> {
    fn of(mut rest: &'a str) -> Index<'a> {
        let mut index = Index::default();
        while !rest.is_empty() {
            let is_function = rest.starts_with("define ");
            let end = if is_function { rest.find("\n}\n") } else { rest.find('\n') };
            let code;
            (code, rest) = rest.split_at(end.map_or(rest.len(), |end| end + 1));
            if let Some((number, node)) = code.strip_prefix('!').and_then(|it| it.split_once(' ')) {
                if node.starts_with("= distinct !DISubprogram") || node.starts_with("= !DIFile") {
                    index.metadata.insert(number, node);
                }
            } else if let Some(symbol) =
                (is_function || code.starts_with('@')).then(|| symbols(code).next()).flatten()
            {
                let has =
                    |words: &[&str]| code.split(' ').take(4).any(|word| words.contains(&word));
                if has(&["external", "extern_weak"]) {
                    continue;
                }
                index.definitions.insert(symbol, code);
                // `main`, an allocator, and `#[used]` and `#[no_mangle]` items.
                let is_plain =
                    !symbol.starts_with("_R") && !has(&["private", "internal", "linkonce_odr"]);
                index.roots.extend((is_plain || symbol.contains("7___rustc")).then_some(symbol));
            }
        }
        index
    }

    fn place_of(&self, code: &str) -> Option<Place> {
        let (_, number) = code.lines().next()?.rsplit_once("!dbg !")?;
        let function = self.metadata.get(number.split(' ').next()?)?;
        let file = self.metadata.get(field(function, ", file: !")?)?;
        let mut strings = file.split('"').skip(1).step_by(2);
        let (name, dir) = (strings.next()?, strings.next()?);
        let line = field(function, ", line: ")?.parse().ok()?;
        Some(Place { file: Path::new(dir).join(name).to_string_lossy().into(), line })
    }
}

fn field<'a>(node: &'a str, key: &str) -> Option<&'a str> {
    node.rsplit_once(key)?.1.split([',', ')']).next()
}

/// The symbols in a piece of IR, without their `@` and quotes.
pub fn symbols(code: &str) -> impl Iterator<Item = &str> {
    // Most lines have none, and searching is far faster than reading them.
    code.lines().filter(|line| !line.starts_with(';') && line.contains('@')).flat_map(|mut rest| {
        std::iter::from_fn(move || {
            let symbol;
            (symbol, rest) = split_at_symbol(rest)?;
            Some(symbol)
        })
    })
}

/// The first symbol in a line, and what follows it.
fn split_at_symbol(mut line: &str) -> Option<(&str, &str)> {
    loop {
        let (before, after) = line.split_once('@')?;
        let Some((_, string)) = before.split_once('"') else {
            return match after.strip_prefix('"') {
                Some(quoted) => quoted.split_once('"'),
                None => {
                    Some(after.split_at(after.find([' ', ',', '(', ')']).unwrap_or(after.len())))
                }
            };
        };
        line = line[before.len() - string.len()..].split_once('"')?.1;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn strings_and_comments_hold_no_symbols() {
        let code = "@a.0 = constant c\"@no;\", ptr @\"b c\"\n; call @no\n  call @d(ptr @e)";
        assert_eq!(Vec::from_iter(symbols(code)), ["a.0", "b c", "d", "e"]);
    }

    #[test]
    fn a_symbol_is_found_in_its_own_crate_first_and_then_in_the_others() {
        let library = "@data = private constant i8 1\ndefine void @_Rf() {\n  load @data\n}\n\
                       define void @_Runused() {\n}\n";
        let binary =
            "@data = private constant i8 2\ndefine void @main() {\n  call @_Rf(@data)\n}\n";
        let listings = [library, binary].map(|text| Listing(text.into()));
        let ir = Ir::read(&listings);
        let lines = Vec::from_iter(ir.nodes.iter().map(|node| node.code.lines().next().unwrap()));
        let data = |value| format!("@data = private constant i8 {value}");
        assert_eq!(lines, ["define void @main() {", "define void @_Rf() {", &data(2), &data(1)]);
    }
}
