//! The units that stay, and how much of each.

use crate::keep::Keep;
use crate::study::{Facts, Outline, Part, Role, Study, Unit, UnitFacts, UnitId, UnitIndex};
use ninebit_ir::name_of;
use ninebit_program::{Callers, Result};
use ninebit_syntax::{CrateId, Origin, Predicate, Span, walk};
use std::collections::{BTreeMap, HashSet};
use typed_index_collections::TiVec;

/// How much a unit is needed, from least to most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Need {
    Gone,
    /// It must exist. Of a function that is never instantiated, the signature is enough.
    Exists,
    /// It may run on the judge, so it keeps its body even if it is not instantiated here.
    KeepsBody,
    /// It cannot be compiled here, or such code uses it. rustc then tells nothing, so any impl of
    /// its types may be used too.
    Unchecked,
}

impl Need {
    pub fn only_if(self, condition: bool) -> Need {
        if condition { self } else { Need::Gone }
    }
}

/// A crate that the solution reaches.
struct Reached<'a> {
    outline: &'a Outline,
    facts: &'a Facts,
    needs: TiVec<UnitIndex, Need>,
}

pub struct Selection<'a> {
    pub study: &'a Study<'a>,
    pub keep: Keep,
    crates: BTreeMap<CrateId, Reached<'a>>,
    /// The words of all that stays.
    pub mentioned: HashSet<&'a str>,
    /// The words of the kept code that cannot be compiled here, and of the macros that it calls.
    /// Nothing else tells what that code uses.
    pub unchecked_words: HashSet<&'a str>,
    /// The solution's own items, which stay as they were written.
    pub solution: HashSet<UnitId>,
}

impl<'a> Selection<'a> {
    pub fn empty(study: &'a Study<'a>, keep: Keep) -> Selection<'a> {
        Selection {
            study,
            keep,
            crates: BTreeMap::new(),
            mentioned: HashSet::new(),
            unchecked_words: HashSet::new(),
            solution: HashSet::new(),
        }
    }

    /// Adds a crate to the selection, with none of its units kept yet.
    pub fn reach(&mut self, krate: CrateId) -> Result<()> {
        if !self.reaches(krate) {
            let outline = self.study.outline(krate);
            let facts = self.study.facts(krate)?;
            let needs = vec![Need::Gone; outline.units.len()].into();
            self.crates.insert(krate, Reached { outline, facts, needs });
        }
        Ok(())
    }

    pub fn reaches(&self, krate: CrateId) -> bool {
        self.crates.contains_key(&krate)
    }

    pub fn set_need(&mut self, id: UnitId, need: Need) {
        self.crates.entry(id.krate).and_modify(|reached| reached.needs[id.unit] = need);
    }

    pub fn need(&self, id: UnitId) -> Need {
        self.crates.get(&id.krate).map_or(Need::Gone, |reached| reached.needs[id.unit])
    }

    pub fn keeps(&self, id: UnitId) -> bool {
        self.need(id) > Need::Gone
    }

    /// The unit `id`. This panics unless its crate was added with [`Selection::reach`].
    pub fn unit(&self, id: UnitId) -> &'a Unit {
        &self.crates[&id.krate].outline.units[id.unit]
    }

    pub fn facts(&self, id: UnitId) -> &'a UnitFacts {
        &self.crates[&id.krate].facts.units[id.unit]
    }

    /// A unit's name and place, for the log.
    pub fn describe(&self, id: UnitId) -> String {
        let unit = self.unit(id);
        let source = self.study.source(id.krate);
        let types =
            self.types(id).map_or(String::new(), |types| format!(" for {}", types.join(" ")));
        let place = self.study.files.place(source.origin(unit.anchor));
        let place =
            place.map_or(String::new(), |(file, line)| format!(" at {}:{line}", file.display()));
        format!("`{}{types}`{place}", unit.name)
    }

    pub fn parent(&self, id: UnitId) -> Option<UnitId> {
        self.unit(id).parent.map(|unit| UnitId { unit, ..id })
    }

    pub fn children(&self, id: UnitId) -> impl Iterator<Item = UnitId> + use<'a> {
        self.unit(id).children.iter().map(move |&unit| UnitId { unit, ..id })
    }

    /// The units of the crates that are reached, kept or not.
    pub fn all(&self) -> impl Iterator<Item = UnitId> + use<> {
        let crates =
            Vec::from_iter(self.crates.iter().map(|(&krate, it)| (krate, it.needs.keys())));
        crates.into_iter().flat_map(|(krate, units)| units.map(move |unit| UnitId { krate, unit }))
    }

    pub fn kept(&self) -> impl Iterator<Item = UnitId> {
        self.all().filter(|&id| self.keeps(id))
    }

    fn keeps_body(&self, id: UnitId) -> bool {
        !self.keep.has_stubs
            || self.keep.restored_bodies.contains(&id)
            || !matches!(self.unit(id).role, Role::Function { can_be_stubbed: true, .. })
            || !self.is_trait_member(id)
            || self.need(id) >= Need::KeepsBody
            || self.facts(id).is_instantiated
            || self.solution.contains(&id)
    }

    /// The span of a function's body, if that is to be replaced by a stub.
    pub fn stubbed_body(&self, id: UnitId) -> Option<&'a Span> {
        let Role::Function { body, .. } = &self.unit(id).role else { return None };
        if self.keeps_body(id) { None } else { body.as_ref() }
    }

    /// The words of the unit, without those of a body that becomes a stub.
    pub fn mentions(&self, id: UnitId) -> Vec<&'a str> {
        self.crates[&id.krate].outline.mentions(id.unit, self.keeps_body(id))
    }

    /// All the words of a unit and of the macros that it calls, whatever stays of them.
    pub fn words(&self, id: UnitId) -> HashSet<&'a str> {
        let is_macro = |&it: &UnitId| self.reaches(it.krate) && self.unit(it).role == Role::Macro;
        let units = self.uses(id).filter(is_macro).chain([id]);
        units
            .flat_map(|it| self.crates[&it.krate].outline.words(self.unit(it).span.clone()))
            .collect()
    }

    /// The units that this one uses, without those that only a body uses which becomes a stub.
    pub fn uses(&self, id: UnitId) -> impl Iterator<Item = UnitId> + use<'a> {
        let keeps_body = self.keeps_body(id);
        let uses = self.facts(id).uses.iter().filter(move |it| keeps_body || it.part != Part::Body);
        uses.map(|it| it.target)
    }

    /// The program's own traits and types in an impl's header. An alias stands for what it names.
    pub fn header_units(&self, id: UnitId) -> Vec<UnitId> {
        let uses = self.facts(id).uses.iter();
        let mut pending: Vec<UnitId> = match (&self.unit(id).role, self.parent(id)) {
            (_, Some(parent)) if self.unit(parent).role == Role::Data => vec![parent],
            (Role::TraitImpl(_), _) => {
                uses.filter(|it| it.part == Part::Header).map(|it| it.target).collect()
            }
            _ => uses.map(|it| it.target).collect(),
        };
        let mut header = Vec::new();
        while let Some(named) = pending.pop() {
            let is_type_alias = self.reaches(named.krate)
                && self.unit(named).role == Role::Alias
                && self.parent(named).is_some_and(|it| self.unit(it).role == Role::Module);
            if is_type_alias {
                pending.extend(self.uses(named));
            } else if !header.contains(&named) {
                header.push(named);
            }
        }
        header
    }

    /// The words for the types in a trait impl's header.
    pub fn types(&self, id: UnitId) -> Option<&'a [String]> {
        if let Role::TraitImpl(header) = &self.unit(id).role { Some(&header.types) } else { None }
    }

    /// Whether each of the program's traits and types in an impl's header is kept. Otherwise no
    /// code can use the impl.
    pub fn can_matter(&self, id: UnitId) -> bool {
        self.facts(id).is_on && self.header_units(id).into_iter().all(|named| self.keeps(named))
    }

    /// Whether the impl is an `impl Trait<A> for B` of which the trait and `B` are kept. Type
    /// inference may then pick `A` from this impl, although no code names `A`.
    pub fn can_matter_by_inference(&self, id: UnitId) -> bool {
        let Role::TraitImpl(header) = &self.unit(id).role else { return false };
        let mut named = self.facts(id).uses.iter().filter(|it| it.part == Part::Header);
        self.own_trait(id).is_some()
            && named.all(|it| header.arguments.contains(&it.offset) || self.keeps(it.target))
    }

    /// The trait of an impl, if it is the program's own and is reached.
    pub fn own_trait(&self, id: UnitId) -> Option<UnitId> {
        let first = self.facts(id).uses.iter().find(|it| it.part == Part::Header)?;
        let word = self.crates[&id.krate].outline.words(first.offset..first.offset + 1).next()?;
        let is_known = word == self.unit(id).name && self.reaches(first.target.krate);
        (is_known && self.unit(first.target).role == Role::Trait).then_some(first.target)
    }

    /// For an item of a trait impl, its declarations in the trait. There are none if the trait is
    /// not the program's.
    pub fn declarations(&self, id: UnitId) -> Vec<UnitId> {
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
                .any(|&offset| self.keeps(UnitId { krate, unit: outline.unit_at(offset) }))
        })
    }

    /// Each `cfg` condition in the crates that this selection has entered, also in their unused
    /// code.
    pub fn all_predicates(&self) -> Vec<&'a Predicate> {
        let all = self.crates.values().flat_map(|reached| &reached.outline.conditions.predicates);
        all.map(|(predicate, _)| predicate).collect()
    }

    /// The predicates of the `cfg`s in the code that stays, and of those that turn off an item
    /// whose module, trait or impl stays.
    pub fn nearby_predicates(&self) -> Vec<&'a Predicate> {
        let mut predicates = Vec::new();
        for (&krate, Reached { outline, facts, .. }) in &self.crates {
            for (predicate, offset) in &outline.conditions.predicates {
                let id = UnitId { krate, unit: outline.unit_at(*offset) };
                let is_kept =
                    self.keeps(id) && !self.stubbed_body(id).is_some_and(|it| it.contains(offset));
                let is_off_beside =
                    !facts.units[id.unit].is_on && self.parent(id).is_some_and(|it| self.keeps(it));
                if is_kept || is_off_beside {
                    predicates.push(predicate);
                }
            }
        }
        predicates
    }

    /// Whether the code at an `origin` can never run on a likely judge. That is so if a `cfg` turns
    /// it off there, or if it is in a function or a constant that nothing uses there.
    pub fn is_off_on_judge(&self, origin: Origin) -> bool {
        let study = self.study;
        let mut verdicts = Vec::new();
        for (&krate, Reached { outline, .. }) in &self.crates {
            let source = study.source(krate);
            if !source.origins.contains(&origin) {
                continue;
            }
            walk(&study.texts[&krate].tokens(), |spot| {
                let offset = spot.token().span.start;
                if source.origin(offset) == origin {
                    let id = UnitId { krate, unit: outline.unit_at(offset) };
                    verdicts.push(study.is_off(spot, &source.text) || self.is_unused_on_judge(id));
                }
            });
        }
        !verdicts.is_empty() && !verdicts.contains(&false)
    }

    /// Whether the unit is a free function or a constant that nothing uses under a likely judge's
    /// `cfg`s.
    fn is_unused_on_judge(&self, id: UnitId) -> bool {
        let unit = self.unit(id);
        let is_free = self.parent(id).is_some_and(|it| self.unit(it).role == Role::Module);
        let needs_a_use = matches!(unit.role, Role::Value | Role::Function { .. })
            && is_free
            && unit.name != "main"
            && !unit.is_for_linker
            && self.need(id) < Need::Unchecked;
        let mut uses = self.kept().flat_map(|user| &self.facts(user).uses);
        needs_a_use
            && !uses.any(|it| it.target == id && self.study.worlds[it.world].world.is_likely)
    }

    /// Whether the unit `id` mentions the name by which its crate knows `krate`.
    pub fn names_crate(&self, id: UnitId, krate: CrateId) -> bool {
        let mut names =
            self.study.program.crates[id.krate].named_crates().filter(|&(_, other)| other == krate);
        names.any(|(name, _)| self.mentions(id).contains(&name))
    }

    /// Whether the unit is a method of a trait, or of a trait impl, that is pruned.
    fn is_lost_method(&self, id: UnitId) -> bool {
        self.reaches(id.krate) && !self.keeps(id) && self.is_trait_member(id)
    }

    /// The names in the IR of the methods that are pruned although rustc made code for them. They
    /// were only listed in a vtable, and nothing calls them.
    pub fn uncalled_methods(&self) -> Vec<String> {
        let lost = self.study.functions().filter(|function| self.is_lost_method(function.unit));
        lost.map(|function| name_of(&function.symbol, &[])).collect()
    }

    fn is_trait_member(&self, id: UnitId) -> bool {
        let is_traits = |owner| matches!(self.unit(owner).role, Role::Trait | Role::TraitImpl(_));
        self.parent(id).is_some_and(is_traits)
    }

    /// For each macro that is used, the crates whose kept code calls it.
    pub fn callers(&self) -> Callers {
        let mut callers = Callers::default();
        for user in self.kept().filter(|&id| !matches!(self.unit(id).role, Role::Import(_))) {
            for used in self.uses(user).filter(|&it| self.study.unit(it).role == Role::Macro) {
                let name = self.study.source(used.krate).origin(self.study.unit(used).anchor);
                callers.0.entry(name).or_default().insert(user.krate);
            }
        }
        callers
    }
}
