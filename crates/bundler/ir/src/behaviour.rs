//! Compares a program with its bundle, function by function.
//!
//! That a bundle compiles proves nothing. Without a `Drop` or an overriding method, in another
//! edition, or with a name that now means something else, it compiles and does something else. So
//! each function that the program reaches must be in both, with the same [`Summary`].

use crate::effects::{Graph, SourceFacts};
use crate::listing::{Listing, Place};
use crate::reader::Ir;
use crate::summary::{Change, Summary};
use std::collections::{BTreeMap, BTreeSet};

/// What a program's own functions and statics do, by their names.
pub struct Behaviour(BTreeMap<String, Entry>);

#[derive(Default)]
struct Entry {
    /// Usually there is one. Two versions of a crate may each have a function of this name.
    summaries: BTreeSet<Summary>,
    place: Option<Place>,
    never_returns: bool,
}

#[derive(Clone)]
pub struct Difference {
    pub change: Change,
    pub function: String,
    /// The function's line in the bundle.
    pub line: Option<usize>,
    /// If the function is a closure whose result type has changed: how many other closures start
    /// before it in that line. Otherwise 0.
    pub closures_before: usize,
}

impl Behaviour {
    pub fn of(listings: &[Listing], facts: SourceFacts) -> Behaviour {
        let ir = Ir::read(listings);
        let graph = Graph::new(&ir, facts);
        let mut entries = BTreeMap::<String, Entry>::new();
        let mut seen = BTreeSet::new();
        let mut pending = Vec::from_iter(0..ir.roots);
        while let Some(index) = pending.pop() {
            if graph.is_left_out(index) || !seen.insert(index) {
                continue;
            }
            let node = &ir.nodes[index];
            let Some((summary, used)) = Summary::of(&graph, index) else {
                pending.extend(node.used());
                continue;
            };
            let entry = entries.entry(graph.names[index].clone()).or_default();
            entry.summaries.insert(summary);
            entry.place = node.place.clone();
            entry.never_returns = node.is_function() && !node.code.contains("\n  ret ");
            pending.extend(used);
        }
        Behaviour(entries)
    }

    /// The functions in which the `bundle` differs from this program. `file` is the name of the
    /// bundle's source file. The difference that is most likely the cause of the others comes
    /// first.
    pub fn differences(&self, bundle: &Behaviour, file: &str) -> Vec<Difference> {
        let names: BTreeSet<&String> = self.0.keys().chain(bundle.0.keys()).collect();
        let mut differences = Vec::new();
        for name in names {
            let Some(change) = self.change_of(name, bundle) else { continue };
            let line = bundle.nearest_line(name, file);
            let closures_before = match change {
                Change::ResultType => bundle.closures_before(name, line, file),
                _ => 0,
            };
            differences.push(Difference { change, function: name.clone(), line, closures_before });
        }
        differences.sort_by_key(|difference| (difference.change, difference.line.is_none()));
        differences
    }

    fn change_of(&self, name: &str, bundle: &Behaviour) -> Option<Change> {
        let absent = Entry::default();
        let [before, after] = [self, bundle].map(|it| it.0.get(name).unwrap_or(&absent));
        if after.never_returns && self.gives_never(name) != bundle.gives_never(name) {
            return Some(Change::ResultType);
        }
        let is_same = |old: &Summary, new: &Summary| old.change_to(new).is_none();
        let lost = before
            .summaries
            .iter()
            .find(|old| !after.summaries.iter().any(|new| is_same(old, new)));
        let gained = after
            .summaries
            .iter()
            .find(|new| !before.summaries.iter().any(|old| is_same(old, new)));
        match (lost, gained) {
            (None, None) => None,
            (Some(old), Some(new)) => old.change_to(new),
            _ => Some(Change::Presence),
        }
    }

    /// Whether the program calls a generic function whose type arguments have both this closure and
    /// the never type, `!`. That shows that the closure's result type is `!`.
    fn gives_never(&self, closure: &str) -> bool {
        let summaries = self.0.values().flat_map(|entry| &entry.summaries);
        let mut with_never = summaries.flat_map(Summary::callees).filter(|it| it.contains('!'));
        let arguments = [format!("{closure},"), format!("{closure}>")];
        with_never.any(|callee| arguments.iter().any(|it| callee.contains(it)))
    }

    /// The line in `file` of the function `name`. The function that drops a closure has none, so it
    /// gets the closure's line, or else that of the function around the closure.
    fn nearest_line(&self, name: &str, file: &str) -> Option<usize> {
        let closure = name.split_once("::<").map_or("", |(_, it)| it.trim_end_matches('>'));
        let enclosing = closure.split("::{").next().unwrap_or("");
        [name, closure, enclosing].into_iter().find_map(|name| self.0.get(name)?.line_in(file))
    }

    /// How many closures come before this one on its `line`. rustc numbers a function's closures in
    /// the order of the text, so the earlier ones have names that sort first.
    fn closures_before(&self, closure: &String, line: Option<usize>, file: &str) -> usize {
        let earlier = self.0.range::<String, _>(..closure).filter(|(name, _)| name.ends_with('}'));
        earlier.filter(|(_, entry)| entry.line_in(file) == line).count()
    }
}

impl Entry {
    fn line_in(&self, file: &str) -> Option<usize> {
        self.place.as_ref().filter(|place| place.file.ends_with(file)).map(|place| place.line)
    }
}
