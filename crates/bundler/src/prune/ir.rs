//! Reads LLVM IR: a fingerprint of all that `main` can reach, and the units that it comes from.

use super::unit::{Role, UnitId, Units};
use crate::source::line_starts;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};

/// The units that have code in the compiled program.
pub type Executed = HashSet<UnitId>;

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
    pub fn summarise(&self, file: &str, units: &Units) -> (u64, Executed) {
        let mut order: Vec<&str> = self.roots.iter().copied().collect();
        let mut numbers: HashMap<&str, usize> = order.iter().copied().zip(0..).collect();
        let (mut hasher, mut own_code, mut done) = (DefaultHasher::new(), OwnCode::default(), 0);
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
            self.note_source(lines, file, &mut own_code);
            done += 1;
        }
        (hasher.finish(), own_code.units(units))
    }

    fn note_source(&self, lines: &[&'a str], file: &str, own_code: &mut OwnCode<'a>) -> Option<()> {
        let debug_info = |line: &str| {
            self.metadata.get(line.rsplit_once("!dbg ")?.1.split([' ', ',']).next()?).copied()
        };
        let function = debug_info(lines[0])?;
        field(self.metadata.get(field(function, "file")?)?, "filename")
            .filter(|name| name.trim_matches('"') == file)?;
        let line_of = |node| field(node, "line")?.parse::<usize>().ok();
        let name = field(function, "name")?.trim_matches('"').split('<').next()?;
        own_code.functions.insert((line_of(function)?, name));
        own_code.lines.extend(lines.iter().filter_map(|line| line_of(debug_info(line)?)));
        Some(())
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

/// Where the reached code stands in the bundle. Lines count from 1.
#[derive(Default)]
struct OwnCode<'a> {
    functions: BTreeSet<(usize, &'a str)>,
    /// For a macro's output, this has the line of the call.
    lines: BTreeSet<usize>,
}

impl OwnCode<'_> {
    fn units(&self, units: &Units) -> Executed {
        let starts = line_starts(&units.source.text);
        let line = |offset| starts.partition_point(|&start| start <= offset);
        let is_executed = |&id: &UnitId| {
            let unit = &units.all[id];
            let (first, last) = (line(unit.span.start), line(unit.span.end));
            let has = |name| {
                self.functions.range((first, "")..(last + 1, "")).any(|function| function.1 == name)
            };
            match unit.role {
                Role::Function | Role::TraitItem { .. } | Role::ImplItem { .. } => has(unit.name),
                Role::Opaque { .. } => self.lines.range(first..=last).next().is_some(),
                Role::TraitImpl { .. } if unit.template.is_some() => {
                    self.functions.range((first, "")..(last + 1, "")).next().is_some()
                }
                Role::TraitImpl { .. } => {
                    unit.children.is_empty() && has(derived_method(unit.name))
                }
                _ => false,
            }
        };
        (0..units.all.len()).filter(is_executed).collect()
    }
}

fn derived_method(trait_name: &str) -> &str {
    match trait_name {
        "Clone" => "clone",
        "Debug" => "fmt",
        "Default" => "default",
        "Hash" => "hash",
        "Ord" => "cmp",
        "PartialEq" => "eq",
        "PartialOrd" => "partial_cmp",
        _ => "",
    }
}
