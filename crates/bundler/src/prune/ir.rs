//! Reads LLVM IR: a fingerprint of all that `main` can reach, and the functions among it.

use std::collections::{BTreeSet, HashMap};
use std::hash::{DefaultHasher, Hash, Hasher};

/// An instantiated function. For one that a macro wrote, the line is in the macro's body.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Function<'a> {
    /// Counted from 1.
    pub line: usize,
    pub name: &'a str,
    pub symbol: &'a str,
}

#[derive(Default)]
pub struct Ir<'a> {
    /// The lines of each function and global, by symbol.
    definitions: HashMap<&'a str, Vec<&'a str>>,
    /// What is used from outside: `main`, an allocator, `#[used]` and `#[no_mangle]` items.
    roots: BTreeSet<&'a str>,
    metadata: HashMap<&'a str, &'a str>,
}

impl<'a> Ir<'a> {
    pub fn parse(listing: &'a str) -> Ir<'a> {
        let (mut ir, mut lines) = (Ir::default(), listing.lines());
        while let Some(line) = lines.next() {
            if line.starts_with('!') {
                ir.metadata.extend(line.split_once(" = "));
            } else if line.starts_with("define ") || line.starts_with('@') {
                let mut symbol = "";
                scan(line, |piece| {
                    symbol =
                        if symbol.is_empty() && piece.starts_with('@') { piece } else { symbol }
                });
                let body = line
                    .starts_with("define ")
                    .then(|| lines.by_ref().take_while(|&line| line != "}"));
                let code = body.into_iter().flatten().filter(|line| !line.starts_with(';'));
                ir.definitions.insert(symbol, [line].into_iter().chain(code).collect());
                let is_local = line
                    .split(' ')
                    .take(4)
                    .any(|word| ["internal", "private", "hidden", "external"].contains(&word));
                if !is_local || (symbol.contains("__rust_") && line.starts_with("define ")) {
                    ir.roots.insert(symbol);
                }
            }
        }
        ir
    }

    /// Symbols are numbered in the order in which they are reached, because their names change
    /// when an impl before them is removed.
    pub fn summarise(&self, file: &str) -> (u64, Vec<Function<'a>>) {
        let mut order: Vec<&str> = self.roots.iter().copied().collect();
        let mut numbers: HashMap<&str, usize> = order.iter().copied().zip(0..).collect();
        let (mut hasher, mut functions, mut done) = (DefaultHasher::new(), Vec::new(), 0);
        while let Some(&symbol) = order.get(done) {
            let lines = &self.definitions[symbol];
            for line in lines {
                scan(line, |piece| {
                    match piece.starts_with('@') && self.definitions.contains_key(piece) {
                        true => numbers
                            .entry(piece)
                            .or_insert_with(|| (order.len(), order.push(piece)).0)
                            .hash(&mut hasher),
                        false => piece.hash(&mut hasher),
                    }
                });
            }
            functions.extend(self.function(symbol, lines[0], file));
            done += 1;
        }
        (hasher.finish(), functions)
    }

    /// The function that starts with this line, if it comes from `file`.
    fn function(&self, symbol: &'a str, definition: &str, file: &str) -> Option<Function<'a>> {
        let node = self.metadata.get(definition.rsplit_once("!dbg ")?.1.split(' ').next()?)?;
        let own_file = field(self.metadata.get(field(node, "file")?)?, "filename")?;
        let name = field(node, "name")?.trim_matches('"').split('<').next()?;
        let line = field(node, "line")?.parse().ok()?;
        (own_file.trim_matches('"') == file).then_some(Function { line, name, symbol })
    }
}

/// The value of `key: value` in a metadata node.
fn field<'a>(node: &'a str, key: &str) -> Option<&'a str> {
    let mut fields = node.split_once('(')?.1.trim_end_matches(')').split(", ");
    fields.find_map(|field| field.strip_prefix(key)?.strip_prefix(": "))
}

/// Passes on a line in pieces, each symbol as one. It leaves out what is only numbering: metadata,
/// attribute groups, and quoted local and type names.
fn scan<'a>(line: &'a str, mut emit: impl FnMut(&'a str)) {
    let bytes = line.as_bytes();
    let (mut start, mut at) = (0, 0);
    while let Some(&mark) = bytes.get(at) {
        let quote = at + usize::from(mark != b'"');
        let end = match mark {
            b'"' | b'@' | b'%' if bytes.get(quote) == Some(&b'"') => {
                line[quote + 1..].find('"').map_or(line.len(), |i| quote + i + 2)
            }
            b'@' | b'!' | b'#' => {
                at + 1
                    + bytes[at + 1..]
                        .iter()
                        .take_while(|&&byte| {
                            byte.is_ascii_alphanumeric() || b"_.$-".contains(&byte)
                        })
                        .count()
            }
            _ => {
                at += 1;
                continue;
            }
        };
        emit(&line[start..at]);
        if mark == b'@' || mark == b'"' {
            emit(&line[at..end]);
        }
        (start, at) = (end, end);
    }
    emit(&line[start..]);
}
