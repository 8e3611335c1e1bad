//! The configurations in which a judge might compile the code.
//!
//! A check of one configuration says nothing of code under another `cfg`, so checks run in each.

use crate::predicate::{Atom, Predicate};
use crate::rustc::Rustc;
use crate::syntax::{Token, walk};
use std::collections::{BTreeMap, BTreeSet};
use std::process::Command;

const WORLD_LIMIT: usize = 16;

/// The atoms in a text's `cfg`s, with their offsets.
#[derive(Default)]
pub struct Conditions {
    pub atoms: Vec<(Atom, usize)>,
    /// The offsets of predicates that a macro fills in, which could be anything.
    pub templates: Vec<usize>,
}

impl Conditions {
    pub fn find(tokens: &[Token], text: &str) -> Conditions {
        let mut found = Conditions::default();
        walk(tokens, |spot| {
            let Some(tokens) = Predicate::tokens_in(spot) else { return };
            for leaf in Predicate::parse(tokens, text).leaves() {
                match leaf {
                    Predicate::Atom(atom, offset) => found.atoms.push((atom.clone(), *offset)),
                    _ => found.templates.push(tokens[0].span.start),
                }
            }
        });
        found
    }
}

/// A truth value for each of some atoms.
#[derive(Clone, Default)]
pub struct World(BTreeMap<Atom, bool>);

impl World {
    /// Every possible way to set the atoms, this machine's first. `None` if there are too many.
    pub fn all(atoms: impl IntoIterator<Item = Atom>, rustc: &Rustc) -> Option<Vec<World>> {
        let atoms = BTreeSet::from_iter(atoms);
        let mut worlds = vec![World::default()];
        for atom in &atoms {
            let on_host = rustc.host_cfg.iter().any(|line| Atom::parse(line) == *atom);
            let with = |world: &World, value| {
                World(world.0.clone().into_iter().chain([(atom.clone(), value)]).collect())
            };
            worlds = worlds
                .iter()
                .flat_map(|world| [with(world, on_host), with(world, !on_host)])
                .collect();
            worlds.retain(World::is_possible);
            if worlds.len() > WORLD_LIMIT {
                return None;
            }
        }
        Some(worlds)
    }

    /// The worlds that differ in what a flag can set: debug assertions and `ONLINE_JUDGE`.
    pub fn by_flags(conditions: impl IntoIterator<Item = Conditions>, rustc: &Rustc) -> Vec<World> {
        let atoms =
            conditions.into_iter().flat_map(|conditions| conditions.atoms).map(|(atom, _)| atom);
        let flags = atoms.filter(|atom| {
            atom.is_set_by_judges() && atom.value.is_none() && !needs_disguise(atom)
        });
        World::all(flags, rustc).unwrap_or_default()
    }

    fn is_possible(&self) -> bool {
        let exactly_one_of = [
            ["unix", "windows"],
            ["target_pointer_width=32", "target_pointer_width=64"],
            ["target_endian=big", "target_endian=little"],
        ];
        let clash = |[a, b]: [&str; 2]| {
            self.0.get(&Atom::parse(a)).is_some_and(|a| Some(a) == self.0.get(&Atom::parse(b)))
        };
        let single_valued = [
            "target_os",
            "target_arch",
            "target_env",
            "target_vendor",
            "target_pointer_width",
            "panic",
        ];
        let values =
            |name| self.0.iter().filter(|&(atom, &is_on)| is_on && atom.name == name).count();
        !exactly_one_of.into_iter().any(clash)
            && single_valued.into_iter().all(|name| values(name) <= 1)
    }

    /// Adds the flags that make this world, for a text that went through [`World::disguise`].
    pub fn configure(&self, command: &mut Command) {
        for (atom, &is_on) in &self.0 {
            if atom.name == "debug_assertions" {
                command.arg(format!("-Cdebug-assertions={is_on}"));
            } else if is_on {
                let mut flag = atom.to_string();
                if needs_disguise(atom) {
                    flag[..1].make_ascii_uppercase();
                }
                command.args(["--cfg", &flag]);
            }
        }
    }

    /// Capitalises target atoms. No flag sets `windows`, but one can set `Windows`.
    pub fn disguise(text: &mut str, conditions: &Conditions) {
        for &(_, offset) in conditions.atoms.iter().filter(|(atom, _)| needs_disguise(atom)) {
            text[offset..=offset].make_ascii_uppercase();
        }
    }
}

fn needs_disguise(atom: &Atom) -> bool {
    atom.is_built_in() && atom.name != "debug_assertions"
}
