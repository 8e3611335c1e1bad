//! Compares two compiled programs: the one that cargo would build, and its bundle.
//!
//! That a bundle compiles proves nothing. Without a `Drop` or an overriding method, in another
//! edition, or with a name that now means something else, it compiles and does something else. So
//! each function that the program reaches must be in both, with the same [`summary`].

mod code;
mod effects;
mod exact;
mod names;
mod order;
mod summary;
mod values;

pub use exact::altered;
pub use names::{Rename, is_drop_glue, name_of};

use crate::compiler::{BUNDLE_FILE, Ir, Listing};
use effects::Graph;
use std::collections::{BTreeMap, BTreeSet};
use summary::Summary;

/// How to look at a program.
#[derive(Clone, Copy, Default)]
pub struct Lens<'a> {
    pub renames: &'a [Rename],
    /// The methods that only a vtable refers to, and that its bundle therefore lacks.
    pub uncalled: &'a [String],
    /// Whether any of its code can write through a raw pointer.
    pub has_unsafe: bool,
}

/// What a program's own functions and statics do, by their names.
pub struct Behaviour(BTreeMap<String, Entry>);

#[derive(Default)]
struct Entry {
    /// Two versions of a crate may have the same name for different things.
    summaries: BTreeSet<Summary>,
    line: Option<usize>,
    never_returns: bool,
}

/// From the most telling to the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Change {
    /// It is a closure that never returns, and its result has the type `!` in only one program.
    ResultType,
    Calls,
    Order,
    Values,
    /// It has the same constants, in other places.
    Arrangement,
    /// It is in only one of the programs. Unless std calls it, its caller differs too.
    Presence,
}

#[derive(Clone)]
pub struct Difference {
    pub change: Change,
    pub function: String,
    /// Its line in the bundle.
    pub line: Option<usize>,
    /// For [`Change::ResultType`], how many closures start before this one in that line.
    pub closures_before: usize,
}

impl Behaviour {
    pub fn of(listings: &[Listing], lens: Lens) -> Behaviour {
        let ir = Ir::read(listings);
        let graph = Graph::new(&ir, lens);
        let (mut entries, mut seen) = (BTreeMap::<String, Entry>::new(), BTreeSet::new());
        let mut pending = Vec::from_iter(0..ir.roots);
        while let Some(index) = pending.pop() {
            if graph.is_left_out(index) || !seen.insert(index) {
                continue;
            }
            let node = &ir.nodes[index];
            let Some((summary, used)) = Summary::of(&graph, index) else {
                pending.extend(node.targets.iter().map(|&(_, target)| target));
                continue;
            };
            let entry = entries.entry(graph.names[index].clone()).or_default();
            entry.summaries.insert(summary);
            let place = node.place.as_ref().filter(|place| place.file.ends_with(BUNDLE_FILE));
            entry.line = place.map(|place| place.line);
            entry.never_returns = node.is_function() && !node.code.contains("\n  ret ");
            pending.extend(used);
        }
        Behaviour(entries)
    }

    /// Whether some function is called with this closure and with `!` among its types.
    fn gives_never(&self, closure: &str) -> bool {
        let summaries = self.0.values().flat_map(|entry| &entry.summaries);
        let mut with_never = summaries.flat_map(Summary::callees).filter(|it| it.contains('!'));
        let arguments = [format!("{closure},"), format!("{closure}>")];
        with_never.any(|callee| arguments.iter().any(|it| callee.contains(it)))
    }

    pub fn differences(&self, bundle: &Behaviour) -> Vec<Difference> {
        let absent = Entry::default();
        let names: BTreeSet<&String> = self.0.keys().chain(bundle.0.keys()).collect();
        let difference = |name: &String| {
            let [before, after] = [self, bundle].map(|it| it.0.get(name).unwrap_or(&absent));
            let odd = |one: &'_ Entry, other: &Entry| {
                one.summaries.difference(&other.summaries).next().cloned()
            };
            let change = match (odd(before, after), odd(after, before)) {
                _ if after.never_returns && self.gives_never(name) != bundle.gives_never(name) => {
                    Change::ResultType
                }
                (None, None) => return None,
                (Some(old), Some(new)) => old.change_to(&new),
                _ => Change::Presence,
            };
            // The drop of a closure has no line, but the closure has, or the function around it.
            let closure = name.split_once("::<").map_or("", |(_, it)| it.trim_end_matches('>'));
            let places = [name, closure, closure.split("::{").next().unwrap_or("")];
            let line = places.into_iter().find_map(|name| bundle.0.get(name)?.line);
            let earlier = bundle.0.range::<String, _>(..name).filter(|(it, _)| it.ends_with('}'));
            let closures_before = earlier.filter(|(_, entry)| entry.line == line).count();
            Some(Difference { change, function: name.clone(), line, closures_before })
        };
        let mut differences: Vec<Difference> = names.into_iter().filter_map(difference).collect();
        differences.sort_by_key(|difference| (difference.change, difference.line.is_none()));
        differences
    }
}
