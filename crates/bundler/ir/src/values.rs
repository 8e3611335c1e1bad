//! What a function or a global is, whatever its symbol and its crate.

use crate::effects::Graph;
use crate::listing::symbols;
use crate::reader::Node;
use std::collections::BTreeSet;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};

/// The value of any string that names a source file.
pub const FILE_NAME: &str = "a file's name";

/// A text that stands for the node at `index`, and is the same in a program and in its bundle.
pub fn value_of(graph: &Graph, index: usize) -> String {
    let node = &graph.nodes[index];
    if node.is_vtable() {
        fingerprint(methods(graph, node))
    } else if node.is_anonymous() {
        initial_value(graph, node)
    } else {
        graph.names[index].clone()
    }
}

/// A fingerprint of the bytes of a static or a constant, and of what it points to. A file's name
/// and a panic's location get a fixed text instead, as they differ in a bundle.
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
        fingerprint((parts, bytes))
    }
}

fn fingerprint(value: impl Hash) -> String {
    format!("{:x}", BuildHasherDefault::<DefaultHasher>::new().hash_one(value))
}

/// The methods in a vtable and in its supertraits' vtables, which pruning may fold into one. A
/// vtable's own bytes do not count: they hold the size of a type, and a closure's size may change.
fn methods<'g>(graph: &'g Graph, vtable: &Node) -> BTreeSet<&'g str> {
    let mut found = BTreeSet::new();
    for entry in vtable.used() {
        if graph.nodes[entry].is_anonymous() {
            found.extend(methods(graph, &graph.nodes[entry]));
        } else if !graph.is_left_out(entry) {
            found.insert(graph.names[entry].as_str());
        }
    }
    found
}
