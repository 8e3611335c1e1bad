//! A function that only writes through a `&mut` has no effect in this sense: the borrow checker
//! lets no other code look at that memory meanwhile. So the effects are I/O, statics, cells, locks
//! and reference counts.

use crate::code::{Block, is_indirect_call};
use crate::listing::Position;
use crate::names::{Rename, is_drop_glue, name_of};
use crate::reader::{Ir, Node};
use std::collections::HashSet;

/// The modules of `core`, `alloc` and `std` that are known to have no effects. Any other counts as
/// having some, so a module that a new compiler adds or moves is never taken for harmless.
const PURE: &str = "alloc any array ascii bool borrow boxed char clone cmp collections convert core_arch \
    default error escape f32 f64 fmt hash hint intrinsics io::error iter marker mem num ops option panic \
    panicking pin ptr range raw_vec result slice str string time tuple ub_checks unicode vec";
/// The exceptions to [`PURE`]: in `std`, these modules have the clock, the allocator, the random
/// seeds of hashes, and the panic hook.
const IMPURE_IN_STD: [&str; 4] = ["std::time::", "std::alloc::", "std::hash::", "std::panic::"];
/// The modules of `Rc` and `Arc`.
const RC_MODULES: [&str; 3] = ["alloc::rc::", "alloc::sync::", "alloc::rcs::"];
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
/// The modules that may wait for another thread.
const WAITING: [&str; 3] = ["core::sync::", "std::sync::", "std::thread::"];
const STREAMS: &str = "std::io::stdio::";
const INPUT: &str = "std::io::stdio::Stdin";

/// A [`Guard`] is still recognised inside this many wrappers, as in `Option<Box<Ref<T>>>`.
const WRAPPER_LIMIT: usize = 8;

/// What the comparison of two programs must know of one of them, and cannot read from its IR.
#[derive(Clone, Copy, Default)]
pub struct SourceFacts<'a> {
    /// The modules that were crates in the other program.
    pub renames: &'a [Rename],
    /// The names of the methods that are only listed in a vtable, and that pruning took from the
    /// other program.
    pub uncalled: &'a [String],
    /// Where the macros are called that put their own position into the code, as `dbg!` does. That
    /// constant may differ in the other program.
    pub position_calls: &'a [Position],
    /// The line and column numbers that those calls may put into the code. Any other number in such
    /// a call must be the same in both programs.
    pub position_numbers: &'a [usize],
    /// Whether a closure was rewritten for a newer edition, which may have changed the order in
    /// which it captures its variables.
    pub has_capture_fix: bool,
    /// Whether the program has `unsafe` code, which can write anywhere through a raw pointer.
    pub has_unsafe: bool,
}

/// A value that holds a borrow or a lock. The time of its drop matters only to code that needs the
/// same borrow or lock.
///
/// The guard of a `Mutex` or an `RwLock` is not listed. Its drop counts as an effect like any
/// other, since another thread may be waiting for it.
#[derive(Clone, Copy, PartialEq)]
pub enum Guard {
    /// A shared borrow of a `RefCell`.
    Ref,
    RefMut,
    /// The lock of standard input.
    Input,
    /// The lock of standard output or error. The thread that holds it can take it again.
    Output,
}

impl Guard {
    pub const ALL: [Guard; 4] = [Guard::Ref, Guard::RefMut, Guard::Input, Guard::Output];
}

/// A program's functions and globals, with what is known of each. All the lists have an entry for
/// each node, at that node's index.
pub struct Graph<'a> {
    pub nodes: &'a [Node<'a>],
    /// Each node's path with its generic arguments, the same in the program and in its bundle.
    pub names: Vec<String>,
    pub has_effects: Vec<bool>,
    /// Whether the node runs a `Drop` of the program's own whose effects cannot be told.
    pub runs_opaque_drop: Vec<bool>,
    /// For each kind of [`Guard`], whether the node may need what such a guard holds.
    may_need: [Vec<bool>; Guard::ALL.len()],
    pub facts: SourceFacts<'a>,
    /// The [locations](crate::code::Instruction::location) of the instructions that come from
    /// [`SourceFacts::position_calls`].
    pub position_locations: HashSet<&'a str>,
}

impl<'a> Graph<'a> {
    /// A graph with only the names. Every node counts as having effects, so no drop is harmless.
    pub fn named(ir: &'a Ir, facts: SourceFacts<'a>) -> Graph<'a> {
        let nodes = &ir.nodes[..];
        let names = nodes.iter().map(|node| name_of(node.symbol, facts.renames)).collect();
        Graph {
            nodes,
            names,
            has_effects: vec![true; nodes.len()],
            runs_opaque_drop: Vec::new(),
            may_need: Default::default(),
            facts,
            position_locations: ir.locations_at(facts.position_calls),
        }
    }

    pub fn new(ir: &'a Ir, facts: SourceFacts<'a>) -> Graph<'a> {
        let graph = Graph::named(ir, facts);
        let has_indirect_call =
            |node: &Node| node.is_function() && node.code.lines().any(is_indirect_call);
        let is_dynamic = Vec::from_iter(graph.nodes.iter().map(has_indirect_call));
        let users = graph.users(&is_dynamic);
        // A call through a pointer may reach any function. The drop of a `dyn Trait` is the
        // exception: `users` already links it to the drops that it may run.
        let calls_anything = |index: usize| is_dynamic[index] && !graph.is_drop(index);
        let has_effects = graph.find_effects(&users, &calls_anything);
        let runs_opaque_drop = graph.find_opaque_drops(&users, &has_effects);
        let may_need = Guard::ALL.map(|guard| graph.find_needs(guard, &users, &calls_anything));
        Graph { has_effects, runs_opaque_drop, may_need, ..graph }
    }

    fn find_effects(
        &self,
        users: &[Vec<usize>],
        calls_anything: &dyn Fn(usize) -> bool,
    ) -> Vec<bool> {
        let reads_count = |index: usize| {
            self.is_in(index, &RC_MODULES)
                && COUNTING.iter().any(|it| self.names[index].ends_with(it))
        };
        let counts_matter = (0..self.nodes.len()).any(reads_count);
        let has_own_effect = |index: usize| {
            self.is_impure(index)
                || (counts_matter && self.is_in(index, &RC_MODULES))
                || calls_anything(index)
                || is_system_function(&self.nodes[index])
                || is_variable(&self.nodes[index])
        };
        spread(users, has_own_effect, |_| true)
    }

    /// For each node, whether it runs a `Drop` of the program's own whose effects cannot be seen in
    /// the IR. If the program has `unsafe`, that is every such `Drop`, as it may write anywhere.
    /// Otherwise it is one that shows no effect: it may still write to what its value borrows, and
    /// must not pass for harmless.
    fn find_opaque_drops(&self, users: &[Vec<usize>], has_effects: &[bool]) -> Vec<bool> {
        let is_own = |index: usize| self.nodes[index].place.is_some();
        let is_opaque = |index: usize| {
            self.is_drop(index) && is_own(index) && (self.facts.has_unsafe || !has_effects[index])
        };
        spread(users, is_opaque, |user| !is_own(user))
    }

    /// For each node, whether it may need the borrow or the lock that such a `guard` holds.
    fn find_needs(
        &self,
        guard: Guard,
        users: &[Vec<usize>],
        calls_anything: &dyn Fn(usize) -> bool,
    ) -> Vec<bool> {
        let borrows = |index: usize| self.is_in(index, &BORROWING) || calls_anything(index);
        let waits = |index: usize| self.is_in(index, &WAITING) || calls_anything(index);
        let conflicts = |index: usize| !self.only_shares(index);
        // A standard stream waits only for its own lock. So a function that uses one does not count
        // as waiting for other threads.
        let is_no_stream = |index: usize| {
            let released = self.released_guard(index);
            !self.is_in(index, &[STREAMS])
                && !matches!(released, Some(Guard::Input | Guard::Output))
        };
        match guard {
            Guard::Ref => spread(users, |it| borrows(it) && conflicts(it), conflicts),
            Guard::RefMut => spread(users, borrows, |_| true),
            Guard::Input => spread(users, |it| waits(it) || self.is_in(it, &[INPUT]), is_no_stream),
            Guard::Output => spread(users, waits, is_no_stream),
        }
    }

    /// For each node, the nodes that use it, and so share its effects.
    fn users(&self, is_dynamic: &[bool]) -> Vec<Vec<usize>> {
        let mut users = vec![Vec::new(); self.nodes.len()];
        for (index, node) in self.nodes.iter().enumerate() {
            if self.is_in(index, &["__rustc::", "core::panicking::", "std::panicking::"]) {
                continue;
            }
            let mut targets = Vec::from_iter(node.used());
            if is_dynamic[index] && self.is_drop(index) {
                targets.extend(self.dynamic_drops(index));
            }
            // An `Rc` keeps its count in a cell, which is no effect unless the program reads the count.
            if self.is_in(index, &RC_MODULES) {
                targets.retain(|&target| !self.is_impure(target));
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
        let is_its_method = |entry: usize| {
            let mut traits = self.names[entry].split(" as ").skip(1);
            traits.any(|it| it.strip_prefix(name).is_some_and(|rest| rest.starts_with(['<', '>'])))
                && !self.facts.uncalled.contains(&self.names[entry])
        };
        let all = Vec::from_iter(self.nodes.iter().filter(|node| node.is_vtable()));
        let (own, others): (Vec<&Node>, Vec<&Node>) =
            all.iter().partition(|vtable| vtable.used().any(is_its_method));
        // A trait's vtables are recognised by its methods. If it has none, any vtable may be its.
        let vtables = if own.is_empty() { others } else { own };
        let entries = vtables.into_iter().flat_map(Node::used);
        entries.filter(|&entry| self.is_drop(entry)).collect()
    }

    /// Whether the node is the standard library's, and in one of these modules.
    fn is_in(&self, index: usize, modules: &[&str]) -> bool {
        let path = self.names[index].trim_start_matches('<');
        self.nodes[index].place.is_none() && modules.iter().any(|module| path.starts_with(module))
    }

    /// Whether the function is in a module of `core`, `alloc` or `std` that may have effects, such
    /// as `std::io`. `Rc` and `Arc` are left to the caller: they have one only if the program reads
    /// a count.
    fn is_impure(&self, index: usize) -> bool {
        let path = self.names[index].trim_start_matches('<').split_once("::").map_or("", |it| it.1);
        let is_in_module =
            |module| path.strip_prefix(module).is_some_and(|it| it.starts_with("::"));
        let is_pure = PURE.split(' ').any(is_in_module) && !self.is_in(index, &IMPURE_IN_STD);
        self.is_in(index, &["core::", "alloc::", "std::"])
            && !is_pure
            && !self.is_in(index, &RC_MODULES)
    }

    fn is_drop(&self, index: usize) -> bool {
        is_drop_glue(&self.names[index]) || self.names[index].ends_with("Drop>::drop")
    }

    /// Whether the node only takes, reads or lets go of a shared borrow of a `RefCell`.
    fn only_shares(&self, index: usize) -> bool {
        let takes = [">::borrow", ">::try_borrow"].iter().any(|it| self.names[index].ends_with(it));
        (takes && self.is_in(index, &["core::cell::RefCell<"]))
            || (self.names[index].ends_with("Deref>::deref")
                && self.is_in(index, &["core::cell::"]))
            || matches!(self.released_guard(index), Some(Guard::Ref | Guard::RefMut))
    }

    /// The guard that the node drops: alone, or in a value whose other parts are harmless to drop.
    pub fn released_guard(&self, mut index: usize) -> Option<Guard> {
        for _ in 0..WRAPPER_LIMIT {
            let (function, dropped) = self.names[index].split_once("::<")?;
            if !is_drop_glue(function) {
                return None;
            }
            match dropped.split(['<', '>']).next()? {
                "core::cell::Ref" => return Some(Guard::Ref),
                "core::cell::RefMut" => return Some(Guard::RefMut),
                "std::io::stdio::StdinLock" => return Some(Guard::Input),
                "std::io::stdio::StdoutLock" | "std::io::stdio::StderrLock" => {
                    return Some(Guard::Output);
                }
                _ => {}
            }
            let parts = self.nodes[index].used();
            let noticeable = parts.filter(|&it| self.is_drop(it) && !self.is_harmless_drop(it));
            let [only] = Vec::from_iter(noticeable)[..] else { return None };
            index = only;
        }
        None
    }

    /// Whether a block of the function ends in a panic. One that ends in an `exit` does not count.
    pub fn panics(&self, function: &Node, block: &Block) -> bool {
        let [.., call, _] = block.instructions[..] else { return false };
        let is_panic = |callee: usize| match self.nodes[callee].place {
            None => self.names[callee].contains("panic"),
            // Some versions of `panic!` write a function of this name into their caller.
            Some(_) => self.names[callee].contains("::panic_cold"),
        };
        block.never_ends() && function.callee(call.text).is_some_and(is_panic)
    }

    /// Whether the node may need the borrow or lock that such a guard holds, and so could notice
    /// when the guard is dropped.
    pub fn may_need(&self, index: usize, guard: Guard) -> bool {
        self.may_need[guard as usize][index]
    }

    /// Whether the node is left out of the comparison, also as an entry of a vtable.
    pub fn is_left_out(&self, index: usize) -> bool {
        self.is_harmless_drop(index) || self.facts.uncalled.contains(&self.names[index])
    }

    pub fn is_noticeable_drop_of_closure(&self, index: usize) -> bool {
        let name = &self.names[index];
        is_drop_glue(name) && name.ends_with("}>") && !self.is_harmless_drop(index)
    }

    /// Whether the node is a drop that at most frees memory, so that its time does not matter.
    pub fn is_harmless_drop(&self, index: usize) -> bool {
        is_drop_glue(&self.names[index])
            && !self.has_effects[index]
            && !self.runs_opaque_drop[index]
    }
}

/// Spreads a property from functions to their callers. A node has the property if `starts` holds
/// for it, or if `passes` holds for it and it uses a node that has the property.
pub fn spread(
    users: &[Vec<usize>],
    starts: impl Fn(usize) -> bool,
    passes: impl Fn(usize) -> bool,
) -> Vec<bool> {
    let mut pending = Vec::from_iter((0..users.len()).filter(|&index| starts(index)));
    let mut is_marked = vec![false; users.len()];
    while let Some(index) = pending.pop() {
        if !std::mem::replace(&mut is_marked[index], true) {
            pending.extend(users[index].iter().filter(|&&user| passes(user)));
        }
    }
    is_marked
}

/// Whether the node is a function of the operating system or the C library. Those that compilers
/// call by themselves, such as `memcpy`, do not count.
fn is_system_function(node: &Node) -> bool {
    let others = ["_R", "_ZN", "llvm.", "mem", "bcmp", "rust_eh", "__Cxx"];
    node.code.is_empty() && !others.iter().any(|start| node.symbol.starts_with(start))
}

pub fn is_variable(node: &Node) -> bool {
    node.code.starts_with('@') && node.code.split(' ').take(6).any(|word| word == "global")
}
