//! A program that has a buffer: what uses what, and what each function can lead to.

use super::steps::{Method, Step, dropped_type, is_spawn, step_of};
use crate::code::blocks;
use crate::listing::symbols;
use crate::names::name_of;
use crate::reader::{Ir, Node};
use std::collections::{BTreeSet, HashMap};

/// An instruction of one node, or a part of its data, that names another.
#[derive(Clone, Copy)]
pub struct Use<'a> {
    pub user: usize,
    pub used: usize,
    /// Whether the node is called. Otherwise only its address is taken.
    pub is_call: bool,
    pub location: Option<&'a str>,
}

pub struct Block<'a> {
    pub uses: Vec<Use<'a>>,
    /// The blocks that may come next, also after a panic.
    pub successors: Vec<usize>,
    pub returns: bool,
}

/// What is known of a program that has an output buffer. Each `Vec` has an entry for each node, at
/// that node's index.
pub struct Map<'a> {
    pub nodes: &'a [Node<'a>],
    names: Vec<String>,
    /// What the node does to the buffer or to a standard stream, if it is such a function of std.
    pub steps: Vec<Option<Step>>,
    /// The nodes that the node uses and that can lead to a step. The streams behind the buffer are
    /// left out, since the buffer's own writes do not go around it.
    pub targets: Vec<Vec<usize>>,
    /// Whether the node can lead to a write into the buffer.
    pub prints: Vec<bool>,
    pub makes_buffer: Vec<bool>,
    /// Whether the node uses a thread-local whose drop flushes the buffer. An `exit` of the same
    /// thread then runs that drop, and loses no output.
    pub arms_exit: Vec<bool>,

    pub buffer_count: usize,
    pub ever_prints: bool,
    pub is_for_stdout: bool,
    /// Whether the buffer is kept in an `Option` in which some function looks for it, as judge-io's
    /// `println!` does.
    pub is_shared: bool,
    /// Whether a thread is spawned that does not make the buffer.
    pub has_workers: bool,
    /// The types of the buffers that are made.
    buffers: BTreeSet<String>,
    /// For each function that looks for a buffer, that buffer's type.
    lookups: HashMap<usize, String>,
}

impl<'a> Map<'a> {
    /// The map, or `None` if the program makes no buffer: no `BufWriter` around a `dyn Write`.
    pub fn of(ir: &'a Ir, uncalled: &[String]) -> Option<Map<'a>> {
        let nodes = &ir.nodes[..];
        // A quick test on the mangled symbols. Most programs have no `BufWriter`, and demangling
        // all their names takes long.
        if !nodes.iter().any(|node| node.symbol.contains("BufWriter")) {
            return None;
        }
        let names = Vec::from_iter(nodes.iter().map(|node| name_of(node.symbol, &[])));
        let step = |(node, name): (&Node, &String)| match node.place {
            Some(_) => None,
            None => step_of(name, node.is_function()),
        };
        let steps = Vec::from_iter(nodes.iter().zip(&names).map(step));
        let mut graph = Graph::of(nodes, &names, &steps, uncalled);
        let made = graph.all().filter(|&node| steps[node] == Some(Step::Make));
        let buffers = BTreeSet::from_iter(made.map(|it| Method::of(&names[it]).owner.to_owned()));
        if buffers.is_empty() {
            return None;
        }

        let is_for_stdout = graph.cut_buffers_streams();
        let prints = graph.leading_to(|node| steps[node] == Some(Step::Print));
        let makes_buffer = graph.leading_to(|node| steps[node] == Some(Step::Make));
        let has_workers = graph.all().any(|node| is_spawn(&names[node]) && !makes_buffer[node]);
        let arms_exit = graph.arming_exit();
        let lookups = graph.lookups();
        let matters = graph.leading_to(|node| steps[node].is_some() || arms_exit[node]);
        let mut targets = graph.targets;
        targets.iter_mut().for_each(|used| used.retain(|&node| matters[node]));
        Some(Map {
            nodes,
            buffer_count: buffers.len(),
            ever_prints: prints[..ir.roots].contains(&true),
            is_for_stdout,
            is_shared: lookups.values().any(|sought| buffers.contains(sought)),
            has_workers,
            names,
            steps,
            targets,
            prints,
            makes_buffer,
            arms_exit,
            buffers,
            lookups,
        })
    }

    pub fn sought_buffer(&self, function: usize) -> Option<&String> {
        self.lookups.get(&function)
    }

    /// Whether the function writes to standard output only when the program's buffer is not there.
    pub fn falls_back(&self, function: usize) -> bool {
        self.sought_buffer(function).is_some_and(|sought| self.buffers.contains(sought))
    }

    /// Whether the node is the vtable of a `fmt::Write`.
    pub fn is_formatter(&self, node: usize) -> bool {
        has_method(&self.nodes[node], &self.names, |method| method.is_of_a_formatter())
    }

    /// The blocks of the function `user` that can run. The first is where it starts.
    pub fn blocks_of(&self, user: usize) -> Vec<Block<'a>> {
        let node = &self.nodes[user];
        let all = blocks(node.code);
        let numbers = HashMap::<&str, usize>::from_iter(all.iter().map(|it| it.0).zip(0..));
        let mut result = Vec::new();
        for (_, block) in &all {
            let mut uses = Vec::new();
            for instruction in &block.instructions {
                let callee = node.callee(instruction.text);
                let named = symbols(instruction.text).filter_map(|symbol| node.target(symbol));
                let mut named = Vec::from_iter(named.filter(|it| self.targets[user].contains(it)));
                // A call's arguments come before the call.
                named.sort_by_key(|&used| Some(used) == callee);
                let location = instruction.location;
                let use_of = |used| Use { user, used, is_call: Some(used) == callee, location };
                uses.extend(named.into_iter().map(use_of));
            }
            let cleanups = block.instructions.iter().filter_map(|it| it.cleanup);
            let labels = block.successors.iter().copied().chain(cleanups);
            let successors = labels.filter_map(|label| numbers.get(label).copied()).collect();
            result.push(Block { uses, successors, returns: block.returns() });
        }
        result
    }
}

/// Whether the node is a vtable that has a method which `is_wanted` picks.
fn has_method(node: &Node, names: &[String], is_wanted: fn(Method) -> bool) -> bool {
    node.is_vtable() && node.used().any(|it| is_wanted(Method::of(&names[it])))
}

/// What uses what, while the map is made.
struct Graph<'g> {
    nodes: &'g [Node<'g>],
    names: &'g [String],
    steps: &'g [Option<Step>],
    targets: Vec<Vec<usize>>,
}

impl<'g> Graph<'g> {
    /// A function of std that is a [`Step`] gets no targets, since what it does is known already.
    fn of(
        nodes: &'g [Node],
        names: &'g [String],
        steps: &'g [Option<Step>],
        uncalled: &[String],
    ) -> Graph<'g> {
        let targets_of = |(node, step): (&Node, &Option<Step>)| match step {
            Some(_) => Vec::new(),
            None => node.used().filter(|&used| !uncalled.contains(&names[used])).collect(),
        };
        Graph { nodes, names, steps, targets: nodes.iter().zip(steps).map(targets_of).collect() }
    }

    fn all(&self) -> std::ops::Range<usize> {
        0..self.nodes.len()
    }

    /// For each node, whether it is a goal or uses one, however indirectly.
    fn leading_to(&self, is_goal: impl Fn(usize) -> bool) -> Vec<bool> {
        let mut users = vec![Vec::new(); self.nodes.len()];
        for (user, used) in self.targets.iter().enumerate() {
            used.iter().for_each(|&used| users[used].push(user));
        }
        crate::effects::spread(&users, is_goal, |_| true)
    }

    /// Takes out of the graph the streams that the buffer itself works on, so that its own writes
    /// to standard output do not count as going around it. Those are each `dyn Read` and
    /// `dyn Write` made in the function that makes the buffer, or in a caller of that. If standard
    /// output is not among them, the first `dyn Write` made of it anywhere is taken to be handed to
    /// the buffer.
    ///
    /// Returns whether the buffer writes to standard output.
    fn cut_buffers_streams(&mut self) -> bool {
        let uses = |user: usize, is_wanted: &dyn Fn(usize) -> bool| {
            self.targets[user].iter().any(|&used| is_wanted(used))
        };
        let is_maker = |node| uses(node, &|used| self.steps[used] == Some(Step::Make));
        let is_beside = |node| is_maker(node) || uses(node, &is_maker);
        let is_stream =
            |node: usize| has_method(&self.nodes[node], self.names, |it| it.is_of_a_stream());
        let is_stdout =
            |node: usize| has_method(&self.nodes[node], self.names, |it| it.is_of_stdout());

        let mut holders = Vec::from_iter(self.all().filter(|&node| is_beside(node)));
        if !holders.iter().any(|&holder| uses(holder, &is_stdout)) {
            holders.extend(self.all().find(|&node| uses(node, &is_stdout)));
        }
        let is_for_stdout = holders.iter().any(|&holder| uses(holder, &is_stdout));
        for holder in holders {
            self.targets[holder].retain(|&used| !is_stream(used));
        }
        is_for_stdout
    }

    /// For each node, whether it is a method of a thread-local whose drop flushes the buffer, or a method
    /// of another thread-local that leads to such a one.
    fn arming_exit(&self) -> Vec<bool> {
        let flushes = self.leading_to(|node| self.steps[node] == Some(Step::Flush));
        let flushing_drops = self.all().filter(|&node| flushes[node]);
        let types = Vec::from_iter(flushing_drops.filter_map(|it| dropped_type(&self.names[it])));
        let local_of = |node: usize| Method::of(&self.names[node]).thread_local();
        let arms = self.leading_to(|node| local_of(node).is_some_and(|it| types.contains(&it)));
        self.all().map(|node| arms[node] && local_of(node).is_some()).collect()
    }

    /// For each of the program's functions that looks into an `Option` of a buffer, that buffer's
    /// type.
    fn lookups(&self) -> HashMap<usize, String> {
        let sought = |&used: &usize| Method::of(&self.names[used]).optional_buffer();
        let mut lookups = HashMap::new();
        for function in self.all().filter(|&node| self.nodes[node].place.is_some()) {
            if let Some(buffer) = self.targets[function].iter().find_map(sought) {
                lookups.insert(function, buffer.into());
            }
        }
        lookups
    }
}
