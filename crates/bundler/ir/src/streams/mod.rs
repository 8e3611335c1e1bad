//! Finds the code that goes around a program's output buffer, such as that of judge-io's `Io`.
//!
//! 1. The buffer is any `BufWriter` around a `dyn Write`, whoever wrote it.
//! 2. It may hold text from a write until a flush, its drop, or the join of the thread that made it.
//! 3. Code that is called through a pointer, as a thread's is, may find text in it or add some at any time.
//! 4. While it may hold text for standard output, a write to that or a read of standard input goes around
//!    it, except in a function that looks whether there is a buffer.
//! 5. So does an `exit`, unless its thread has surely used a thread-local whose drop flushes the buffer.

mod map;
mod steps;

use crate::listing::{Listing, Place};
use crate::reader::Ir;
use map::{Map, Use};
use std::collections::{BTreeSet, HashMap};
use steps::Step;

/// A use of a standard stream, or an exit, that does not know of the buffer.
pub struct Bypass {
    pub kind: BypassKind,
    /// The place of the use, and then that of each call which leads there, back to `main`.
    pub route: Vec<Place>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum BypassKind {
    /// A write to standard output, which overtakes what the buffer holds.
    Write,
    /// A read of standard input, which may wait for the reply to what the buffer still holds.
    Read,
    /// An `exit`, which loses what the buffer holds.
    Exit,
}

/// Each place where the program goes around its output buffer. The methods named in `uncalled` are
/// only listed in a vtable, and are taken never to run.
pub fn bypasses(listings: &[Listing], uncalled: &[String]) -> Vec<Bypass> {
    let ir = Ir::read(listings);
    let Some(map) = &Map::of(&ir, uncalled) else { return Vec::new() };
    let mut walk =
        Walk { map, listings, outcomes: HashMap::new(), route: Vec::new(), found: Vec::new() };
    for root in 0..ir.roots {
        walk.call(root, State { text: Text::None, flushes_at_exit: false });
    }
    walk.found
}

/// What is known at one point of one thread.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct State {
    text: Text,
    flushes_at_exit: bool,
}

/// Whether the buffer may hold text, and until when. Each variant is worse than the one before it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Text {
    None,
    UntilFlush,
    UntilJoin,
    AtAnyTime,
}

impl State {
    fn with(self, text: Text) -> State {
        State { text: self.text.max(text), ..self }
    }

    fn without(self, text: Text) -> State {
        if self.text == text { State { text: Text::None, ..self } } else { self }
    }
}

/// Follows every path through a program.
struct Walk<'a> {
    map: &'a Map<'a>,
    listings: &'a [Listing],
    /// For a node and the state in which it is called, the states in which it can return.
    outcomes: HashMap<(usize, State), BTreeSet<State>>,
    /// The uses that lead from `main` to the current one.
    route: Vec<Use<'a>>,
    found: Vec<Bypass>,
}

impl<'a> Walk<'a> {
    fn call(&mut self, function: usize, before: State) -> BTreeSet<State> {
        if let Some(known) = self.outcomes.get(&(function, before)) {
            return known.clone();
        }
        // A recursive call needs an outcome before this one is known. It gets the worst: that the
        // function has printed, if it can print at all.
        let text = if self.map.prints[function] { Text::UntilFlush } else { Text::None };
        self.outcomes.insert((function, before), [before.with(text)].into());

        let blocks = self.map.blocks_of(function);
        let mut pending = if blocks.is_empty() { Vec::new() } else { vec![(0, before)] };
        let mut seen = BTreeSet::new();
        let mut outcomes = BTreeSet::new();
        while let Some((index, state)) = pending.pop() {
            if !seen.insert((index, state)) {
                continue;
            }
            let block = &blocks[index];
            let mut states = BTreeSet::from([state]);
            for &step in &block.uses {
                states = states.into_iter().flat_map(|state| self.take(step, state)).collect();
            }
            for &state in &states {
                pending.extend(block.successors.iter().map(|&next| (next, state)));
            }
            if block.returns {
                outcomes.extend(states);
            }
        }
        self.outcomes.insert((function, before), outcomes.clone());
        outcomes
    }

    /// The states that the program can be in after `step`, if it was in the state `before`.
    fn take(&mut self, step: Use<'a>, before: State) -> BTreeSet<State> {
        self.route.push(step);
        let after = if self.map.nodes[step.used].is_data() {
            self.take_data(step.used, before)
        } else if step.is_call {
            self.take_call(step, before)
        } else {
            [self.take_pointer(step, before)].into()
        };
        self.route.pop();
        after
    }

    fn take_call(&mut self, call: Use<'a>, before: State) -> BTreeSet<State> {
        let map = self.map;
        let mut after = before;
        match map.steps[call.used] {
            None => {
                let is_arming = map.arms_exit[call.used];
                let flushes_at_exit = before.flushes_at_exit || is_arming;
                return self.call(call.used, State { flushes_at_exit, ..before });
            }
            Some(Step::Print) => after = before.with(Text::UntilFlush),
            // With two buffers it is not known which one is flushed, so neither counts as empty.
            Some(Step::Flush) if map.buffer_count > 1 => {}
            Some(Step::Flush | Step::Drop) => after = before.without(Text::UntilFlush),
            Some(Step::Join) => after = before.without(Text::UntilJoin),
            Some(Step::Make | Step::Nothing) => {}
            Some(Step::Around(kind)) => {
                if before.text != Text::None && self.matters(kind, call, before) {
                    self.note(kind);
                }
            }
            Some(Step::PrintToOtherBuffer) => {
                if map.ever_prints && map.is_for_stdout {
                    self.note(BypassKind::Write);
                }
            }
        }
        [after].into()
    }

    /// Follows the use of a static or a vtable into each function that it lists. Those of a
    /// `fmt::Write` count as called right here, since formatting calls them at once or never. Any
    /// other may be called at any time.
    fn take_data(&mut self, data: usize, before: State) -> BTreeSet<State> {
        let mut states = BTreeSet::from([before]);
        // A static can refer to itself.
        if self.route.iter().any(|step| step.user == data) {
            return states;
        }
        let is_call = self.map.is_formatter(data);
        for &used in &self.map.targets[data] {
            let entry = Use { user: data, used, is_call, location: None };
            for state in states.clone() {
                states.extend(self.take(entry, state));
            }
        }
        states
    }

    /// Follows a function whose address is taken, and which may so run at any time, or in another
    /// thread.
    fn take_pointer(&mut self, pointer: Use<'a>, before: State) -> State {
        let map = self.map;
        let call = Use { is_call: true, ..pointer };
        // A function that makes the buffer itself is `main`, or a thread that gives the whole
        // solution a large stack. It starts with no text in the buffer.
        if map.makes_buffer[pointer.used] {
            self.take_call(call, State { flushes_at_exit: false, ..before });
            return before.with(if map.ever_prints { Text::UntilJoin } else { Text::None });
        }
        let text = if map.ever_prints { Text::UntilFlush } else { Text::None };
        let flushes_at_exit = map.arms_exit.contains(&true) && !map.has_workers;
        self.take_call(call, State { text, flushes_at_exit });
        before.with(if map.prints[pointer.used] { Text::AtAnyTime } else { Text::None })
    }

    fn matters(&self, kind: BypassKind, call: Use, state: State) -> bool {
        let map = self.map;
        match kind {
            BypassKind::Write => map.is_for_stdout && !map.falls_back(call.user),
            // A read counts only beside a buffer that `println!` writes to unseen. Whoever writes
            // to a buffer by its name knows that it must be flushed.
            BypassKind::Read => map.is_for_stdout && map.is_shared,
            BypassKind::Exit => !state.flushes_at_exit,
        }
    }

    fn note(&mut self, kind: BypassKind) {
        let place = |step: &Use| self.map.nodes[step.user].place_at(step.location, self.listings);
        let mut route = Vec::from_iter(self.route.iter().rev().filter_map(place));
        // If the use is inside a printing macro that looks for the buffer, the user is shown the
        // macro's call, and not its definition in another file.
        if self.route.last().is_some_and(|step| self.map.sought_buffer(step.user).is_some())
            && let Some(call) = route.iter().position(|place| place.file != route[0].file)
        {
            route.drain(..call);
        }
        self.found.push(Bypass { kind, route });
    }
}
