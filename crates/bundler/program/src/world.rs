//! Worlds: the sets of `cfg`s under which a judge might compile the code.
//!
//! A check in one world says nothing of code under another `cfg`, so checks run in each. Another
//! system's is imitated on this machine, by setting its `cfg`s under changed names.

use crate::error::Result;
use crate::program::Program;
use crate::target::Target;
use crate::threads::try_in_parallel;
use crate::tools::Tools;
use ninebit_syntax::{Atom, Predicate};
use ninebit_toolchain::{Flags, Rustc};
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

/// What judges run on.
const LIKELY_SYSTEMS: [&str; 2] = ["x86_64-unknown-linux-gnu", "x86_64-pc-windows-msvc"];
/// What a judge that is not named might also run on.
const OTHER_SYSTEMS: [&str; 3] =
    ["i686-pc-windows-gnu", "aarch64-unknown-linux-gnu", "aarch64-apple-darwin"];

#[derive(Clone, Default, PartialEq)]
pub struct World {
    atoms: BTreeSet<Atom>,
    /// The values that the judge is known to give its variables. Any other that is set has `1`.
    values: BTreeMap<String, String>,
    /// Whether real judges are like this, so that code must not go unchecked here.
    pub is_likely: bool,
}

/// Lists the worlds that a bundle is made for.
#[derive(Clone, Copy)]
pub struct Worlds<'a> {
    judge: Option<&'a Target>,
    rustc: &'a Rustc,
}

impl<'a> Worlds<'a> {
    pub fn of(program: &Program<'a>, tools: &'a Tools) -> Worlds<'a> {
        Worlds { judge: program.judge, rustc: &tools.rustc }
    }

    /// The judge's flags on this machine's system, which needs no imitation.
    pub fn first(self) -> World {
        self.on_this_system().swap_remove(0)
    }

    /// The judge's flags on its own system.
    pub fn of_judge(self, system: &str) -> Result<World> {
        Ok(self.on_system(&self.rustc.cfg_of(system)?, true).swap_remove(0))
    }

    /// The systems that the bundle must work on.
    pub fn likely_systems(self) -> Vec<&'a str> {
        match self.judge {
            Some(judge) => vec![judge.system.as_deref().unwrap_or(&self.rustc.host)],
            None => LIKELY_SYSTEMS.into(),
        }
    }

    fn all_systems(self) -> Vec<&'a str> {
        let others = OTHER_SYSTEMS.into_iter().filter(|_| self.judge.is_none());
        self.likely_systems().into_iter().chain(others).collect()
    }

    /// Every atom that this machine or a system that the bundle is made for sets.
    pub fn possible_atoms(self) -> Result<BTreeSet<Atom>> {
        let cfgs = try_in_parallel(&self.all_systems(), |system| Ok(self.rustc.cfg_of(system)?))?;
        Ok(cfgs.iter().flatten().chain(&self.rustc.host_cfg).map(|it| Atom::parse(it)).collect())
    }

    /// The worlds of this machine that the predicates can tell apart, starting with the first.
    pub fn distinct_here(self, predicates: &[&Predicate]) -> Vec<World> {
        distinct(self.on_this_system(), predicates)
    }

    /// The worlds of any system that the predicates can tell apart, starting with the first.
    pub fn distinct_anywhere(self, predicates: &[&Predicate]) -> Result<Vec<World>> {
        Ok(distinct(self.candidates(predicates)?, predicates))
    }

    /// The worlds in which the predicates might have other values. The likely ones come first.
    pub fn candidates(self, predicates: &[&Predicate]) -> Result<Vec<World>> {
        let mut worlds = self.on_this_system();
        let mut atoms = predicates.iter().flat_map(|predicate| predicate.atoms());
        if atoms.any(|atom| atom.is_built_in() && atom.name != Atom::DEBUG) {
            worlds.extend(self.on_each_system()?);
        }
        let first = worlds[0].clone();
        for predicate in predicates {
            worlds.extend(self.with_optional_atoms(&first, predicate));
        }
        worlds.sort_by_key(|world| !world.is_likely);
        Ok(worlds)
    }

    fn on_this_system(self) -> Vec<World> {
        self.on_system(&self.rustc.host_cfg, true)
    }

    fn on_each_system(self) -> Result<Vec<World>> {
        let likely = self.likely_systems();
        let worlds = try_in_parallel(&self.all_systems(), |system| {
            let is_likely = likely.contains(system);
            let mut worlds = self.on_system(&self.rustc.cfg_of(system)?, is_likely);
            worlds.retain(|world| is_likely || !world.is_debug());
            Ok(worlds)
        })?;
        Ok(worlds.concat())
    }

    /// The four worlds of a system: with and without debug assertions, and with and without the
    /// judge's `cfg`s. The first is the likeliest.
    fn on_system(self, system_cfg: &[String], is_likely_system: bool) -> Vec<World> {
        let usual = [Atom::ONLINE_JUDGE.to_owned()];
        let judges_cfgs = self.judge.map_or(&usual[..], |judge| &judge.cfgs);
        let values = self.judge.map(|judge| judge.variables.clone()).unwrap_or_default();
        let world = |(is_debug, has_judges_cfgs): (bool, bool)| {
            let mut atoms = BTreeSet::from_iter(system_cfg.iter().map(|it| Atom::parse(it)));
            atoms.retain(|atom| atom.name != Atom::DEBUG);
            atoms.extend(is_debug.then(|| Atom::new(Atom::DEBUG, None)));
            for cfg in judges_cfgs.iter().filter(|_| has_judges_cfgs) {
                atoms.extend([Atom::parse(cfg), Atom::new(Atom::VARIABLE, Some(cfg))]);
            }
            let variables = values.keys().filter(|_| has_judges_cfgs);
            atoms.extend(variables.map(|name| Atom::new(Atom::VARIABLE, Some(name))));
            let has_likely_flags = !is_debug && (has_judges_cfgs || self.judge.is_none());
            World { atoms, values: values.clone(), is_likely: is_likely_system && has_likely_flags }
        };
        let is_named = self.judge.is_some();
        [(false, is_named), (false, !is_named), (true, is_named), (true, !is_named)]
            .map(world)
            .into()
    }

    /// The first world with each atom of a predicate that a judge might set, and with all of them.
    /// Any judge may build for its own processor, and one that is not named may set anything.
    fn with_optional_atoms(self, first: &World, predicate: &Predicate) -> Vec<World> {
        let mut optional = predicate.atoms();
        optional.retain(|atom| {
            let is_users = !atom.is_built_in() && !atom.is_set_by_tools();
            ["target_feature", Atom::VARIABLE].contains(&&*atom.name)
                || (self.judge.is_none() && is_users)
        });
        let with = |more: &[&Atom]| World {
            atoms: first.atoms.iter().chain(more.iter().copied()).cloned().collect(),
            values: first.values.clone(),
            is_likely: false,
        };
        optional.chunks(1).chain([&optional[..]]).map(with).collect()
    }
}

impl World {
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

    fn is_debug(&self) -> bool {
        self.atoms.contains(&Atom::new(Atom::DEBUG, None))
    }

    pub fn is_windows(&self) -> bool {
        self.atoms.contains(&Atom::new("windows", None))
    }

    /// The flags that make this world for a [disguised](ninebit_syntax::Conditions::disguise) text.
    /// They leave out the atoms that the text does not mention, so that worlds can share what is
    /// cached.
    pub fn flags(&self, mentions: impl Fn(&str) -> bool) -> Flags {
        let mut flags = Flags { is_release: true, ..Flags::default() };
        for atom in &self.atoms {
            match &atom.value {
                Some(name) if atom.name == Atom::VARIABLE => {
                    let value = self.values.get(name).map_or("1", String::as_str);
                    flags.variables.extend(mentions(name).then(|| (name.clone(), value.into())));
                }
                _ if !mentions(&atom.name) => {}
                _ => flags.cfgs.push(atom.disguised().to_string()),
            }
        }
        flags
    }

    /// Whether a crate with these predicates and words is the same in both worlds.
    pub fn is_same_for(
        &self,
        other: &World,
        predicates: &[&Predicate],
        mentions: impl Fn(&str) -> bool,
    ) -> bool {
        // The macros of a crate that was not loaded may ask for the judge's `cfg`s too.
        let [own, others] = [self, other].map(|world| world.plain_flags(&mentions));
        self.is_like(other, predicates)
            && (own.cfgs, own.variables) == (others.cfgs, others.variables)
    }

    /// The flags for a text that is not disguised. They are right only for a world of this machine.
    pub fn plain_flags(&self, mentions: impl Fn(&str) -> bool) -> Flags {
        let flags = self.flags(|word| !Atom::new(word, None).is_built_in() && mentions(word));
        Flags { is_release: !self.is_debug(), ..flags }
    }
}

impl fmt::Debug for World {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// Shows the atoms that tell most about the world.
impl fmt::Display for World {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_telling = |atom: &&Atom| {
            ["target_os", "target_arch", Atom::DEBUG].contains(&&*atom.name)
                || !(atom.is_built_in() || atom.name == Atom::VARIABLE)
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
