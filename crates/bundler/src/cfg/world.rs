//! Worlds: the sets of `cfg`s under which a judge might compile the code.
//!
//! A check in one world says nothing of code under another `cfg`, so checks run in each. Another
//! system's is imitated on this machine, by setting its `cfg`s under changed names.

use super::conditions::{DEBUG, VARIABLE};
use super::predicate::{Atom, Predicate};
use crate::compiler::Flags;
use crate::error::Result;
use crate::program::Program;
use crate::threads::try_in_parallel;
use std::collections::BTreeSet;
use std::fmt;

/// What judges run on, and then what they might.
const LIKELY_SYSTEMS: [&str; 2] = ["x86_64-unknown-linux-gnu", "x86_64-pc-windows-msvc"];
const OTHER_SYSTEMS: [&str; 3] =
    ["i686-pc-windows-gnu", "aarch64-unknown-linux-gnu", "aarch64-apple-darwin"];
pub const USUAL_CFG: &str = "ONLINE_JUDGE";

#[derive(Clone, PartialEq)]
pub struct World {
    atoms: BTreeSet<Atom>,
    /// Whether real judges are like this, so that code must not go unchecked here.
    pub is_likely: bool,
}

impl World {
    /// The judge's flags on this machine's system, which needs no imitation.
    pub fn first(program: &Program) -> World {
        World::on_system(program, &program.rustc().host_cfg, true).swap_remove(0)
    }

    /// The systems that the bundle must work on.
    pub fn likely_systems<'p>(program: &'p Program) -> Vec<&'p str> {
        match program.judge {
            Some(judge) => vec![judge.system.as_deref().unwrap_or(&program.rustc().host)],
            None => LIKELY_SYSTEMS.into(),
        }
    }

    /// Those, and those that it should work on.
    fn systems<'p>(program: &'p Program) -> Vec<&'p str> {
        let others = OTHER_SYSTEMS.into_iter().filter(|_| program.judge.is_none());
        World::likely_systems(program).into_iter().chain(others).collect()
    }

    /// Every atom that this machine or one of those systems sets.
    pub fn possible_atoms(program: &Program) -> Result<BTreeSet<Atom>> {
        let cfgs = try_in_parallel(&World::systems(program), |it| program.rustc().cfg_of(it))?;
        Ok(cfgs.into_iter().flatten().chain(program.rustc().host_cfg.iter().cloned()).collect())
    }

    /// The judge's own.
    pub fn of_judge(program: &Program, system: &str) -> Result<World> {
        Ok(World::on_system(program, &program.rustc().cfg_of(system)?, true).swap_remove(0))
    }

    /// The worlds of this machine that the predicates can tell apart, starting with the first.
    pub fn at_home(program: &Program, predicates: &[&Predicate]) -> Vec<World> {
        distinct(World::on_system(program, &program.rustc().host_cfg, true), predicates)
    }

    /// The worlds of any system that the predicates can tell apart, starting with the first.
    pub fn all(program: &Program, predicates: &[&Predicate]) -> Result<Vec<World>> {
        Ok(distinct(World::candidates(program, predicates)?, predicates))
    }

    /// The worlds of each system, and those in which a predicate's other atoms are on. The likely
    /// ones come first.
    pub fn candidates(program: &Program, predicates: &[&Predicate]) -> Result<Vec<World>> {
        let mut worlds = World::on_system(program, &program.rustc().host_cfg, true);
        let mut atoms = predicates.iter().flat_map(|predicate| predicate.atoms());
        if atoms.any(|atom| atom.is_built_in() && atom.name != DEBUG) {
            let likely = World::likely_systems(program);
            let others = try_in_parallel(&World::systems(program), |system| {
                let is_likely = likely.contains(system);
                let mut worlds =
                    World::on_system(program, &program.rustc().cfg_of(system)?, is_likely);
                worlds.retain(|world| is_likely || !world.atoms.contains(&Atom::new(DEBUG, None)));
                Ok(worlds)
            })?;
            worlds.extend(others.concat());
        }
        // A judge may build for its own processor, and one that is not named may set anything.
        let is_open = |atom: &&Atom| match program.judge {
            _ if ["target_feature", VARIABLE].contains(&atom.name.as_str()) => true,
            None => !atom.is_built_in() && !atom.is_set_by_tools(),
            Some(_) => false,
        };
        let base = worlds[0].atoms.clone();
        for predicate in predicates {
            let open: Vec<&Atom> = predicate.atoms().into_iter().filter(is_open).collect();
            for on in open.chunks(1).chain([&open[..]]) {
                let atoms = base.iter().chain(on.iter().copied()).cloned().collect();
                worlds.push(World { atoms, is_likely: false });
            }
        }
        worlds.sort_by_key(|world| !world.is_likely);
        Ok(worlds)
    }

    /// With and without debug assertions and the judge's `cfg`s.
    fn on_system(program: &Program, cfg: &BTreeSet<Atom>, is_likely: bool) -> Vec<World> {
        let usual = [USUAL_CFG.to_owned()];
        let cfgs = program.judge.map_or(&usual[..], |judge| &judge.cfgs).iter();
        let judges = cfgs.flat_map(|cfg| [Atom::parse(cfg), Atom::new(VARIABLE, Some(cfg))]);
        let world = |(is_debug, is_judged): (bool, bool)| World {
            atoms: (cfg.iter().filter(|atom| atom.name != DEBUG).cloned())
                .chain(is_debug.then(|| Atom::new(DEBUG, None)))
                .chain(judges.clone().filter(|_| is_judged))
                .collect(),
            is_likely: is_likely && !is_debug && (is_judged || program.judge.is_none()),
        };
        let named = program.judge.is_some();
        [(false, named), (false, !named), (true, named), (true, !named)].map(world).into()
    }

    /// The predicate's value, unless a macro still has to fill it in.
    pub fn evaluate(&self, predicate: &Predicate) -> Option<bool> {
        predicate.simplify(&|atom| Some(self.atoms.contains(atom))).value()
    }

    /// Whether none of the predicates can tell the two apart.
    pub fn is_like(&self, other: &World, predicates: &[&Predicate]) -> bool {
        let rest =
            |world: &World, it: &Predicate| it.simplify(&|atom| Some(world.atoms.contains(atom)));
        predicates.iter().all(|predicate| rest(self, predicate) == rest(other, predicate))
    }

    pub fn is_windows(&self) -> bool {
        self.atoms.contains(&Atom::new("windows", None))
    }

    /// The flags that make this world for a text that went through [`disguise`](super::Conditions::disguise).
    /// They leave out the words that the text lacks, so that worlds can share what is cached.
    pub fn flags(&self, has_word: impl Fn(&str) -> bool) -> Flags {
        let mut flags = Flags { is_release: true, ..Flags::default() };
        for atom in &self.atoms {
            match &atom.value {
                Some(name) if atom.name == VARIABLE => {
                    flags.variables.extend(has_word(name).then(|| name.clone()));
                }
                _ if !has_word(&atom.name) => {}
                _ => {
                    let mut cfg = atom.to_string();
                    cfg[..usize::from(atom.is_built_in())].make_ascii_uppercase();
                    flags.cfgs.push(cfg);
                }
            }
        }
        flags
    }

    /// Whether a crate with these predicates and words is the same in both.
    pub fn is_same_for(
        &self,
        other: &World,
        predicates: &[&Predicate],
        has_word: impl Fn(&str) -> bool,
    ) -> bool {
        // The macros of a crate that was not loaded may ask for the judge's `cfg`s too.
        let [own, others] = [self, other].map(|world| world.plain_flags(&has_word));
        self.is_like(other, predicates)
            && (own.cfgs, own.variables) == (others.cfgs, others.variables)
    }

    /// The flags for a text as it was written, which only a world of this machine can have.
    pub fn plain_flags(&self, has_word: impl Fn(&str) -> bool) -> Flags {
        let flags = self.flags(|word| !Atom::new(word, None).is_built_in() && has_word(word));
        Flags { is_release: !self.atoms.contains(&Atom::new(DEBUG, None)), ..flags }
    }
}

/// The atoms that tell most about it.
impl fmt::Display for World {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_telling = |atom: &&Atom| {
            ["target_os", "target_arch", DEBUG].contains(&&*atom.name)
                || !(atom.is_built_in() || atom.name == VARIABLE)
        };
        let atoms = Vec::from_iter(self.atoms.iter().filter(is_telling).map(Atom::to_string));
        write!(f, "`cfg({})`", atoms.join(", "))
    }
}

/// The first world of each kind that the predicates can tell apart.
fn distinct(worlds: Vec<World>, predicates: &[&Predicate]) -> Vec<World> {
    let mut kinds: Vec<World> = Vec::new();
    for world in worlds {
        if !kinds.iter().any(|other| other.is_like(&world, predicates)) {
            kinds.push(world);
        }
    }
    kinds
}
