//! Follows the uses from the solution, and adds what matters without being named.

use super::imports::{self, Mentions};
use super::selection::{Need, Reached, Selection};
use super::{Plan, Scope};
use crate::error::Result;
use crate::source::Origin;
use crate::study::{Header, Id, LINKER_ATTRIBUTES, Role, Study};
use std::collections::{HashMap, HashSet};

/// The standard traits that have optional methods, with the methods that stay. Which of a trait's
/// methods std calls changes between versions, so these stay whole even if they do not run here.
const STANDARD_TRAITS: [(&str, &[&str]); 13] = [
    ("Clone", &["clone"]),
    ("DoubleEndedIterator", &["next_back"]),
    ("Drop", &["drop"]),
    ("Error", &[]),
    ("ExactSizeIterator", &[]),
    ("Hash", &["hash"]),
    ("Hasher", &["finish", "write"]),
    ("Iterator", &["next"]),
    ("Ord", &["cmp"]),
    ("PartialEq", &["eq"]),
    ("PartialOrd", &["partial_cmp"]),
    ("Read", &["read"]),
    ("Write", &["write", "write_str", "flush"]),
];
/// What each needs beside it: its supertraits. `Eq` changes how an `Rc` is compared.
const STANDARD_COMPANIONS: [(&str, &[&str]); 10] = [
    ("Copy", &["Clone"]),
    ("DerefMut", &["Deref"]),
    ("DoubleEndedIterator", &["Iterator"]),
    ("Eq", &["PartialEq"]),
    ("Error", &["Debug", "Display"]),
    ("ExactSizeIterator", &["Iterator"]),
    ("IndexMut", &["Index"]),
    ("Ord", &["Eq", "PartialOrd", "PartialEq"]),
    ("PartialEq", &["Eq"]),
    ("PartialOrd", &["PartialEq"]),
];

struct Selector<'a> {
    study: &'a Study<'a>,
    selection: Selection<'a>,
    pending: Vec<(Id, Need)>,
    mentions: Mentions<'a>,
    /// The words of code that may hold an impl which is no unit, and so may need a trait's item.
    implemented: HashSet<&'a str>,
    /// For each supertrait of an impl that stays, the types that it is then needed for.
    implied: HashMap<&'a str, HashSet<Vec<&'a str>>>,
}

impl<'a> Selection<'a> {
    /// Of the solution, only items with a `generated` origin can go.
    pub fn of(
        study: &'a Study<'a>,
        plan: &Plan,
        generated: &HashSet<Origin>,
    ) -> Result<Selection<'a>> {
        let selection = Selection::by_plan(study, plan.clone(), generated)?;
        // A gap uses impls that it does not name, and a probe asks for them. No trial would miss them.
        let has_gap = selection.kept().any(|id| selection.facts(id).is_likely_gap);
        if !has_gap && !selection.has_probe() {
            return Ok(selection);
        }
        let mut plan = Plan { has_stubs: plan.has_stubs && !has_gap, ..plan.clone() };
        (0..study.sources.len()).for_each(|krate| plan.widen(krate, Scope::HiddenImpls));
        Selection::by_plan(study, plan, generated)
    }

    fn by_plan(study: &'a Study<'a>, plan: Plan, generated: &HashSet<Origin>) -> Result<Self> {
        let selection = Selection { plan, ..Selection::default() };
        let (pending, mentions, implemented, implied) = Default::default();
        let mut selector = Selector { study, selection, pending, mentions, implemented, implied };
        selector.start(generated)?;
        while !selector.pending.is_empty() {
            while let Some((id, need)) = selector.pending.pop() {
                selector.keep(id, need)?;
            }
            for id in selector.selection.all() {
                let need = selector.unnamed_need(id)?;
                if need > selector.selection.need(id) {
                    selector.pending.push((id, need));
                }
            }
        }
        imports::drop_empty_modules(&mut selector.selection);
        Ok(selector.selection)
    }
}

impl<'a> Selector<'a> {
    fn start(&mut self, generated: &HashSet<Origin>) -> Result<()> {
        let (study, binary) = (self.study, self.study.program.binary());
        for (krate, source) in
            study.sources.iter().enumerate().filter(|&(krate, _)| study.is_linked(krate))
        {
            let is_whole = self.selection.plan.scope(krate) == Scope::Everything
                && study.program.crates[krate].is_inlined();
            let mut functions = study.views.iter().flat_map(|view| &view.functions);
            let has_code = functions.any(|function| function.unit.krate == krate);
            let is_for_linker = || {
                LINKER_ATTRIBUTES.iter().any(|word| {
                    ["[", "("].iter().any(|before| source.text.contains(&format!("{before}{word}")))
                })
            };
            if !(krate == binary || is_whole || has_code || is_for_linker()) {
                continue;
            }
            let (outline, facts) = (study.outline(krate)?, study.facts(krate)?);
            for (index, (unit, facts)) in outline.units.iter().zip(&facts.units).enumerate() {
                let id = Id { krate, unit: index };
                if krate == binary
                    && (index == 0 || !generated.contains(&source.origin(unit.anchor)))
                {
                    self.selection.pinned.insert(id);
                }
                let is_root = (index == 0 && has_code)
                    || (unit.is_for_linker && facts.is_on)
                    || self.selection.pinned.contains(&id);
                self.pending.extend(if is_whole {
                    Some((id, Need::Runs))
                } else {
                    is_root.then_some((id, Need::Named))
                });
            }
        }
        self.pending.extend(self.selection.plan.restored.iter().map(|&id| (id, Need::Named)));
        Ok(())
    }

    fn keep(&mut self, id: Id, mut need: Need) -> Result<()> {
        let (outline, facts) = (self.study.outline(id.krate)?, self.study.facts(id.krate)?);
        let (unit, facts_of_unit) = (&outline.units[id.unit], &facts.units[id.unit]);
        let reach = || Reached { outline, facts, needs: vec![Need::Gone; outline.units.len()] };
        let needs = &mut self.selection.crates.entry(id.krate).or_insert_with(reach).needs;
        need = if facts_of_unit.is_gap { Need::Doubt } else { need };
        if needs[id.unit] >= need {
            return Ok(());
        }
        needs[id.unit] = need;

        let selection = &self.selection;
        let words = selection.mentions(id);
        self.pending.extend(selection.parent(id).map(|parent| (parent, Need::Named)));
        let named_crates = self.study.program.crates[id.krate].named_crates();
        let named_crates = named_crates.filter(|&(name, krate)| {
            words.contains(&name) && self.study.program.crates[krate].is_inlined()
        });
        self.pending.extend(named_crates.map(|(_, krate)| (Id { krate, unit: 0 }, Need::Named)));
        match &unit.role {
            Role::Import(_) if !selection.pinned.contains(&id) => {
                self.pending.extend(
                    imports::targets(selection, id).into_iter().map(|it| (it, Need::Named)),
                );
            }
            _ => self.pending.extend(selection.uses(id).map(|target| (target, need))),
        }
        let is_macro = matches!(unit.role, Role::Macro | Role::Opaque);
        if matches!(unit.role, Role::Opaque) || (words.contains(&"impl") && words.contains(&"for"))
        {
            self.implemented.extend(&words);
        }
        self.mentions.note(outline, id, &words);
        if facts_of_unit.is_gap || (is_macro && need == Need::Doubt) {
            self.selection.doubted.extend(&words);
        }
        self.selection.mentioned.extend(words);
        Ok(())
    }

    /// How much a unit is needed for other reasons than that something uses it.
    fn unnamed_need(&mut self, id: Id) -> Result<Need> {
        self.note_implied(id);
        let selection = &self.selection;
        let (unit, Some(parent)) = (selection.unit(id), selection.parent(id)) else {
            return Ok(Need::Gone);
        };
        let named_if = |condition: bool| if condition { Need::Named } else { Need::Gone };
        let (is_inside, is_instantiated) =
            (selection.has(parent), selection.facts(id).is_instantiated);
        let is_doubted = |name: &str| selection.doubted.contains(name);
        let keeps_hidden = selection.plan.scope(id.krate) >= Scope::HiddenImpls;
        Ok(match (&unit.role, &selection.unit(parent).role) {
            _ if !selection.facts(id).is_on => Need::Gone,
            (Role::TraitImpl(header), _) => {
                self.impl_need(id, header).max(named_if(is_instantiated))
            }
            // A vtable has all of a trait's methods, also those that nothing calls.
            (_, Role::TraitImpl(_)) if is_instantiated => {
                let declarations = selection.declarations(id);
                let is_called =
                    declarations.is_empty() || declarations.iter().any(|&it| selection.has(it));
                named_if(is_called).max(if is_inside {
                    self.impl_item_need(id, parent)
                } else {
                    Need::Gone
                })
            }
            (_, Role::TraitImpl(_)) if is_inside => self.impl_item_need(id, parent),
            (_, Role::TraitImpl(_)) => Need::Gone,
            (Role::Import(import), _) => named_if(
                is_inside
                    && !selection.has(id)
                    && imports::is_wanted(self.study, selection, &self.mentions, id, import)?,
            ),
            (Role::Module, _) => named_if(is_inside && selection.mentioned.contains(&*unit.name)),
            (Role::Opaque, _) if is_inside && self.declared_by(id)?.any(is_doubted) => Need::Doubt,
            (Role::Opaque, _) if is_instantiated => Need::Named,
            (Role::Opaque, Role::Module) if keeps_hidden => Need::Named,
            (_, Role::Module | Role::InherentImpl)
                if unit.holds_impl && !selection.has(id) && (is_instantiated || keeps_hidden) =>
            {
                Need::Named
            }
            (Role::Opaque, Role::Module) if is_inside => {
                named_if(self.declared_by(id)?.any(|name| selection.mentioned.contains(name)))
            }
            (Role::Opaque, _) | (Role::Alias, Role::Trait) => named_if(is_inside),
            (_, Role::Module) if is_doubted(&unit.name) => Need::Doubt,
            (_, Role::Trait) if is_doubted(&unit.name) => Need::Doubt,
            (_, Role::InherentImpl) if is_doubted(&unit.name) && selection.can_matter(parent) => {
                Need::Doubt
            }
            (_, Role::Trait) => named_if(is_inside && self.implemented.contains(&*unit.name)),
            _ => Need::Gone,
        })
    }

    /// The names that a macro call may declare: by its arguments, and by the macro's own text.
    fn declared_by(&self, call: Id) -> Result<impl Iterator<Item = &'a str>> {
        let mut units = vec![self.selection.unit(call)];
        for Id { krate, unit } in self.selection.uses(call) {
            units.extend(
                Some(&self.study.outline(krate)?.units[unit]).filter(|it| it.role == Role::Macro),
            );
        }
        Ok(units.into_iter().flat_map(|unit| &unit.declares).map(String::as_str))
    }

    /// An impl or its item that stays needs its supertraits' impls, or its declaration.
    fn note_implied(&mut self, id: Id) {
        let selection = &self.selection;
        if !selection.has(id) {
            return;
        }
        let missing = selection.declarations(id).into_iter().filter(|&it| !selection.has(it));
        self.pending.extend(missing.map(|declaration| (declaration, Need::Named)));
        let Role::TraitImpl(header) = &selection.unit(id).role else { return };
        let mut words = vec![&*selection.unit(id).name];
        let (mut traits, mut seen) = (Vec::from_iter(selection.own_trait(id)), HashSet::new());
        while let Some(own) = traits.pop() {
            if seen.insert(own) && selection.has(own) && selection.unit(own).role == Role::Trait {
                words.extend(selection.mentions(own));
                traits.extend(selection.uses(own));
            }
        }
        let standard = STANDARD_COMPANIONS.iter().filter(|(name, _)| words.contains(name));
        words.extend(Vec::from_iter(standard.flat_map(|(_, supertraits)| *supertraits)));
        let types = Vec::from_iter(header.types.iter().map(String::as_str));
        for supertrait in &words[1..] {
            self.implied.entry(supertrait).or_default().insert(types.clone());
        }
    }

    fn is_implied(&self, id: Id) -> bool {
        let own = self.selection.types(id).unwrap_or(&[]);
        let mut implied = self.implied.get(&*self.selection.unit(id).name).into_iter().flatten();
        implied.any(|types| own.iter().all(|it| types.contains(&&**it)))
    }

    fn impl_need(&self, id: Id, header: &Header) -> Need {
        let (selection, unit) = (&self.selection, self.selection.unit(id));
        let named = selection.header(id);
        if named.is_empty() {
            // It is a gap, so rustc has not seen its header.
            return if selection.names_types(header) { Need::Doubt } else { Need::Gone };
        } else if !selection.can_matter(id) {
            let keeps_hidden = selection.plan.scope(id.krate) >= Scope::HiddenImpls;
            return if keeps_hidden && selection.can_matter_by_inference(id) {
                Need::Named
            } else {
                Need::Gone
            };
        } else if named.iter().any(|&it| selection.need(it) == Need::Doubt) {
            return Need::Doubt;
        }
        let is_called = |it: Id| {
            matches!(selection.unit(it).role, Role::Function { .. })
                && selection.declarations(it).into_iter().any(|it| selection.has(it))
        };
        let has_function = selection.children(id).any(is_called);
        let is_marker = !has_function
            && selection.own_trait(id).is_some()
            && (header.types.is_empty() || named.len() > 1);
        // These change what a move means, or matter without a method.
        let is_implicit = ["Copy", "Drop", "Send", "Sync"].contains(&&*unit.name);
        let derives_default = unit.name == "Default" && header.span.is_none();
        let is_wanted = selection.plan.scope(id.krate) > Scope::Used
            || is_implicit
            || (derives_default && selection.mentions(named[0]).contains(&"default"))
            || is_marker
            || self.is_implied(id);
        if is_wanted { Need::Named } else { Need::Gone }
    }

    fn impl_item_need(&self, id: Id, parent: Id) -> Need {
        let selection = &self.selection;
        let (unit, is_doubted) = (selection.unit(id), selection.need(parent) == Need::Doubt);
        let is_function = matches!(unit.role, Role::Function { .. });
        if let Some(declaration) =
            selection.declarations(id).into_iter().max_by_key(|&it| selection.need(it))
        {
            // An override stays even if it never runs here, or the default would silently serve.
            return match selection.need(declaration) {
                Need::Named if is_doubted => Need::Doubt,
                need => need,
            };
        }
        let standard =
            STANDARD_TRAITS.iter().find(|(name, _)| *name == selection.unit(parent).name);
        match standard.filter(|_| is_function && !selection.facts(id).is_instantiated) {
            _ if is_doubted => Need::Doubt,
            Some((_, whole)) if whole.contains(&&*unit.name) => Need::Runs,
            // `len` checks it.
            Some(_) if unit.name == "size_hint" && self.is_implied(parent) => Need::Runs,
            Some(_) if selection.plan.scope(id.krate) == Scope::Used => Need::Gone,
            _ => Need::Named,
        }
    }
}
