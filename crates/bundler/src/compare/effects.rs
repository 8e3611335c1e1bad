//! Which functions have effects that their order could show in.
//!
//! Code that only changes what it borrows uniquely has none: the borrow checker lets nothing else
//! look meanwhile. What is left is I/O, statics, cells, locks and counts.

use super::code::is_indirect_call;
use crate::compiler::{Ir, Node};

/// The standard library's modules that have effects, and the parts of them that do not.
const SHARED: [&str; 3] = ["core::cell::", "core::sync::", "std::"];
const UNSHARED: [&str; 5] =
    ["std::collections::", "std::io::error::", "std::panicking::", "std::f32::", "std::f64::"];
const COUNTED: [&str; 2] = ["alloc::rc::", "alloc::sync::"];
/// The methods of `Rc`, `Arc` and `Weak` whose result depends on the counts.
const COUNTING: [&str; 8] = [
    "strong_count",
    "weak_count",
    "try_unwrap",
    "into_inner",
    "get_mut",
    "make_mut",
    "upgrade",
    "unwrap_or_clone",
];

const DEFAULT: &str = " (default)";

pub struct Graph<'a> {
    pub nodes: &'a [Node<'a>],
    /// Each node's path with its generic arguments, the same in the program and in its bundle.
    pub names: Vec<String>,
    pub has_effects: Vec<bool>,
    /// Whether it runs a `Drop` of the program's own that shows no effect, and so may have one
    /// through a raw pointer, which any call could see.
    pub is_inscrutable: Vec<bool>,
    uncalled: &'a [(&'a str, &'a str)],
}

impl<'a> Graph<'a> {
    pub fn new(
        ir: &'a Ir,
        renames: &[(String, String)],
        uncalled: &'a [(&str, &str)],
    ) -> Graph<'a> {
        let nodes = &ir.nodes[..];
        let names: Vec<String> = nodes.iter().map(|node| name_of(node.symbol, renames)).collect();
        let is_in = |index: usize, modules: &[&str]| {
            let path = names[index].trim_start_matches('<');
            nodes[index].place.is_none() && modules.iter().any(|module| path.starts_with(module))
        };
        let counts_matter = (0..nodes.len()).any(|index| {
            is_in(index, &COUNTED) && COUNTING.iter().any(|it| names[index].ends_with(it))
        });
        let is_drop =
            |index: usize| is_drop_glue(&names[index]) || names[index].ends_with("Drop>::drop");
        let dynamic_drops = nodes.iter().filter(|node| node.symbol.starts_with("vtable"));
        let dynamic_drops = dynamic_drops.flat_map(|vtable| &vtable.targets).map(|&(_, it)| it);
        let dynamic_drops: Vec<usize> = dynamic_drops.filter(|&target| is_drop(target)).collect();

        let (mut users, mut sources) = (vec![Vec::new(); nodes.len()], Vec::new());
        for (index, node) in nodes.iter().enumerate() {
            let is_dynamic = node.is_function() && node.code.lines().any(is_indirect_call);
            let mut targets = Vec::from_iter(node.targets.iter().map(|&(_, target)| target));
            targets.extend(dynamic_drops.iter().filter(|_| is_dynamic && is_drop(index)));
            // A count is a cell, but only the methods that read it can tell.
            targets.retain(|&target| !(is_in(index, &COUNTED) && is_in(target, &SHARED)));
            if !is_in(index, &["__rustc::", "core::panicking::", "std::panicking::"]) {
                targets.into_iter().for_each(|target| users[target].push(index));
            }
            let is_foreign = node.code.is_empty()
                && !node.symbol.starts_with("_R")
                && !node.symbol.starts_with("_ZN");
            let has_effect = (is_in(index, &SHARED) && !is_in(index, &UNSHARED))
                || (counts_matter && is_in(index, &COUNTED))
                || (is_dynamic && !is_drop(index))
                || (is_foreign
                    && !["llvm.", "mem", "bcmp", "rust_eh", "__Cxx"]
                        .iter()
                        .any(|it| node.symbol.starts_with(it)))
                || is_variable(node);
            sources.extend(has_effect.then_some(index));
        }
        let has_effects = spread(sources, &users, |_| true);
        let is_quiet_drop =
            |&index: &usize| is_drop(index) && nodes[index].place.is_some() && !has_effects[index];
        let quiet_drops = (0..nodes.len()).filter(is_quiet_drop).collect();
        let is_inscrutable = spread(quiet_drops, &users, |user| nodes[user].place.is_none());
        Graph { nodes, names, has_effects, is_inscrutable, uncalled }
    }

    /// Whether a vtable's entry for it does not count.
    pub fn is_left_out(&self, index: usize) -> bool {
        let (owner, method) =
            self.names[index].trim_end_matches(DEFAULT).rsplit_once(">::").unwrap_or_default();
        let is_it = |&(of_trait, name): &(&str, &str)| {
            name == method && owner.contains(&format!("::{of_trait}"))
        };
        self.is_harmless_drop(index) || self.uncalled.iter().any(is_it)
    }

    /// Whether it is a drop that at most frees memory, so that it does not matter when it runs.
    pub fn is_harmless_drop(&self, index: usize) -> bool {
        is_drop_glue(&self.names[index]) && !self.has_effects[index] && !self.is_inscrutable[index]
    }
}

/// Marks the sources, and the users of what is marked as long as they pass the test.
fn spread(
    mut pending: Vec<usize>,
    users: &[Vec<usize>],
    passes: impl Fn(usize) -> bool,
) -> Vec<bool> {
    let mut is_marked = vec![false; users.len()];
    while let Some(index) = pending.pop() {
        if !std::mem::replace(&mut is_marked[index], true) {
            pending.extend(users[index].iter().filter(|&&user| passes(user)));
        }
    }
    is_marked
}

pub fn is_drop_glue(name: &str) -> bool {
    name.starts_with("core::ptr::drop_")
        || (name.starts_with("<alloc::boxed::Box<") && name.ends_with("Drop>::drop"))
}

pub fn is_variable(node: &Node) -> bool {
    node.code.starts_with('@') && node.code.split(' ').take(6).any(|word| word == "global")
}

fn name_of(symbol: &str, renames: &[(String, String)]) -> String {
    let mut name = format!("{:#}", rustc_demangle::demangle(symbol));
    if let Some(root) = renames.first().and_then(|(path, _)| path.split_inclusive("::").next()) {
        let mut parts = name.split_inclusive(['<', '(', '[', ' ', '&', '*']);
        let rename = |part: &str| {
            let mut renames = renames.iter().take_while(|_| part.starts_with(root));
            let renamed =
                renames.find_map(|(path, krate)| Some(krate.clone() + part.strip_prefix(path)?));
            renamed.unwrap_or_else(|| part.into())
        };
        name = parts.by_ref().map(rename).collect();
    }
    // Its arguments tell the length of a format string, which a place may be a part of.
    if name.starts_with("<core::fmt::Arguments>") {
        name.truncate(name.find("::<").unwrap_or(name.len()));
    }
    // Only the symbol tells a trait's own method from one that overrides it.
    let mut path = symbol.strip_prefix("_R").unwrap_or("").trim_start_matches('I');
    while let Some(outer) = path.strip_prefix('N').and_then(|rest| rest.get(1..)) {
        path = outer.trim_start_matches('I');
    }
    if path.starts_with('Y') { name + DEFAULT } else { name }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_library_has_the_same_name_as_a_crate_and_as_a_module() {
        let renames = [("app::kit::".to_owned(), "tools::".to_owned())];
        assert_eq!(name_of("_RINvNtC3app3kit1fNtNtC3app3kit1SE", &renames), "tools::f::<tools::S>");
        assert_eq!(name_of("_RNvNtC4mapp3kit1f", &renames), "mapp::kit::f");
    }

    #[test]
    fn a_default_method_is_not_its_override() {
        assert_eq!(name_of("_RNvXC1ahNtC1a1T1f", &[]), "<u8 as a::T>::f");
        assert_eq!(name_of("_RNvYhNtC1a1T1f", &[]), "<u8 as a::T>::f (default)");
    }
}
