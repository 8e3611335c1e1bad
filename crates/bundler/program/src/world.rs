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

    /// The world that is studied first: the judge's `cfg`s on this machine's system. rustc can
    /// compile for that without imitating another system.
    pub fn first(self) -> World {
        self.on_this_system().swap_remove(0)
    }

    /// The world of the judge itself: its `cfg`s on its own `system`.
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
        let mut systems = self.likely_systems();
        if self.judge.is_none() {
            systems.extend(OTHER_SYSTEMS);
        }
        systems
    }

    /// Every atom that this machine or a system that the bundle is made for sets.
    pub fn possible_atoms(self) -> Result<BTreeSet<Atom>> {
        let cfgs = try_in_parallel(&self.all_systems(), |system| Ok(self.rustc.cfg_of(system)?))?;
        Ok(cfgs.iter().flatten().chain(&self.rustc.host_cfg).map(|it| Atom::parse(it)).collect())
    }

    /// One world, which is a set of `cfg`s, for each set of values that the `predicates` can have
    /// on this machine's system. The list starts with [`Worlds::first`], the judge's own `cfg`s.
    pub fn distinct_here(self, predicates: &[&Predicate]) -> Vec<World> {
        distinct(self.on_this_system(), predicates)
    }

    /// One world for each set of values that the `predicates` can have on any system that a judge
    /// may have. [`Worlds::first`] comes first.
    pub fn distinct_anywhere(self, predicates: &[&Predicate]) -> Result<Vec<World>> {
        Ok(distinct(self.candidates(predicates)?, predicates))
    }

    /// [`Worlds::first`], and each other set of `cfg`s under which the `predicates` might have
    /// other values, such as Windows' for `cfg(unix)`. The list starts with those that real judges
    /// have.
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
        let world = |is_debug: bool, has_judges_cfgs: bool| {
            let mut atoms = BTreeSet::from_iter(system_cfg.iter().map(|it| Atom::parse(it)));
            atoms.retain(|atom| atom.name != Atom::DEBUG);
            if is_debug {
                atoms.insert(Atom::new(Atom::DEBUG, None));
            }
            if has_judges_cfgs {
                atoms.extend(judges_cfgs.iter().map(|cfg| Atom::parse(cfg)));
                let variables = judges_cfgs.iter().chain(values.keys());
                atoms.extend(variables.map(|name| Atom::new(Atom::VARIABLE, Some(name))));
            }
            let has_likely_flags = !is_debug && (has_judges_cfgs || self.judge.is_none());
            World { atoms, values: values.clone(), is_likely: is_likely_system && has_likely_flags }
        };
        let is_named = self.judge.is_some();
        let mut worlds = Vec::new();
        for is_debug in [false, true] {
            worlds.push(world(is_debug, is_named));
            worlds.push(world(is_debug, !is_named));
        }
        worlds
    }

    /// Copies of the `first` world with more `cfg`s: one for each atom of the `predicate` that a
    /// judge might set, and one with all of those. Any judge may set a `target_feature` or a
    /// variable. If no judge is named, the user's own `cfg`s count too.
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

    /// Whether each of the predicates has the same value in both worlds.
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

    /// The flags with which rustc compiles a text as in this world, once the text's `cfg(windows)`
    /// and the like are [disguised](ninebit_syntax::Conditions::disguise). An atom that the text
    /// never `mentions` is left out, so that more worlds share a result in the cache.
    pub fn flags(&self, mentions: impl Fn(&str) -> bool) -> Flags {
        let mut flags = Flags { is_release: true, ..Flags::default() };
        for atom in &self.atoms {
            match &atom.value {
                Some(name) if atom.name == Atom::VARIABLE => {
                    let value = self.values.get(name).map_or("1", String::as_str);
                    if mentions(name) {
                        flags.variables.push((name.clone(), value.into()));
                    }
                }
                _ if !mentions(&atom.name) => {}
                _ => flags.cfgs.push(atom.disguised().to_string()),
            }
        }
        flags
    }

    /// Whether a crate compiles to the same in both worlds, given the `predicates` of its `cfg`s
    /// and the words that it `mentions`.
    pub fn is_same_for(
        &self,
        other: &World,
        predicates: &[&Predicate],
        mentions: impl Fn(&str) -> bool,
    ) -> bool {
        // The flags are compared too, since a macro from a crate whose text was not read may test a
        // `cfg` that is not among the predicates.
        let [own, others] = [self, other].map(|world| world.plain_flags(&mentions));
        self.is_like(other, predicates)
            && (own.cfgs, own.variables) == (others.cfgs, others.variables)
    }

    /// The flags with which rustc compiles a crate's own files as in this world. They cannot change
    /// a `cfg` such as `windows`, so they suit only a world on this machine's system.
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

/// Shows the system, the processor, debug assertions, and the `cfg`s that rustc does not set
/// itself.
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

/// The `worlds`, without each one in which all the predicates have the same values as in an earlier
/// one.
fn distinct(worlds: Vec<World>, predicates: &[&Predicate]) -> Vec<World> {
    let mut kinds: Vec<World> = Vec::new();
    for world in worlds {
        if !kinds.iter().any(|other| other.is_like(&world, predicates)) {
            kinds.push(world);
        }
    }
    kinds
}
