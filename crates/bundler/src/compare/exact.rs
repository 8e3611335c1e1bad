//! A comparison of every instruction, for two programs whose crates and editions are the same.

use super::code::{blocks, depth_first};
use super::effects::Graph;
use super::values::value_of;
use crate::compiler::{Ir, Listing, Place};
use std::collections::HashMap;

/// The name and place of the first function of `copy` that is chosen, and is not as in `original`.
pub fn first_altered(
    original: &[Listing],
    copy: &[Listing],
    is_chosen: impl Fn(&Place) -> bool,
) -> Option<(String, Place)> {
    let irs = [original, copy].map(Ir::read);
    let [original, copy] = irs.each_ref().map(|ir| Graph::new(ir, &[], &[]));
    // Two versions of a crate may have the same name for different things.
    let mut namesakes = HashMap::<&str, Vec<usize>>::new();
    for (index, name) in original.names.iter().enumerate() {
        namesakes.entry(name).or_default().push(index);
    }
    copy.nodes.iter().zip(&copy.names).enumerate().find_map(|(index, (node, name))| {
        let place = node.place.as_ref().filter(|place| is_chosen(place))?;
        let code = plain_code(&copy, index);
        let mut namesakes = namesakes.get(&**name).into_iter().flatten();
        let is_same = namesakes.any(|&other| plain_code(&original, other) == code);
        (!is_same).then(|| (name.clone(), place.clone()))
    })
}

/// A function with its locals numbered, and with what each symbol stands for. The blocks that panic
/// are left out, since their messages quote the source.
fn plain_code(graph: &Graph, index: usize) -> String {
    let node = &graph.nodes[index];
    let (blocks, mut numbers, mut plain) = (blocks(node.code), HashMap::new(), String::new());
    let blocks = depth_first(&blocks).into_iter().filter(|(_, block)| !block.never_ends());
    let parameters = node.code.lines().next().and_then(|line| line.split_once('('));
    let parameters = parameters.and_then(|(_, rest)| Some(rest.rsplit_once(')')?.0));
    let lines = blocks.flat_map(|(_, block)| block.instructions.iter().copied());
    for mut rest in parameters.into_iter().chain(lines) {
        while let Some((before, mark, name, after)) = split_at_name(rest) {
            plain += before;
            let next = numbers.len();
            match mark {
                "%" => plain += &format!("%{}", numbers.entry(name).or_insert(next)),
                "@" => plain.extend(node.target(name).map(|target| value_of(graph, target))),
                _ => {}
            }
            rest = after;
        }
        plain += rest;
    }
    plain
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
