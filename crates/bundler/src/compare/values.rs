//! What a function or a global is, whatever its symbol and its crate.

use super::effects::Graph;
use crate::compiler::{Node, digest, symbols};

pub const FILE_NAME: &str = "a file's name";

pub fn value_of(graph: &Graph, index: usize) -> String {
    let node = &graph.nodes[index];
    let is_named = !node.code.starts_with('@') || node.symbol.starts_with("_R");
    if is_named { graph.names[index].clone() } else { initial_value(graph, node) }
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
    } else if node.symbol.starts_with("vtable") {
        // Its bytes are the size of a type, which may be a closure.
        format!("{:x}", digest(parts))
    } else {
        format!("{:x}", digest((parts, bytes)))
    }
}
