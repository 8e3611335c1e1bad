//! The configurations in which a judge might compile the code.
//!
//! A check of one configuration says nothing of code under another `cfg`, so checks run in each.
//! Another target's is imitated on this machine, by setting its `cfg`s under changed names.

use crate::predicate::{Atom, Predicate};
use crate::rustc::Rustc;
use crate::syntax::{Kind, Token, walk};
use crate::threads::in_parallel;
use std::collections::BTreeSet;
use std::process::Command;

/// What judges run on, and then what they might.
const LIKELY_TARGETS: [&str; 2] = ["x86_64-unknown-linux-gnu", "x86_64-pc-windows-msvc"];
const OTHER_TARGETS: [&str; 3] =
    ["i686-pc-windows-gnu", "aarch64-unknown-linux-gnu", "aarch64-apple-darwin"];
const FLAGS: [&str; 2] = ["debug_assertions", "ONLINE_JUDGE"];
/// The atom that stands for a variable which `option_env!` finds set.
const VARIABLE: &str = "option_env!";
const WORLD_LIMIT: usize = 16;

/// The predicates of a text's `cfg`s.
#[derive(Default)]
pub struct Conditions {
    /// Each with its offset.
    pub predicates: Vec<(Predicate, usize)>,
    /// Where a macro is given a word such as `windows`, which it may put in a `cfg`.
    pub loose_atoms: Vec<usize>,
    target_atoms: Vec<usize>,
}

impl Conditions {
    pub fn find(tokens: &[Token], text: &str) -> Conditions {
        let mut found = Conditions::default();
        walk(tokens, |spot| {
            let token = spot.token();
            found.predicates.extend(
                Predicate::tokens_in(spot)
                    .map(|tokens| (Predicate::parse(tokens, text), tokens[0].span.start)),
            );
            if spot.callee() == Some("option_env")
                && let Some(name) = token.children.first().and_then(Token::string_value)
            {
                found
                    .predicates
                    .push((Predicate::Atom(Atom::new(VARIABLE, Some(&name))), token.span.start));
            }
            let atom = || Atom::new(&token.text, None);
            let is_code = || {
                spot.follows(&["."])
                    || spot.follows(&["::"])
                    || spot
                        .rest()
                        .get(1)
                        .is_some_and(|next| ["!", "::", "("].contains(&next.text.as_str()))
            };
            if token.kind == Kind::Ident && atom().is_set_by_judges() && !is_code() {
                let in_cfg = spot.ancestors().any(|group| {
                    group.follows(&["cfg"])
                        || group.follows(&["cfg_attr"])
                        || group.callee() == Some("cfg")
                });
                found
                    .target_atoms
                    .extend((in_cfg && needs_disguise(&atom())).then_some(token.span.start));
                found
                    .loose_atoms
                    .extend((!in_cfg && spot.is_macro_argument()).then_some(token.span.start));
            }
        });
        if !found.predicates.iter().any(|(predicate, _)| predicate.to_string().contains('$')) {
            found.loose_atoms.clear();
        }
        found
    }

    pub fn merge(mut self, other: Conditions) -> Conditions {
        self.predicates.extend(other.predicates);
        self
    }

    fn atoms(&self) -> impl Iterator<Item = &Atom> {
        self.predicates.iter().flat_map(|(predicate, _)| predicate.atoms())
    }

    /// Capitalises target atoms. No flag sets `windows`, but one can set `Windows`.
    pub fn disguise(&self, text: &mut str) {
        for &offset in &self.target_atoms {
            text[offset..=offset].make_ascii_uppercase();
        }
    }
}

#[derive(Clone)]
pub struct World {
    atoms: BTreeSet<Atom>,
    /// Whether real judges are like this, so that code must not go unchecked here.
    pub is_likely: bool,
}

impl World {
    /// This machine, with and without debug assertions and `ONLINE_JUDGE` where they matter.
    pub fn by_flags(conditions: &Conditions, rustc: &Rustc) -> Vec<World> {
        distinct(World::of_target(&rustc.host_cfg, true), conditions)
    }

    /// Those, then the same on other targets, then each remaining atom switched on alone.
    pub fn all(conditions: &Conditions, rustc: &Rustc) -> Vec<World> {
        let mut worlds = World::of_target(&rustc.host_cfg, true);
        if conditions.atoms().any(needs_disguise) {
            let on_target = |target: &&str| {
                World::of_target(&rustc.cfg_of(target), LIKELY_TARGETS.contains(target))
            };
            worlds.extend(
                in_parallel(&[&LIKELY_TARGETS[..], &OTHER_TARGETS].concat(), on_target).concat(),
            );
        }
        for atom in conditions.atoms().filter(|atom| {
            atom.value.is_none() || ["target_feature", VARIABLE].contains(&atom.name.as_str())
        }) {
            if !worlds.iter().any(|world| world.atoms.contains(atom)) {
                worlds.push(World {
                    atoms: worlds[0].atoms.iter().chain([atom]).cloned().collect(),
                    is_likely: false,
                });
            }
        }
        let mut worlds = distinct(worlds, conditions);
        worlds.truncate(WORLD_LIMIT);
        worlds
    }

    fn of_target(cfg: &BTreeSet<Atom>, is_likely: bool) -> Vec<World> {
        let [debug, judge] = FLAGS.map(|flag| Atom::new(flag, None));
        let world = |flags: &[&Atom]| World {
            atoms: cfg
                .iter()
                .filter(|&atom| *atom != debug)
                .chain(flags.iter().copied())
                .cloned()
                .collect(),
            is_likely,
        };
        vec![world(&[&debug]), world(&[]), world(&[&debug, &judge]), world(&[&judge])]
    }

    /// The predicate's value, or what a macro still has to fill in.
    pub fn evaluate(&self, predicate: &Predicate) -> Predicate {
        predicate.simplify(&|atom| Some(self.atoms.contains(atom)))
    }

    /// Adds the flags that make this world, for a text that went through [`Conditions::disguise`].
    pub fn configure<'c>(&self, command: &'c mut Command) -> &'c mut Command {
        let [debug, _] = FLAGS.map(|flag| Atom::new(flag, None));
        for atom in self.atoms.iter().filter(|&atom| *atom != debug) {
            if let Some(variable) = atom.value.as_ref().filter(|_| atom.name == VARIABLE) {
                command.env(variable, "1");
                continue;
            }
            let mut flag = atom.to_string();
            if needs_disguise(atom) {
                flag[..1].make_ascii_uppercase();
            }
            command.args(["--cfg", &flag]);
        }
        command.arg(format!("-Cdebug-assertions={}", self.atoms.contains(&debug)))
    }
}

/// The first world of each kind that the conditions can tell apart.
fn distinct(mut worlds: Vec<World>, conditions: &Conditions) -> Vec<World> {
    let mut seen = BTreeSet::new();
    let values = |world: &World| {
        Vec::from_iter(
            conditions
                .predicates
                .iter()
                .map(|(predicate, _)| world.evaluate(predicate).to_string()),
        )
    };
    worlds.retain(|world| seen.insert(values(world)));
    worlds
}

fn needs_disguise(atom: &Atom) -> bool {
    atom.is_built_in() && atom.name != "debug_assertions"
}
