//! What one function does, in a form that is the same in every crate and edition.
//!
//! It leaves out what may differ without changing a result: names of locals, the layout of
//! closures, when memory is freed, places in the source, and how a panic's message is built.

use super::Change;
use super::code::{Block, blocks, depth_first, is_indirect_call, literals, locals};
use super::effects::{Graph, is_drop_glue, is_variable};
use super::values::{FILE_NAME, initial_value, value_of};
use crate::compiler::{Node, symbols};
use std::collections::{BTreeMap, BTreeSet, HashMap};

#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Summary {
    /// How often it calls each function. Drops are not counted, since one may be made for each branch.
    calls: BTreeMap<String, usize>,
    /// Which step with an effect can come right after which.
    order: BTreeSet<(String, String)>,
    /// Each kind of instruction that has a constant, with that constant.
    values: BTreeSet<String>,
}

impl Summary {
    /// The summary of one of the program's own functions or statics, and the nodes that it uses.
    pub fn of(graph: &Graph, index: usize) -> Option<(Summary, Vec<usize>)> {
        let node = &graph.nodes[index];
        let mut reader = Reader {
            graph,
            node,
            summary: Summary::default(),
            used: Vec::new(),
            places: HashMap::new(),
        };
        if node.place.is_some() {
            reader.read_function();
        } else if node.code.starts_with('@') && node.symbol.starts_with("_R") {
            reader.summary.values.insert(initial_value(graph, node));
            reader.used.extend(node.targets.iter().map(|&(_, target)| target));
        } else {
            return None;
        }
        Some((reader.summary, reader.used))
    }

    pub fn change_to(&self, other: &Summary) -> Change {
        match (self.calls == other.calls, self.order == other.order) {
            (false, _) => Change::Calls,
            (_, false) => Change::Order,
            _ => Change::Values,
        }
    }
}

/// For each block's label, its steps that have effects.
type Events<'a> = HashMap<&'a str, Vec<String>>;

/// A local, and an offset in it.
type Field<'a> = (&'a str, &'a str);

struct Reader<'a> {
    graph: &'a Graph<'a>,
    node: &'a Node<'a>,
    summary: Summary,
    used: Vec<usize>,
    /// For each local, the number of the line that first has it, and what it is a field of.
    places: HashMap<&'a str, (usize, Option<Field<'a>>)>,
}

impl<'a> Reader<'a> {
    fn read_function(&mut self) {
        let blocks = blocks(self.node.code);
        let blocks = depth_first(&blocks);
        for (number, line) in blocks.iter().flat_map(|(_, block)| &block.instructions).enumerate() {
            self.note_places(number, line);
        }
        let events = self.read_blocks(&blocks);
        self.summary.order = order_of(&blocks, &events);
    }

    /// Notes the calls and values. Returns the steps with effects in each block.
    fn read_blocks(&mut self, blocks: &[(&'a str, &Block<'a>)]) -> Events<'a> {
        let steps =
            Vec::from_iter(blocks.iter().map(|(_, block)| self.instructions_that_count(block)));
        let drops = Vec::from_iter(steps.iter().flatten().filter(|line| self.is_drop(line)));
        let mut droppers = drops.iter().filter_map(|line| self.callee(line));
        let is_all_visible = droppers.any(|callee| self.graph.is_inscrutable[callee]);
        let dropped = BTreeSet::from_iter(drops.iter().map(|line| self.dropped_place(line).0));

        let (mut events, mut counts) = (Events::new(), HashMap::new());
        for ((label, _), lines) in blocks.iter().zip(&steps) {
            let own = events.entry(label).or_default();
            for line in lines {
                let Some(event) = self.read_instruction(line, is_all_visible) else { continue };
                own.push(if self.is_drop(line) {
                    let (first_use, field) = self.dropped_place(line);
                    format!("{event} of {}{field}", dropped.range(..first_use).count())
                } else {
                    let count = counts.entry(event.clone()).or_insert(0);
                    *count += 1;
                    format!("{event} #{count}")
                });
            }
        }
        events
    }

    fn callee(&self, line: &str) -> Option<usize> {
        let (_, call) = line.split_once(" call ").filter(|_| !is_indirect_call(line))?;
        self.node.target(symbols(call).next()?)
    }

    fn is_drop(&self, line: &str) -> bool {
        self.callee(line).is_some_and(|callee| is_drop_glue(&self.graph.names[callee]))
    }

    fn instructions_that_count(&self, block: &Block<'a>) -> Vec<&'a str> {
        let Graph { nodes, names, .. } = self.graph;
        let panics = match block.instructions[..] {
            [.., call, _] if block.never_ends() => {
                self.callee(call).is_some_and(|callee| names[callee].contains("panic"))
            }
            _ => false,
        };
        let counts = |line: &&str| match self.callee(line) {
            Some(it) if panics => nodes[it].place.is_some() && !names[it].contains("::panic_cold"),
            Some(it) => !self.graph.is_harmless_drop(it) && !makes_slice_iterator(&names[it]),
            None => !panics,
        };
        block.instructions.iter().copied().filter(counts).collect()
    }

    /// Notes the instruction's call and values. Returns what it is, if it has an effect.
    fn read_instruction(&mut self, line: &str, is_all_visible: bool) -> Option<String> {
        let (graph, callee) = (self.graph, self.callee(line));
        let targets: Vec<usize> =
            symbols(line).filter_map(|symbol| self.node.target(symbol)).collect();
        self.used.extend(&targets);
        let operation = line
            .split_once(" = ")
            .filter(|_| line.starts_with("  %"))
            .map_or(line, |it| it.1)
            .trim();
        let what = match callee {
            Some(callee) => &graph.names[callee],
            None if is_indirect_call(line) => "call",
            None => operation.split(['%', '@', ',']).next().unwrap_or(""),
        };
        let data = targets.iter().filter(|&&target| Some(target) != callee);
        let mut values = Vec::from_iter(data.map(|&target| value_of(graph, target)));
        let is_layout = ["alloca", "getelementptr", "extractvalue", "llvm.mem"]
            .iter()
            .any(|it| what.starts_with(it));
        let sets_drop_flag = operation.starts_with("store i8 0, ptr %_")
            || operation.starts_with("store i8 1, ptr %_");
        let reads_vtable = callee.is_none() && operation.contains("@vtable");
        if !is_layout
            && !reads_vtable
            && !sets_drop_flag
            && !values.iter().any(|value| value == FILE_NAME)
        {
            values.extend(literals(operation).map(String::from));
            values.truncate(
                values.len().saturating_sub(usize::from(what.starts_with("insertvalue"))),
            );
        }
        let what = if is_layout || what.starts_with("insertvalue") { "" } else { what };
        if !values.is_empty() {
            self.summary.values.insert(format!("{what} {}", values.join(" ")));
        }
        if callee.is_some() && !is_layout && !is_drop_glue(what) {
            *self.summary.calls.entry(what.into()).or_default() += 1;
        }
        let has_effect = is_indirect_call(line)
            || callee
                .is_some_and(|callee| graph.has_effects[callee] || (is_all_visible && !is_layout))
            || targets.iter().any(|&target| is_variable(&graph.nodes[target]));
        has_effect.then(|| what.into())
    }

    fn note_places(&mut self, number: usize, line: &'a str) {
        let locals = Vec::from_iter(locals(line));
        if let (true, [field, .., whole]) = (line.contains(" = getelementptr "), &locals[..]) {
            let offset = literals(line).last().unwrap_or("");
            self.places.insert(field, (number, Some((whole, offset))));
        }
        for local in locals.into_iter().filter(|_| !line.contains(" = alloca ")) {
            self.places.entry(local).or_insert((number, None));
        }
    }

    /// Locals have other names in another edition, but they are first used in the same order.
    fn dropped_place(&self, line: &str) -> (usize, String) {
        let (mut local, mut path) = (locals(line).next(), String::new());
        while let Some(&(first_use, field)) = local.and_then(|local| self.places.get(local)) {
            let Some((whole, offset)) = field else { return (first_use, path) };
            (local, path) = (Some(whole), format!("+{offset}{path}"));
        }
        (0, path)
    }
}

/// Each event with each that can come right after it. The function's start counts as an empty one.
fn order_of(blocks: &[(&str, &Block)], events: &Events) -> BTreeSet<(String, String)> {
    let successors: HashMap<&str, &[&str]> =
        blocks.iter().map(|(label, block)| (*label, &block.successors[..])).collect();
    let neighbours = events.values().flat_map(|own| own.windows(2));
    let mut order = BTreeSet::from_iter(neighbours.map(|pair| (pair[0].clone(), pair[1].clone())));
    let mut follow = |from: &str, labels: &[&str]| {
        let (mut pending, mut seen) = (labels.to_vec(), BTreeSet::new());
        while let Some(label) = pending.pop() {
            match events.get(label).and_then(|own| own.first()) {
                _ if !seen.insert(label) => {}
                Some(next) => drop(order.insert((from.into(), next.clone()))),
                None => pending.extend(successors.get(label).copied().unwrap_or(&[])),
            }
        }
    };
    follow("", blocks.first().map(|(label, _)| *label).as_slice());
    for (label, own) in events {
        own.last().inspect(|last| follow(last, successors[label]));
    }
    order
}

/// An edition's fix turns `.into_iter()` on a borrowed array into `.iter()`.
fn makes_slice_iterator(name: &str) -> bool {
    (name.starts_with("<[") && name.ends_with("]>::iter"))
        || (["<&[", "<&alloc::boxed::Box<["].iter().any(|start| name.starts_with(start))
            && name.ends_with("IntoIterator>::into_iter"))
}
