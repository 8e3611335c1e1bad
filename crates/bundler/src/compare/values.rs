//! What a function or a global is, whatever its symbol and its crate.

use super::effects::Graph;
use crate::compiler::{Node, digest, symbols};
use std::collections::BTreeSet;

pub const FILE_NAME: &str = "a file's name";

pub fn value_of(graph: &Graph, index: usize) -> String {
    let node = &graph.nodes[index];
    if node.is_vtable() {
        format!("{:x}", digest(methods(graph, node)))
    } else if node.is_anonymous() {
        initial_value(graph, node)
    } else {
        graph.names[index].clone()
    }
}

pub fn initial_value(graph: &Graph, node: &Node) -> String {
    let targets = symbols(node.code).skip(1).filter_map(|symbol| node.target(symbol));
    let targets = targets.filter(|&target| !graph.is_left_out(target));
    let parts = Vec::from_iter(targets.map(|target| value_of(graph, target)));
    let bytes =
        Vec::from_iter(node.code.split(" c\"").skip(1).filter_map(|rest| rest.split('"').next()));
    let names_file = |text: &&str| {
        text.ends_with(".rs") || [".rs\\00", ".rs:"].iter().any(|end| text.contains(end))
    };
    if parts.iter().any(|part| part == FILE_NAME) {
        "a place".into()
    } else if bytes.iter().any(names_file) {
        FILE_NAME.into()
    } else {
        format!("{:x}", digest((parts, bytes)))
    }
}

/// Those of a vtable and of its supertraits' vtables, which pruning may fold into it. Its bytes do
/// not count: they are the size of a type, which may be a closure.
fn methods<'g>(graph: &'g Graph, vtable: &Node) -> BTreeSet<&'g str> {
    let mut found = BTreeSet::new();
    for &(_, entry) in &vtable.targets {
        if graph.nodes[entry].is_anonymous() {
            found.extend(methods(graph, &graph.nodes[entry]));
        } else if !graph.is_left_out(entry) {
            found.insert(graph.names[entry].as_str());
        }
    }
    found
}
