//! Which functions have effects that their order could show in.
//!
//! Code that only changes what it borrows uniquely has none: the borrow checker lets nothing else
//! look meanwhile. What is left is I/O, statics, cells, locks and counts.

use super::Lens;
use super::code::is_indirect_call;
use super::names::{is_drop_glue, name_of};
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

/// The modules that may borrow a `RefCell`.
const BORROWING: [&str; 2] = ["core::cell::", "std::thread::"];
/// Those that may wait for another thread.
const WAITING: [&str; 3] = ["core::sync::", "std::sync::", "std::thread::"];
const STREAMS: &str = "std::io::stdio::";
const INPUT: &str = "std::io::stdio::Stdin";

/// A guard is looked for within this many values, one inside the other.
const WRAPPER_LIMIT: usize = 8;

/// What a value holds until it is dropped. When it lets go matters only to code that wants the same.
#[derive(Clone, Copy, PartialEq)]
pub enum Guard {
    /// A shared borrow of a `RefCell`.
    Ref,
    RefMut,
    /// The lock of standard input.
    Input,
    /// The lock of standard output or error. Its own thread can take it again.
    Output,
}

impl Guard {
    pub const ALL: [Guard; 4] = [Guard::Ref, Guard::RefMut, Guard::Input, Guard::Output];
}

pub struct Graph<'a> {
    pub nodes: &'a [Node<'a>],
    /// Each node's path with its generic arguments, the same in the program and in its bundle.
    pub names: Vec<String>,
    pub has_effects: Vec<bool>,
    /// Whether it runs a `Drop` of the program's own that may write through a pointer, which any
    /// code could see.
    pub is_inscrutable: Vec<bool>,
    /// For each kind of [`Guard`], whether it may need what such a guard holds.
    may_need: [Vec<bool>; Guard::ALL.len()],
    pub lens: Lens<'a>,
}

impl<'a> Graph<'a> {
    /// With the names alone. Nothing is known of effects, and no drop is harmless.
    pub fn named(ir: &'a Ir, lens: Lens<'a>) -> Graph<'a> {
        let nodes = &ir.nodes[..];
        let names = nodes.iter().map(|node| name_of(node.symbol, lens.renames)).collect();
        let (is_inscrutable, may_need) = Default::default();
        Graph { nodes, names, has_effects: vec![true; nodes.len()], is_inscrutable, may_need, lens }
    }

    pub fn new(ir: &'a Ir, lens: Lens<'a>) -> Graph<'a> {
        let (graph, nodes) = (Graph::named(ir, lens), &ir.nodes[..]);

        let all = || 0..nodes.len();
        let is_dynamic = Vec::from_iter(
            nodes.iter().map(|node| node.is_function() && node.code.lines().any(is_indirect_call)),
        );
        let users = graph.users(&is_dynamic);
        let calls_anything = |index: usize| is_dynamic[index] && !graph.is_drop(index);
        let counts_matter = all().any(|index| {
            graph.is_in(index, &COUNTED)
                && COUNTING.iter().any(|it| graph.names[index].ends_with(it))
        });
        let has_own_effect = |&index: &usize| {
            (graph.is_in(index, &SHARED) && !graph.is_in(index, &UNSHARED))
                || (counts_matter && graph.is_in(index, &COUNTED))
                || calls_anything(index)
                || is_systems(&nodes[index])
                || is_variable(&nodes[index])
        };
        let has_effects = spread(all().filter(has_own_effect), &users, |_| true);

        // Without `unsafe`, it writes only what it borrows. It still must not get lost.
        let may_write = |&index: &usize| {
            let is_own_drop = graph.is_drop(index) && nodes[index].place.is_some();
            is_own_drop && (lens.has_unsafe || !has_effects[index])
        };
        let is_inscrutable =
            spread(all().filter(may_write), &users, |user| nodes[user].place.is_none());

        let is_in_or_unknown = |it: usize, modules| graph.is_in(it, modules) || calls_anything(it);
        let borrows = || all().filter(|&it| is_in_or_unknown(it, &BORROWING[..]));
        let conflicts = |index: usize| !graph.only_shares(index);
        // A stream waits only for its own lock.
        let waits = || all().filter(|&it| is_in_or_unknown(it, &WAITING));
        let is_no_stream = |index: usize| {
            let guard = graph.released_guard(index);
            !graph.is_in(index, &[STREAMS]) && !matches!(guard, Some(Guard::Input | Guard::Output))
        };
        let may_need = [
            spread(borrows().filter(|&it| conflicts(it)), &users, conflicts),
            spread(borrows(), &users, |_| true),
            spread(
                waits().chain(all().filter(|&it| graph.is_in(it, &[INPUT]))),
                &users,
                is_no_stream,
            ),
            spread(waits(), &users, is_no_stream),
        ];
        Graph { has_effects, is_inscrutable, may_need, ..graph }
    }

    /// For each node, those that take on its effects.
    fn users(&self, is_dynamic: &[bool]) -> Vec<Vec<usize>> {
        let mut users = vec![Vec::new(); self.nodes.len()];
        for (index, node) in self.nodes.iter().enumerate() {
            if self.is_in(index, &["__rustc::", "core::panicking::", "std::panicking::"]) {
                continue;
            }
            let mut targets = Vec::from_iter(node.targets.iter().map(|&(_, target)| target));
            if is_dynamic[index] && self.is_drop(index) {
                targets.extend(self.dynamic_drops(index));
            }
            // A count is a cell, but only the methods that read it can tell.
            if self.is_in(index, &COUNTED) {
                targets.retain(|&target| !self.is_in(target, &SHARED));
            }
            targets.into_iter().for_each(|target| users[target].push(index));
        }
        users
    }

    /// The drops that the drop of a `dyn Trait` may run: those in the vtables of that trait.
    fn dynamic_drops(&self, index: usize) -> Vec<usize> {
        let dropped = self.names[index].split_once("dyn ").map_or("", |(_, rest)| rest);
        let name = match dropped.split(['<', '>', '(', ' ', ',']).next().unwrap_or("") {
            "core::ops::function::Fn" | "core::ops::function::FnMut" => {
                "core::ops::function::FnOnce"
            }
            name => name,
        };
        let is_its_method = |&(_, entry): &(&str, usize)| {
            let mut traits = self.names[entry].split(" as ").skip(1);
            traits.any(|it| it.strip_prefix(name).is_some_and(|rest| rest.starts_with(['<', '>'])))
                && !self.lens.uncalled.contains(&self.names[entry])
        };
        let all = Vec::from_iter(self.nodes.iter().filter(|node| node.is_vtable()));
        let (own, others): (Vec<&Node>, Vec<&Node>) =
            all.iter().partition(|vtable| vtable.targets.iter().any(is_its_method));
        // The vtable of a trait with no method cannot be told from another's.
        let vtables = if own.is_empty() { others } else { own };
        let entries = vtables.into_iter().flat_map(|vtable| &vtable.targets);
        entries.map(|&(_, entry)| entry).filter(|&entry| self.is_drop(entry)).collect()
    }

    /// Whether it is the standard library's, and in one of these modules.
    fn is_in(&self, index: usize, modules: &[&str]) -> bool {
        let path = self.names[index].trim_start_matches('<');
        self.nodes[index].place.is_none() && modules.iter().any(|module| path.starts_with(module))
    }

    fn is_drop(&self, index: usize) -> bool {
        is_drop_glue(&self.names[index]) || self.names[index].ends_with("Drop>::drop")
    }

    /// Whether it only takes, reads or lets go of a shared borrow of a `RefCell`.
    fn only_shares(&self, index: usize) -> bool {
        let takes = [">::borrow", ">::try_borrow"].iter().any(|it| self.names[index].ends_with(it));
        (takes && self.is_in(index, &["core::cell::RefCell<"]))
            || (self.names[index].ends_with("Deref>::deref")
                && self.is_in(index, &["core::cell::"]))
            || matches!(self.released_guard(index), Some(Guard::Ref | Guard::RefMut))
    }

    /// The kind of guard, if it is the drop of one, or of a value with nothing else to notice.
    pub fn released_guard(&self, mut index: usize) -> Option<Guard> {
        for _ in 0..WRAPPER_LIMIT {
            let (function, dropped) = self.names[index].split_once("::<")?;
            match dropped.split(['<', '>']).next().filter(|_| is_drop_glue(function))? {
                "core::cell::Ref" => return Some(Guard::Ref),
                "core::cell::RefMut" => return Some(Guard::RefMut),
                "std::io::stdio::StdinLock" => return Some(Guard::Input),
                "std::io::stdio::StdoutLock" | "std::io::stdio::StderrLock" => {
                    return Some(Guard::Output);
                }
                _ => {}
            }
            let parts = self.nodes[index].targets.iter().map(|&(_, part)| part);
            let mut noticeable = parts.filter(|&it| self.is_drop(it) && !self.is_harmless_drop(it));
            index = noticeable.next().filter(|_| noticeable.next().is_none())?;
        }
        None
    }

    /// Whether it could tell that such a guard is still held.
    pub fn may_need(&self, index: usize, guard: Guard) -> bool {
        self.may_need[guard as usize][index]
    }

    /// Whether a vtable's entry for it does not count.
    pub fn is_left_out(&self, index: usize) -> bool {
        self.is_harmless_drop(index) || self.lens.uncalled.contains(&self.names[index])
    }

    pub fn is_noticeable_drop_of_closure(&self, index: usize) -> bool {
        let name = &self.names[index];
        is_drop_glue(name) && name.ends_with("}>") && !self.is_harmless_drop(index)
    }

    /// Whether it is a drop that at most frees memory, so that it does not matter when it runs.
    pub fn is_harmless_drop(&self, index: usize) -> bool {
        is_drop_glue(&self.names[index]) && !self.has_effects[index] && !self.is_inscrutable[index]
    }
}

/// Marks the sources, and the users of what is marked as long as they pass the test.
fn spread(
    sources: impl Iterator<Item = usize>,
    users: &[Vec<usize>],
    passes: impl Fn(usize) -> bool,
) -> Vec<bool> {
    let (mut pending, mut is_marked) = (Vec::from_iter(sources), vec![false; users.len()]);
    while let Some(index) = pending.pop() {
        if !std::mem::replace(&mut is_marked[index], true) {
            pending.extend(users[index].iter().filter(|&&user| passes(user)));
        }
    }
    is_marked
}

/// Whether it is a function of the system's, other than those that compilers call by themselves.
fn is_systems(node: &Node) -> bool {
    let others = ["_R", "_ZN", "llvm.", "mem", "bcmp", "rust_eh", "__Cxx"];
    node.code.is_empty() && !others.iter().any(|start| node.symbol.starts_with(start))
}

pub fn is_variable(node: &Node) -> bool {
    node.code.starts_with('@') && node.code.split(' ').take(6).any(|word| word == "global")
}
