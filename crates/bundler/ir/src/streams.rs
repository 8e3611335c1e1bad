//! Finds the code that goes around the buffer in which judge-io's `Io` keeps a program's output.
//!
//! Users edit their copies of judge-io, and keep old ones. So what prints through `Io` is told by what
//! it calls, and not by a list of methods.

use crate::code::blocks;
use crate::names::{is_drop_glue, name_of};
use crate::reader::{Ir, Listing, Node, Place, symbols};
use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;

/// A use of a standard stream, or an exit, that does not know of the buffer.
pub struct Bypass {
    pub kind: BypassKind,
    /// Its place, and then that of each call which leads there from `main`.
    pub route: Vec<Place>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum BypassKind {
    /// It writes to standard output, ahead of what the buffer holds.
    Write,
    /// It reads standard input, and may wait for the reply to what the buffer still holds.
    Read,
    /// It ends the process from a thread that need not have used the buffer, and so does not send it.
    Exit,
}

/// `uncalled` is as in [`SourceFacts`](crate::SourceFacts).
pub fn bypasses(listings: &[Listing], uncalled: &[String]) -> Vec<Bypass> {
    let ir = Ir::read(listings);
    let program = Program::of(&ir, uncalled);
    let kinds = [
        (BypassKind::Write, program.writes()),
        (BypassKind::Read, program.reads()),
        (BypassKind::Exit, program.exits()),
    ];
    let bypass = |kind, at| Bypass { kind, route: program.route(at, listings) };
    kinds
        .into_iter()
        .flat_map(|(kind, all)| all.into_iter().map(move |at| bypass(kind, at)))
        .collect()
}

/// An instruction of one node that names another.
#[derive(Clone, Copy, PartialEq)]
struct Use<'a> {
    user: usize,
    used: usize,
    /// The block's number in its function.
    block: usize,
    location: Option<&'a str>,
}

/// Some nodes, each with the use by which it was first reached.
type Reached<'a> = BTreeMap<usize, Option<Use<'a>>>;

struct Program<'a> {
    nodes: &'a [Node<'a>],
    names: Vec<String>,
    roots: Range<usize>,
    /// For each node, its uses of others.
    uses: Vec<Vec<Use<'a>>>,
    reached: Reached<'a>,
}

impl<'a> Program<'a> {
    fn of(ir: &'a Ir, uncalled: &[String]) -> Program<'a> {
        let names = Vec::from_iter(ir.nodes.iter().map(|node| name_of(node.symbol, &[])));
        let uses = ir.nodes.iter().enumerate().map(uses_in).collect();
        let (nodes, roots, reached) = (&ir.nodes, 0..ir.roots, Reached::new());
        let mut program = Program { nodes, names, roots, uses, reached };
        program.uses.iter_mut().for_each(|all| {
            all.retain(|it| !uncalled.contains(&program.names[it.used]));
        });
        program.reached = program.reach(0..ir.roots, |_| true);
        program
    }

    /// The writes to standard output, if the buffer is written too and goes there.
    fn writes(&self) -> Vec<Use<'a>> {
        let is_dyn_stdout = |it: &Use| {
            let is_its_flush = |entry: &Use| {
                let name = &self.names[entry.used];
                name.contains(STDOUT) && is_flush(name)
            };
            self.nodes[it.used].is_vtable() && self.uses[it.used].iter().any(is_its_flush)
        };
        // `Io` has its stream as a `dyn Write`. That is made in judge-io or where `Io` is made, or else
        // it is passed on from the first place that makes one.
        let streams = Vec::from_iter(self.own_uses().filter(is_dyn_stdout));
        let is_beside_io = |it: &&Use| {
            self.is_in_judge_io(it.user)
                || self.calls(it.user, is_new)
                || self.calls(it.user, is_run)
        };
        let mut fed = Vec::from_iter(streams.iter().filter(is_beside_io));
        if fed.is_empty() {
            fed.extend(streams.first());
        }
        if fed.is_empty() || !(self.prints_by_io() || self.shares_buffer()) {
            return Vec::new();
        }
        let has_own_buffer = self.has(is_new) && fed.iter().any(|it| !self.is_in_judge_io(it.user));
        let is_direct = |it: &Use| {
            let name = &self.names[it.used];
            let is_no_write = fed.contains(&it) || is_drop_glue(name) || is_flush(name);
            (!is_no_write && self.leads_in_std(it.used, is_write_to_stdout))
                || (has_own_buffer && is_print_macro(name))
        };
        self.uses_beside_buffer().filter(is_direct).collect()
    }

    /// The uses of standard input, if nothing sends the shared buffer by hand.
    fn reads(&self) -> Vec<Use<'a>> {
        let flushes = |it: Use| self.is_in_io(it.used) && self.names[it.used].ends_with("::flush");
        if !self.shares_buffer() || self.uses_beside_buffer().any(flushes) {
            return Vec::new();
        }
        self.uses_beside_buffer().filter(|it| self.names[it.used].ends_with(STDIN)).collect()
    }

    /// The exits on other threads than that of `Io::run`, but for those that come with a `print!`, or
    /// with a wait for the thread that has the buffer.
    fn exits(&self) -> Vec<Use<'a>> {
        if !self.shares_buffer() {
            return Vec::new();
        }
        let is_no_spawn = |node: usize| !is_spawn(&self.names[node]);
        let main = self.reach(self.roots.clone(), is_no_spawn);
        let spawns = self.reached.keys().filter(|&&node| !is_no_spawn(node));
        let threads = spawns.map(|&spawn| self.reach([spawn], |_| true)).chain([main]);
        let others = threads.filter(|nodes| !nodes.keys().any(|&node| is_run(&self.names[node])));
        let on_others = Reached::from_iter(others.flatten());
        let may_be_anything = self.has(is_spawn_of_a_pointer);
        let is_safe = |exit: &Use| {
            let mut in_block = self.uses[exit.user].iter().filter(|it| it.block == exit.block);
            in_block.any(|it| is_print_macro(&self.names[it.used]))
                || (self.calls(exit.user, is_join) && self.leads_to(exit.user, is_run))
        };
        let exits = self.uses_beside_buffer().filter(|it| self.names[it.used] == EXIT);
        exits
            .filter(|it| (may_be_anything || on_others.contains_key(&it.user)) && !is_safe(it))
            .collect()
    }

    /// Whether anything is printed into the buffer that all threads share.
    fn shares_buffer(&self) -> bool {
        self.has(is_run_on) && (self.prints_by_io() || self.has(is_print_macro))
    }

    fn prints_by_io(&self) -> bool {
        let is_write = |it: &Use| self.names[it.used].contains("Write>::write");
        self.own_uses().any(|it| self.is_in_io(it.user) && is_write(&it))
    }

    fn calls(&self, user: usize, is_wanted: fn(&str) -> bool) -> bool {
        self.uses[user].iter().any(|it| is_wanted(&self.names[it.used]))
    }

    fn leads_to(&self, node: usize, is_wanted: fn(&str) -> bool) -> bool {
        self.reach([node], |_| true).keys().any(|&it| is_wanted(&self.names[it]))
    }

    fn has(&self, is_wanted: fn(&str) -> bool) -> bool {
        self.reached.keys().any(|&node| is_wanted(&self.names[node]))
    }

    fn is_in_judge_io(&self, node: usize) -> bool {
        self.names[node].trim_start_matches('<').starts_with("judge_io::")
    }

    fn is_in_io(&self, node: usize) -> bool {
        let self_type = self.names[node].split([' ', '>']).next().unwrap_or_default();
        self.is_in_judge_io(node) && self_type.ends_with("::Io")
    }

    /// The uses in the functions that are reached and are not std's.
    fn own_uses(&self) -> impl Iterator<Item = Use<'a>> {
        let own = self.reached.keys().filter(|&&node| self.nodes[node].place.is_some());
        own.flat_map(|&node| self.uses[node].iter().copied())
    }

    /// The uses that may find text in the buffer. A function that calls `Io::run` finds none itself.
    fn uses_beside_buffer(&self) -> impl Iterator<Item = Use<'a>> {
        self.own_uses().filter(|it| !self.is_in_judge_io(it.user) && !self.calls(it.user, is_run))
    }

    /// Whether the node is std's, and comes to a wanted one without passing the program's own code.
    fn leads_in_std(&self, node: usize, is_wanted: fn(&str) -> bool) -> bool {
        let is_std = |node: usize| self.nodes[node].place.is_none();
        is_std(node) && self.reach([node], is_std).keys().any(|&it| is_wanted(&self.names[it]))
    }

    fn reach(
        &self,
        starts: impl IntoIterator<Item = usize>,
        passes: impl Fn(usize) -> bool,
    ) -> Reached<'a> {
        let mut reached = Reached::from_iter(starts.into_iter().map(|node| (node, None)));
        let mut pending = VecDeque::from_iter(reached.keys().copied());
        while let Some(node) = pending.pop_front() {
            for &step in self.uses[node].iter().filter(|it| passes(it.used)) {
                reached.entry(step.used).or_insert_with(|| {
                    pending.push_back(step.used);
                    Some(step)
                });
            }
        }
        reached
    }

    fn route(&self, last: Use<'a>, listings: &[Listing]) -> Vec<Place> {
        let steps = std::iter::successors(Some(last), |step| self.reached[&step.user]);
        steps.filter_map(|step| self.nodes[step.user].place_at(step.location, listings)).collect()
    }
}

/// In a function, only the blocks that can run count.
fn uses_in<'a>((user, node): (usize, &Node<'a>)) -> Vec<Use<'a>> {
    if !node.is_function() {
        let whole = |&(_, used): &(&str, usize)| Use { user, used, block: 0, location: None };
        return node.targets.iter().map(whole).collect();
    }
    let mut uses = Vec::new();
    for (block, (_, code)) in blocks(node.code).iter().enumerate() {
        for instruction in &code.instructions {
            let targets = symbols(instruction.text).filter_map(|symbol| node.target(symbol));
            uses.extend(targets.map(|used| Use {
                user,
                used,
                block,
                location: instruction.location,
            }));
        }
    }
    uses
}

/// This also starts the name of its lock.
const STDOUT: &str = "io::stdio::Stdout";
const STDIN: &str = "io::stdio::stdin";
const EXIT: &str = "std::process::exit";

fn is_write_to_stdout(name: &str) -> bool {
    let self_type = name.trim_start_matches(['<', '&']).split(' ').next().unwrap_or_default();
    name.ends_with("io::stdio::_print")
        || (self_type.contains(STDOUT) && name.contains("Write>::write"))
}

fn is_flush(name: &str) -> bool {
    name.ends_with("Write>::flush")
}

fn is_spawn(name: &str) -> bool {
    name.contains("std::thread::") && name.contains("::spawn")
}

/// The IR does not tell what such a thread runs.
fn is_spawn_of_a_pointer(name: &str) -> bool {
    is_spawn(name) && name.split_once("::spawn").is_some_and(|(_, task)| task.contains("::<fn("))
}

fn is_join(name: &str) -> bool {
    name.starts_with("<std::thread::") && name.ends_with("::join")
}

fn is_new(name: &str) -> bool {
    name == "<judge_io::stream::Io>::new"
}

/// `Io::run` or `Io::run_on`.
fn is_run(name: &str) -> bool {
    name.starts_with("<judge_io::stream::Io>::run")
}

/// Only the copies of judge-io that have this function share their buffer.
fn is_run_on(name: &str) -> bool {
    name.starts_with("<judge_io::stream::Io>::run_on")
}

fn is_print_macro(name: &str) -> bool {
    name == "<judge_io::shared::IoBuffer>::write_fmt"
}
