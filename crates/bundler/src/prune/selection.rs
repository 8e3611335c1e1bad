//! The units that stay, and how much of each.

use super::Plan;
use crate::cfg::Predicate;
use crate::error::Result;
use crate::program::{Callers, Program};
use crate::source::Span;
use crate::study::{Facts, Header, Id, Outline, Part, Role, Study, Unit, UnitFacts};
use std::collections::{BTreeMap, HashSet};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Need {
    Gone,
    /// It must exist. Of a function that is never instantiated, the signature is enough.
    Named,
    /// It may run, though it is not instantiated here.
    Runs,
    /// Code that cannot be checked leads to it, so it may also use any impl of its types.
    Doubt,
}

/// A crate that the solution reaches.
pub struct Reached<'a> {
    pub outline: &'a Outline,
    pub facts: &'a Facts,
    pub needs: Vec<Need>,
}

#[derive(Default)]
pub struct Selection<'a> {
    pub plan: Plan,
    pub crates: BTreeMap<usize, Reached<'a>>,
    /// The words of all that stays.
    pub mentioned: HashSet<&'a str>,
    /// The words of the gaps that stay. Only by these is it known what they use.
    pub doubted: HashSet<&'a str>,
    /// The solution's own items, which stay as they were written.
    pub pinned: HashSet<Id>,
}

impl<'a> Selection<'a> {
    pub fn need(&self, id: Id) -> Need {
        self.crates.get(&id.krate).map_or(Need::Gone, |reached| reached.needs[id.unit])
    }

    pub fn has(&self, id: Id) -> bool {
        self.need(id) > Need::Gone
    }

    /// For a unit of a crate that is reached.
    pub fn unit(&self, id: Id) -> &'a Unit {
        &self.crates[&id.krate].outline.units[id.unit]
    }

    pub fn facts(&self, id: Id) -> &'a UnitFacts {
        &self.crates[&id.krate].facts.units[id.unit]
    }

    pub fn parent(&self, id: Id) -> Option<Id> {
        self.unit(id).parent.map(|unit| Id { unit, ..id })
    }

    pub fn children(&self, id: Id) -> impl Iterator<Item = Id> + use<'a> {
        self.unit(id).children.iter().map(move |&unit| Id { unit, ..id })
    }

    /// The units of the crates that are reached, kept or not.
    pub fn all(&self) -> impl Iterator<Item = Id> + use<> {
        let sizes = Vec::from_iter(self.crates.iter().map(|(&krate, it)| (krate, it.needs.len())));
        sizes.into_iter().flat_map(|(krate, size)| (0..size).map(move |unit| Id { krate, unit }))
    }

    pub fn kept(&self) -> impl Iterator<Item = Id> {
        self.all().filter(|&id| self.has(id))
    }

    pub fn keeps_body(&self, id: Id) -> bool {
        !self.plan.has_stubs
            || self.plan.restored_bodies.contains(&id)
            || !matches!(self.unit(id).role, Role::Function { can_be_hollow: true, .. })
            || !self.is_trait_member(id)
            || self.need(id) >= Need::Runs
            || self.facts(id).is_instantiated
            || self.pinned.contains(&id)
    }

    /// The body that a function loses, if it stays at all.
    pub fn hollow_body(&self, id: Id) -> Option<&'a Span> {
        let Role::Function { body, .. } = &self.unit(id).role else { return None };
        body.as_ref().filter(|_| !self.keeps_body(id))
    }

    pub fn mentions(&self, id: Id) -> Vec<&'a str> {
        self.crates[&id.krate].outline.mentions(id.unit, self.keeps_body(id))
    }

    /// All the words of a unit and of the macros that it calls, whatever stays of them.
    pub fn words(&self, id: Id) -> HashSet<&'a str> {
        let is_macro =
            |&it: &Id| self.crates.contains_key(&it.krate) && self.unit(it).role == Role::Macro;
        let units = self.uses(id).filter(is_macro).chain([id]);
        units
            .flat_map(|it| self.crates[&it.krate].outline.words(self.unit(it).span.clone()))
            .collect()
    }

    /// What the part of the unit that stays uses.
    pub fn uses(&self, id: Id) -> impl Iterator<Item = Id> + use<'a> {
        let keeps_body = self.keeps_body(id);
        let uses = self.facts(id).uses.iter().filter(move |it| keeps_body || it.part != Part::Body);
        uses.map(|it| it.target)
    }

    /// The program's own traits and types in an impl's header. An alias stands for what it names.
    pub fn header(&self, id: Id) -> Vec<Id> {
        let uses = self.facts(id).uses.iter();
        let mut pending: Vec<Id> = match (&self.unit(id).role, self.parent(id)) {
            (_, Some(parent)) if self.unit(parent).role == Role::Data => vec![parent],
            (Role::TraitImpl(_), _) => {
                uses.filter(|it| it.part == Part::Header).map(|it| it.target).collect()
            }
            _ => uses.map(|it| it.target).collect(),
        };
        let mut header = Vec::new();
        while let Some(named) = pending.pop() {
            match self.crates.contains_key(&named.krate) && self.unit(named).role == Role::Alias {
                true if self.parent(named).is_some_and(|it| self.unit(it).role == Role::Module) => {
                    pending.extend(self.uses(named))
                }
                _ if header.contains(&named) => {}
                _ => header.push(named),
            }
        }
        header
    }

    /// The words for the types in a trait impl's header.
    pub fn types(&self, id: Id) -> Option<&'a [String]> {
        if let Role::TraitImpl(header) = &self.unit(id).role { Some(&header.types) } else { None }
    }

    /// Whether nothing in an impl's header is unused, so that the impl can matter at all.
    pub fn can_matter(&self, id: Id) -> bool {
        self.facts(id).is_on && self.header(id).into_iter().all(|named| self.has(named))
    }

    /// Whether only the trait's arguments are unused. Inference may pick such a type from the impl alone.
    pub fn can_matter_by_inference(&self, id: Id) -> bool {
        let Role::TraitImpl(header) = &self.unit(id).role else { return false };
        let mut named = self.facts(id).uses.iter().filter(|it| it.part == Part::Header);
        self.own_trait(id).is_some()
            && named.all(|it| header.arguments.contains(&it.offset) || self.has(it.target))
    }

    /// The trait of an impl, if it is the program's own and is reached.
    pub fn own_trait(&self, id: Id) -> Option<Id> {
        let first = self.facts(id).uses.iter().find(|it| it.part == Part::Header)?;
        let word = self.crates[&id.krate].outline.words(first.offset..first.offset + 1).next()?;
        let is_known = word == self.unit(id).name && self.crates.contains_key(&first.target.krate);
        (is_known && self.unit(first.target).role == Role::Trait).then_some(first.target)
    }

    /// The items of the program's own trait that an impl's item implements.
    pub fn declarations(&self, id: Id) -> Vec<Id> {
        let own_trait = self.parent(id).and_then(|parent| self.own_trait(parent));
        let items = own_trait.into_iter().flat_map(|own| self.children(own));
        items.filter(|&item| self.unit(item).name == self.unit(id).name).collect()
    }

    /// Whether what stays has a constant that tells whether a type has a trait.
    pub fn has_probe(&self) -> bool {
        self.crates.iter().any(|(&krate, Reached { outline, .. })| {
            outline
                .probes
                .iter()
                .any(|&offset| self.has(Id { krate, unit: outline.unit_at(offset) }))
        })
    }

    /// The predicates of all the crates that are reached.
    pub fn all_predicates(&self) -> Vec<&'a Predicate> {
        let all = self.crates.values().flat_map(|reached| &reached.outline.conditions.predicates);
        all.map(|(predicate, _)| predicate).collect()
    }

    /// The predicates in what stays, and those that turn something off beside it.
    pub fn nearby_predicates(&self) -> Vec<&'a Predicate> {
        let mut predicates = Vec::new();
        for (&krate, Reached { outline, facts, .. }) in &self.crates {
            for (predicate, offset) in &outline.conditions.predicates {
                let id = Id { krate, unit: outline.unit_at(*offset) };
                let is_kept =
                    self.has(id) && !self.hollow_body(id).is_some_and(|it| it.contains(offset));
                let is_off_beside =
                    !facts.units[id.unit].is_on && self.parent(id).is_some_and(|it| self.has(it));
                predicates.extend((is_kept || is_off_beside).then_some(predicate));
            }
        }
        predicates
    }

    /// Whether what stays has the name of each type in a header that rustc has not seen.
    pub fn names_types(&self, header: &Header) -> bool {
        header
            .types
            .iter()
            .all(|it| !it.starts_with(char::is_alphabetic) || self.mentioned.contains(&**it))
    }

    /// Whether a unit that stays has the name of a crate.
    pub fn names_crate(&self, program: &Program, id: Id, krate: usize) -> bool {
        let mut names =
            program.crates[id.krate].named_crates().filter(|&(_, other)| other == krate);
        names.any(|(name, _)| self.mentions(id).contains(&name))
    }

    /// Whether it is a trait's method that goes. One that is instantiated then only filled a vtable.
    pub fn is_lost_method(&self, id: Id) -> bool {
        self.crates.contains_key(&id.krate) && !self.has(id) && self.is_trait_member(id)
    }

    fn is_trait_member(&self, id: Id) -> bool {
        let is_traits = |owner| matches!(self.unit(owner).role, Role::Trait | Role::TraitImpl(_));
        self.parent(id).is_some_and(is_traits)
    }

    /// The crates in which the macros are expanded.
    pub fn callers(&self, study: &Study) -> Result<Callers> {
        let mut callers = Callers::default();
        for user in self.kept().filter(|&id| !matches!(self.unit(id).role, Role::Import(_))) {
            for Id { krate, unit } in self.uses(user) {
                let unit = &study.outline(krate)?.units[unit];
                if unit.role == Role::Macro {
                    callers
                        .0
                        .entry(study.sources[krate].origin(unit.anchor))
                        .or_default()
                        .insert(user.krate);
                }
            }
        }
        Ok(callers)
    }
}
