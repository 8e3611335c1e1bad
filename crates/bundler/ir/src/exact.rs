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
    // Two versions of a crate may have the same name for different things.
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

/// A static's value, or one of the program's own functions with its locals numbered and with what
/// each symbol stands for. Panics and format strings are left out, since they may hold a place.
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
        while let Some((before, mark, name, after)) = split_at_name(rest) {
            plain += before;
            if mark == "%" {
                let next = numbers.len();
                plain += &format!("%{}", numbers.entry(name).or_insert(next));
            }
            rest = after;
        }
        plain.extend([rest, &values.join(" "), "\n"]);
    }
    Some(plain)
}

/// Splits at the first `%local`, `@symbol` or `#attributes`.
fn split_at_name(text: &str) -> Option<(&str, &str, &str, &str)> {
    let (before, rest) = text.split_at(text.find(['%', '@', '#'])?);
    let (mark, rest) = rest.split_at(1);
    let (name, after) = match rest.strip_prefix('"') {
        Some(quoted) => quoted.split_once('"')?,
        None => rest.split_at(rest.find([' ', ',', '(', ')', ']']).unwrap_or(rest.len())),
    };
    Some((before, mark, name, after))
}
