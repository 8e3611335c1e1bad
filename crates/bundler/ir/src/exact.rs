//! A comparison of every instruction, for two programs whose crates and editions are the same.

use crate::code::blocks;
use crate::effects::Graph;
use crate::effects::SourceFacts;
use crate::listing::{Listing, symbols};
use crate::names::is_format;
use crate::reader::Ir;
use crate::values::{FILE_NAME, initial_value, value_of};
use std::collections::HashMap;

/// The symbols of the functions and statics of `copy` that are not as in `original`.
pub fn altered(original: &[Listing], copy: &[Listing]) -> Vec<String> {
    let irs = [original, copy].map(Ir::read);
    let [original, copy] = irs.each_ref().map(|ir| Graph::named(ir, SourceFacts::default()));
    // A name leads to a list of nodes, as two versions of a crate may each have a function of that
    // name.
    let mut namesakes = HashMap::<&str, Vec<usize>>::new();
    for (index, name) in original.names.iter().enumerate() {
        namesakes.entry(name).or_default().push(index);
    }
    let is_altered = |&index: &usize| {
        let mut namesakes = namesakes.get(&*copy.names[index]).into_iter().flatten();
        let code = plain_code(&copy, index);
        code.is_some() && !namesakes.any(|&other| plain_code(&original, other) == code)
    };
    (0..copy.nodes.len()).filter(is_altered).map(|index| copy.nodes[index].symbol.into()).collect()
}

/// A text that is equal for two nodes that do the same. For a static, that is its value. For one of
/// the program's own functions it is the code, with numbers for the locals' names, and each symbol
/// replaced by what it stands for. Panics and format strings are left out, since they may hold a
/// line number.
fn plain_code(graph: &Graph, index: usize) -> Option<String> {
    let node = &graph.nodes[index];
    if node.place.is_none() {
        return node.is_static().then(|| initial_value(graph, node));
    }
    let blocks = blocks(node.code);
    let mut numbers = HashMap::new();
    let mut plain = String::new();
    let blocks = blocks.iter().filter(|(_, block)| !graph.panics(node, block));
    let parameters = node.code.lines().next()?.split_once('(')?.1.rsplit_once(')')?.0;
    let lines = blocks.flat_map(|(_, block)| block.instructions.iter().map(|it| it.text));
    for mut rest in [parameters].into_iter().chain(lines) {
        let targets = symbols(rest).filter_map(|symbol| node.target(symbol));
        let values = Vec::from_iter(targets.map(|target| value_of(graph, target)));
        if values.iter().any(|value| is_format(value) || value == FILE_NAME) {
            continue;
        }
        while let Some(Name { before, sigil, name, after }) = first_name(rest) {
            plain += before;
            if sigil == "%" {
                let next = numbers.len();
                plain += &format!("%{}", numbers.entry(name).or_insert(next));
            }
            rest = after;
        }
        plain.extend([rest, &values.join(" "), "\n"]);
    }
    Some(plain)
}

/// A `%local`, an `@symbol` or `#attributes`, with the text around it.
struct Name<'a> {
    before: &'a str,
    sigil: &'a str,
    name: &'a str,
    after: &'a str,
}

fn first_name(text: &str) -> Option<Name<'_>> {
    let (before, rest) = text.split_at(text.find(['%', '@', '#'])?);
    let (sigil, rest) = rest.split_at(1);
    let (name, after) = match rest.strip_prefix('"') {
        Some(quoted) => quoted.split_once('"')?,
        None => rest.split_at(rest.find([' ', ',', '(', ')', ']']).unwrap_or(rest.len())),
    };
    Some(Name { before, sigil, name, after })
}
