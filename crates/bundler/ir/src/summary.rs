//! What one function does, in a form that is the same in every crate and edition.
//!
//! It leaves out what may differ without changing a result: names of locals, the layout of
//! closures, when memory is freed, places in the source, and how a panic's message is built.

use crate::code::{Block, Instruction, blocks, is_indirect_call, literals, locals, operation};
use crate::effects::{Graph, Guard, is_variable};
use crate::listing::symbols;
use crate::names::is_drop_glue;
use crate::order::{Event, Kind, Step, Steps, order_of};
use crate::reader::Node;
use crate::values::{FILE_NAME, initial_value, value_of};
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

/// The instructions whose constants are sizes and offsets. They are not compared, since they change
/// with what a closure captures.
const LAYOUT_OPERATIONS: [&str; 5] =
    ["alloca", "getelementptr", "extractvalue", "llvm.memcpy", "llvm.memmove"];

/// How a function differs between two programs. The earlier a variant is, the likelier it is the
/// cause of other differences, and not their result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Change {
    /// It is a closure that never returns, and its result has the type `!` in only one program.
    ResultType,
    /// It calls other functions, or more or less often.
    Calls,
    /// Its effects come in another order.
    Order,
    /// It has other constants.
    Values,
    /// It has the same constants, in other places.
    Arrangement,
    /// The function is in only one of the programs. Its caller then differs too, unless that is in
    /// std.
    Presence,
}

#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Summary {
    /// How often it calls each function. Drops are not counted, since one may be made for each branch.
    calls: BTreeMap<String, usize>,
    /// Which step with an effect can come right after which.
    order: BTreeSet<(String, String)>,
    /// The constants of each instruction that has some, in order. Comparisons and `switch`es are
    /// not here, but in `other_values`.
    arrangement: Vec<Constants>,
    /// The constants of the function's comparisons and `switch`es, in no order. For a static, its
    /// value.
    other_values: BTreeSet<String>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Constants {
    operation: String,
    values: Vec<String>,
    /// Whether the constants may be a position in the source, which a macro such as `dbg!` has put
    /// there. They may then differ.
    may_be_position: bool,
}

impl Summary {
    /// The summary of the node at `index`, and the indices of the nodes that it uses. Only the
    /// program's own functions, its statics and the drops of its closures have one.
    pub fn of(graph: &Graph, index: usize) -> Option<(Summary, Vec<usize>)> {
        let node = &graph.nodes[index];
        let mut reader = Reader {
            graph,
            node,
            summary: Summary::default(),
            used: Vec::new(),
            locals: HashMap::new(),
            temporaries: HashSet::new(),
            follows_text: false,
        };
        if node.place.is_some() {
            reader.read_function();
        } else if node.is_static() {
            reader.summary.other_values.insert(initial_value(graph, node));
            reader.used.extend(node.used());
        } else if graph.is_noticeable_drop_of_closure(index) {
            reader.read_captures();
        } else {
            return None;
        }
        Some((reader.summary, reader.used))
    }

    /// How the `bundle`'s summary of a function differs from this one, if it does. Constants that
    /// may be a position in the source do not count.
    pub fn change_to(&self, bundle: &Summary) -> Option<Change> {
        let is_alike = |(old, new): (&Constants, &Constants)| {
            new.may_be_position || (old.operation == new.operation && old.values == new.values)
        };
        let is_arranged_alike = self.arrangement.len() == bundle.arrangement.len()
            && self.arrangement.iter().zip(&bundle.arrangement).all(is_alike);
        let [old, new] = [self, bundle].map(Summary::values);
        let has_positions = bundle.arrangement.iter().any(|it| it.may_be_position);
        if self.calls != bundle.calls {
            Some(Change::Calls)
        } else if self.order != bundle.order {
            Some(Change::Order)
        } else if is_arranged_alike && self.other_values == bundle.other_values {
            None
        } else if old == new || (has_positions && old.is_superset(&new)) {
            (!is_arranged_alike).then_some(Change::Arrangement)
        } else {
            Some(Change::Values)
        }
    }

    /// All the function's constants, but for those that may be a position in the source.
    fn values(&self) -> BTreeSet<&String> {
        let others = self.arrangement.iter().filter(|it| !it.may_be_position);
        others.flat_map(|it| &it.values).chain(&self.other_values).collect()
    }

    pub fn callees(&self) -> impl Iterator<Item = &String> {
        self.calls.keys()
    }
}

/// What is known of a local of the IR, such as `%x`.
#[derive(Clone, Copy)]
struct Local<'a> {
    /// The number of the first instruction that names it.
    first_use: usize,
    /// Set if it is the address of a field of another local.
    field: Option<Field<'a>>,
}

#[derive(Clone, Copy)]
struct Field<'a> {
    /// The local that has the field.
    whole: &'a str,
    offset: &'a str,
}

/// What a drop drops, in terms that are the same in every edition. A local's name is not, but the
/// order in which locals are first used is.
struct Dropped {
    /// The number of the first instruction that names the local.
    first_use: usize,
    /// The offsets that lead to the dropped field, as in `+8+16`. For the whole local it is empty.
    path: String,
}

struct Reader<'a> {
    graph: &'a Graph<'a>,
    node: &'a Node<'a>,
    summary: Summary,
    used: Vec<usize>,
    locals: HashMap<&'a str, Local<'a>>,
    /// The locals that are room on the stack, and no variable in the source.
    temporaries: HashSet<&'a str>,
    /// Whether the last constant was the address of a text. The next number may then be that text's
    /// length.
    follows_text: bool,
}

impl<'a> Reader<'a> {
    fn read_function(&mut self) {
        let blocks = blocks(self.node.code);
        for (number, line) in blocks.iter().flat_map(|(_, block)| &block.instructions).enumerate() {
            self.note_locals(number, line.text);
        }
        let steps = self.read_blocks(&blocks);
        self.summary.order = order_of(&blocks, &steps);
    }

    /// Reads the function that drops a closure. It drops the captured values in the order of their
    /// capture, which a rewrite for another edition may have changed.
    fn read_captures(&mut self) {
        let drops = self.node.code.lines().filter_map(|line| self.callee(line));
        let drops = Vec::from_iter(drops.filter(|&it| !self.graph.is_harmless_drop(it)));
        let name = |index: usize| self.graph.names[index].clone();
        self.summary.order = drops.windows(2).map(|pair| (name(pair[0]), name(pair[1]))).collect();
        // If two captured values have one type, their drops look alike, so a swap could not be
        // seen. The order is then cleared, which makes it differ from the other program's.
        if self.graph.facts.has_capture_fix && BTreeSet::from_iter(&drops).len() < drops.len() {
            self.summary.order.clear();
        }
        self.used = drops;
    }

    /// Adds the blocks' calls and constants to the summary. Returns the steps with effects in each
    /// block.
    fn read_blocks(&mut self, blocks: &[(&'a str, Block<'a>)]) -> Steps<'a> {
        let lines = blocks.iter().flat_map(|(_, block)| &block.instructions).map(|it| it.text);
        let drops = Vec::from_iter(lines.filter(|it| self.is_drop(it) && self.counts(it, false)));
        let mut droppers = drops.iter().filter_map(|line| self.callee(line));
        // If the function runs a `Drop` whose effects cannot be seen, any other call might notice
        // them. So every call then counts as an effect, whose order matters.
        let every_call_counts = droppers.any(|callee| self.graph.runs_opaque_drop[callee]);
        let dropped = BTreeSet::from_iter(drops.iter().map(|line| self.dropped(line).first_use));

        let mut steps = Steps::new();
        let mut counts = HashMap::new();
        for (label, block) in blocks {
            let own = steps.entry(label).or_default();
            let panics = self.graph.panics(self.node, block);
            for &Instruction { text: line, cleanup, location } in &block.instructions {
                if self.counts(line, panics)
                    && let Some(what) = self.read_instruction(line, location, every_call_counts)
                {
                    let name = if self.is_drop(line) {
                        let Dropped { first_use, path } = self.dropped(line);
                        let rank = dropped.range(..first_use).count();
                        format!("{what} of {rank}{path}")
                    } else {
                        let count = counts.entry(what.clone()).or_insert(0);
                        *count += 1;
                        format!("{what} #{count}")
                    };
                    own.push(Step::Event(Event { name, kind: self.kind_of(line) }));
                }
                // A drop is taken never to panic. Otherwise even a harmless one could not move.
                if let Some(cleanup) = cleanup
                    && !self.is_drop(line)
                {
                    own.push(Step::MayUnwind(cleanup));
                }
            }
        }
        steps
    }

    fn kind_of(&self, line: &str) -> Kind {
        let callee = self.callee(line);
        if let Some(guard) = callee.and_then(|callee| self.graph.released_guard(callee)) {
            return Kind::Release(guard);
        }
        let may_need = |guard| match callee {
            Some(callee) => self.graph.may_need(callee, guard),
            None => is_indirect_call(line),
        };
        Kind::Effect { may_need: Guard::ALL.map(may_need) }
    }

    /// Whether the operation reads or writes a number that a raw pointer could reach, which is any
    /// number outside a temporary.
    fn touches_memory(&self, operation: &str) -> bool {
        let (access, address) = operation.split_once(", ptr ").unwrap_or_default();
        let is_access = ["load ", "store "]
            .iter()
            .any(|verb| access.strip_prefix(verb).is_some_and(|value| !value.starts_with("ptr")));
        let wholes = std::iter::successors(locals(address).next(), |local| {
            Some(self.locals.get(local)?.field?.whole)
        });
        is_access && wholes.last().is_some_and(|whole| !self.temporaries.contains(whole))
    }

    fn callee(&self, line: &str) -> Option<usize> {
        self.node.callee(line)
    }

    fn is_drop(&self, line: &str) -> bool {
        self.callee(line).is_some_and(|callee| is_drop_glue(&self.graph.names[callee]))
    }

    /// Whether an instruction goes into the summary. In a block that `panics`, only calls of the
    /// program's own functions do. The rest builds the panic's message, which each edition does in
    /// its own way.
    fn counts(&self, line: &str, panics: bool) -> bool {
        let Graph { nodes, names, .. } = self.graph;
        match self.callee(line) {
            Some(it) if panics => nodes[it].place.is_some() && !names[it].contains("::panic_cold"),
            Some(it) => !self.graph.is_harmless_drop(it) && !makes_slice_iterator(&names[it]),
            None => !panics,
        }
    }

    /// Adds the instruction's call and constants to the summary. If the instruction has an effect,
    /// returns its name: that of the callee, or of the operation.
    fn read_instruction(
        &mut self,
        line: &str,
        location: Option<&str>,
        every_call_counts: bool,
    ) -> Option<String> {
        let graph = self.graph;
        let callee = self.callee(line);
        let operation = operation(line);
        let targets = Vec::from_iter(symbols(line).filter_map(|symbol| self.node.target(symbol)));
        self.used.extend(&targets);
        let what = match callee {
            Some(callee) => &graph.names[callee],
            None if is_indirect_call(line) => "call",
            None => operation.split(['%', '@', ',']).next().unwrap_or(""),
        };
        let is_layout = starts_with_any(what, &LAYOUT_OPERATIONS);
        let values = self.values_in(line, what, &targets);
        let what = if is_layout || what.starts_with("insertvalue") { "" } else { what };

        // The constants of comparisons are kept in no order. The drop of an enum tests which
        // variant it has, so a harmless drop that moves takes such a comparison with it.
        let is_test = starts_with_any(what, &["icmp", "switch", "select"]);
        let is_case = operation.contains(", label ");
        if is_test || is_case {
            self.summary.other_values.extend(values);
        } else if !values.is_empty() {
            let has_text = targets.iter().any(|&target| graph.nodes[target].is_anonymous());
            let may_be_length = std::mem::replace(&mut self.follows_text, has_text);
            let is_position_number =
                |it: &String| it.parse().is_ok_and(|it| graph.facts.position_numbers.contains(&it));
            let is_length = may_be_length && what.starts_with("store i64");
            let is_in_position_call =
                location.is_some_and(|it| graph.position_locations.contains(it));
            let may_be_position = is_in_position_call
                && (has_text || is_length || values.iter().all(is_position_number));
            self.summary.arrangement.push(Constants {
                operation: what.into(),
                values,
                may_be_position,
            });
        }
        if callee.is_some() && !is_layout && !is_drop_glue(what) {
            *self.summary.calls.entry(what.into()).or_default() += 1;
        }

        let call_matters =
            |callee: usize| graph.has_effects[callee] || (every_call_counts && !is_layout);
        let has_effect = is_indirect_call(line)
            || callee.is_some_and(call_matters)
            || targets.iter().any(|&target| is_variable(&graph.nodes[target]))
            || (every_call_counts && graph.facts.has_unsafe && self.touches_memory(operation));
        has_effect.then(|| what.into())
    }

    /// The globals and the literals in an instruction, but for numbers that only describe a layout
    /// or a place in the source.
    fn values_in(&self, line: &str, what: &str, targets: &[usize]) -> Vec<String> {
        let callee = self.callee(line);
        let operation = operation(line);
        let globals = targets.iter().filter(|&&target| Some(target) != callee);
        let mut values = Vec::from_iter(globals.map(|&target| value_of(self.graph, target)));
        let sets_drop_flag =
            starts_with_any(operation, &["store i8 0, ptr %_", "store i8 1, ptr %_"]);
        let reads_vtable = callee.is_none() && operation.contains("@vtable");
        let names_file = values.iter().any(|value| value == FILE_NAME);
        let is_layout = starts_with_any(what, &LAYOUT_OPERATIONS);
        if !(is_layout || reads_vtable || sets_drop_flag || names_file) {
            values.extend(literals(operation).map(String::from));
            if what.starts_with("insertvalue") {
                // The last number is the field's index.
                values.pop();
            }
        }
        values
    }

    fn note_locals(&mut self, number: usize, line: &'a str) {
        let locals = Vec::from_iter(locals(line));
        if line.contains(" = getelementptr ")
            && let [local, .., whole] = locals[..]
        {
            let field = Field { whole, offset: literals(line).last().unwrap_or("") };
            self.locals.insert(local, Local { first_use: number, field: Some(field) });
        }
        if line.contains(" = alloca ") {
            let is_numbered = |local: &&str| local.trim_start_matches('_').parse::<u32>().is_ok();
            self.temporaries.extend(locals.first().copied().filter(is_numbered));
            return;
        }
        for local in locals {
            self.locals.entry(local).or_insert(Local { first_use: number, field: None });
        }
    }

    /// What the drop in this `line` drops.
    fn dropped(&self, line: &str) -> Dropped {
        let mut name = locals(line).next();
        let mut path = String::new();
        while let Some(local) = name.and_then(|name| self.locals.get(name)) {
            let Some(field) = local.field else {
                return Dropped { first_use: local.first_use, path };
            };
            name = Some(field.whole);
            path = format!("+{}{path}", field.offset);
        }
        Dropped { first_use: 0, path }
    }
}

fn starts_with_any(text: &str, starts: &[&str]) -> bool {
    starts.iter().any(|start| text.starts_with(start))
}

/// Whether the function only makes an iterator over a slice. Such calls are not compared, since a
/// rewrite for a newer edition turns an array's `.into_iter()` into `.iter()`.
fn makes_slice_iterator(name: &str) -> bool {
    (name.starts_with("<[") && name.ends_with("]>::iter"))
        || (["<&[", "<&alloc::boxed::Box<["].iter().any(|start| name.starts_with(start))
            && name.ends_with("IntoIterator>::into_iter"))
}
