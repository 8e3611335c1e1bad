//! The order of a function's steps, as far as the program could notice it.

use crate::code::Block;
use crate::effects::Guard;
use std::collections::{BTreeSet, HashMap};

/// For each block's label, its steps.
pub type Steps<'a> = HashMap<&'a str, Vec<Step<'a>>>;

pub enum Step<'a> {
    Event(Event),
    /// A call may panic here, and the function then goes on at this label.
    MayUnwind(&'a str),
}

/// A step that has an effect.
pub struct Event {
    pub name: String,
    pub kind: Kind,
}

pub enum Kind {
    Effect {
        /// For each kind of [`Guard`], whether the step may need what such a guard holds.
        may_need: [bool; Guard::ALL.len()],
    },
    /// The step drops a guard.
    Release(Guard),
}

/// Which event can come right after which in a function, as pairs of their names. For
/// `a(); if c { b() } d()` those are `(start, a)`, `(a, b)`, `(a, d)` and `(b, d)`; the start has
/// an empty name. An event is passed over if it cannot notice the one before, by
/// [`Event::matters_to`].
pub fn order_of(blocks: &[(&str, Block)], steps: &Steps) -> BTreeSet<(String, String)> {
    let successors: HashMap<&str, &[&str]> =
        blocks.iter().map(|(label, block)| (*label, &block.successors[..])).collect();
    let mut order = BTreeSet::new();
    let mut follow = |from: &Event, label: &str, position: usize| {
        let mut pending = vec![(label, position)];
        let mut seen = BTreeSet::new();
        'paths: while let Some((label, position)) = pending.pop() {
            for step in &steps[label][position..] {
                match step {
                    Step::MayUnwind(cleanup) if seen.insert(*cleanup) => pending.push((cleanup, 0)),
                    Step::Event(next) if from.matters_to(next) => {
                        order.insert((from.name.clone(), next.name.clone()));
                        continue 'paths;
                    }
                    _ => {}
                }
            }
            let unseen = successors[label].iter().filter(|&&next| seen.insert(next));
            pending.extend(unseen.map(|&next| (next, 0)));
        }
    };
    let start = Event { name: String::new(), kind: Kind::Effect { may_need: Default::default() } };
    if let Some((label, _)) = blocks.first() {
        follow(&start, label, 0);
    }
    for (label, own) in steps {
        for (next, step) in (1..).zip(own) {
            if let Step::Event(event) = step {
                follow(event, label, next);
            }
        }
    }
    order
}

impl Event {
    /// Whether the program could notice if this event came after the `next`, and not before it.
    fn matters_to(&self, next: &Event) -> bool {
        match (&self.kind, &next.kind) {
            (_, Kind::Release(_)) => false,
            (Kind::Effect { .. }, Kind::Effect { .. }) => true,
            (&Kind::Release(guard), Kind::Effect { may_need }) => may_need[guard as usize],
        }
    }
}
