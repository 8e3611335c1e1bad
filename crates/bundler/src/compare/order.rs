//! The order of a function's steps, as far as the program could notice it.

use super::code::Block;
use super::effects::Guard;
use std::collections::{BTreeSet, HashMap};

/// For each block's label, its steps that have effects.
pub type Events<'a> = HashMap<&'a str, Vec<Event>>;

pub struct Event {
    pub name: String,
    pub kind: Kind,
}

pub enum Kind {
    /// With whether it may need what each kind of [`Guard`] holds.
    Effect {
        may_need: [bool; 2],
    },
    Release(Guard),
}

/// Each event with each that can be the next one that it matters to. The start has an empty name.
pub fn order_of(blocks: &[(&str, &Block)], events: &Events) -> BTreeSet<(String, String)> {
    let successors: HashMap<&str, &[&str]> =
        blocks.iter().map(|(label, block)| (*label, &block.successors[..])).collect();
    let mut order = BTreeSet::new();
    let mut follow = |from: &Event, label: &str, position: usize| {
        let matters = |next: &&Event| match (&from.kind, &next.kind) {
            (_, Kind::Release(_)) => false,
            (Kind::Effect { .. }, Kind::Effect { .. }) => true,
            (&Kind::Release(guard), Kind::Effect { may_need }) => may_need[guard as usize],
        };
        let (mut pending, mut seen) = (vec![(label, position)], BTreeSet::new());
        while let Some((label, position)) = pending.pop() {
            match events[label][position..].iter().find(matters) {
                Some(next) => drop(order.insert((from.name.clone(), next.name.clone()))),
                None => {
                    let unseen = successors[label].iter().filter(|&&next| seen.insert(next));
                    pending.extend(unseen.map(|&next| (next, 0)));
                }
            }
        }
    };
    let start = Event { name: String::new(), kind: Kind::Effect { may_need: [false; 2] } };
    blocks.first().inspect(|(label, _)| follow(&start, label, 0));
    for (label, own) in events {
        (1..).zip(own).for_each(|(next, event)| follow(event, label, next));
    }
    order
}
