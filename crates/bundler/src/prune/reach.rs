//! Works out which units the solution reaches.

use super::executed::Executed;
use super::unit::{Names, Role, Selection, Unit, UnitId, Units};
use crate::source::overlap;
use crate::syntax::Def;
use std::collections::{HashMap, HashSet};

/// What rustc has told about the units.
#[derive(Clone, Default)]
pub struct Evidence {
    /// They have code in the compiled program.
    pub executed: Executed,
    /// A lint calls them unused.
    pub unused: HashSet<UnitId>,
    /// They are under a `cfg` that no trial covers, so only names can tell what they use.
    pub unchecked: HashSet<UnitId>,
    /// A trial without them failed.
    pub needed: HashSet<UnitId>,
}

/// With no evidence, this keeps all that could matter under any `cfg`: whatever has a name that
/// kept code mentions, and every impl of a kept type. With evidence it is a guess, to be checked.
pub fn reach(units: &Units, evidence: Option<&Evidence>) -> Selection {
    let mut reach = Reach::new(units, evidence);
    loop {
        let mut grew = false;
        for id in 0..units.all.len() {
            grew |= reach.inherit_doubt(id);
            if !reach.is_kept[id] && reach.is_wanted(id) {
                reach.keep(id);
                grew = true;
            }
        }
        if !grew {
            return (0..units.all.len()).filter(|&id| reach.is_kept[id]).collect();
        }
    }
}

struct Reach<'a> {
    units: &'a Units<'a>,
    evidence: Option<&'a Evidence>,
    is_kept: Vec<bool>,
    /// Whether a unit is judged by names alone.
    is_unchecked: Vec<bool>,
    /// For each name, the kept units that mention it.
    mentioners: HashMap<&'a str, Vec<UnitId>>,
}

impl<'a> Reach<'a> {
    fn new(units: &'a Units<'a>, evidence: Option<&'a Evidence>) -> Reach<'a> {
        let is_unchecked = (0..units.all.len())
            .map(|id| evidence.is_none_or(|evidence| evidence.unchecked.contains(&id)))
            .collect();
        Reach {
            units,
            evidence,
            is_kept: vec![false; units.all.len()],
            is_unchecked,
            mentioners: HashMap::new(),
        }
    }

    fn keep(&mut self, id: UnitId) {
        if std::mem::replace(&mut self.is_kept[id], true) {
            return;
        }
        let (units, unit) = (self.units, &self.units.all[id]);
        unit.mentions.iter().for_each(|name| self.mentioners.entry(name).or_default().push(id));
        units
            .required_by(unit)
            .chain(unit.parent)
            .chain(self.units.declaration(unit))
            .for_each(|other| self.keep(other));
    }

    /// What unchecked code names may be used by it, whatever the trials say. Returns whether that is news.
    fn inherit_doubt(&mut self, id: UnitId) -> bool {
        let unit = &self.units.all[id];
        let is_named = |name: &str| self.is_mentioned(name, |by| self.is_unchecked[by]);
        let items = unit
            .children
            .iter()
            .filter(|_| matches!(unit.role, Role::TraitImpl { .. } | Role::Trait));
        let is_news = !self.is_unchecked[id]
            && !unit.is_pinned
            && !self.is_executed(id)
            && (items.map(|&item| self.units.all[item].name).any(is_named)
                || (!matches!(unit.role, Role::TraitImpl { .. }) && is_named(unit.name)));
        self.is_unchecked[id] |= is_news;
        is_news
    }

    fn is_wanted(&self, id: UnitId) -> bool {
        let unit = &self.units.all[id];
        if unit.is_pinned || self.evidence.is_some_and(|evidence| evidence.needed.contains(&id)) {
            return true;
        }
        // Whatever a lint says: it may speak of one expansion of a macro, or of a vtable's entry.
        if self.is_executed(id)
            && (!self.is_unused(id)
                || unit.template.is_some()
                || !matches!(unit.role, Role::Function))
        {
            return true;
        }
        if self.is_unused(id) {
            return false;
        }
        let by_names = self.is_unchecked[id];
        let parent_is_kept = unit.parent.is_none_or(|parent| self.is_kept[parent]);
        let is_wanted = match &unit.role {
            // In a macro's body it may have items that are no units, such as `fn $name`.
            Role::InherentImpl => unit.template.is_some(),
            Role::Attached => parent_is_kept,
            Role::Data | Role::Trait | Role::Named => {
                self.is_mentioned(unit.name, |by| by_names || self.may_mean(by, id))
            }
            Role::Macro { .. } => {
                self.is_mentioned(unit.name, |by| by_names || self.may_call_macro(by, id))
            }
            // A method can be called with no word of its trait, but then one of its impls is executed.
            Role::TraitItem { is_function, .. } => {
                (by_names || parent_is_kept)
                    && self.is_mentioned(unit.name, |by| {
                        by_names || !is_function || self.may_call_anything(by)
                    })
            }
            Role::Module => self.is_mentioned(unit.name, |by| match &self.units.all[by].role {
                Role::Import { through, .. } => {
                    by_names || through.iter().any(|&def| self.units.of(def) == Some(id))
                }
                _ => by_names,
            }),
            Role::Function => {
                self.is_mentioned(unit.name, |by| by_names || self.may_call_anything(by))
            }
            Role::TraitImpl { is_local } => {
                by_names || self.matters_without_running(unit, *is_local)
            }
            Role::ImplItem { is_function } => {
                parent_is_kept && self.is_impl_item_wanted(unit, *is_function && !by_names)
            }
            Role::Import { is_public, targets, .. } => {
                self.is_import_wanted(unit, *is_public || parent_is_kept, *is_public, targets)
            }
            Role::Opaque { declares, words, .. } => {
                self.is_opaque_wanted(unit, by_names, declares, words)
            }
        };
        is_wanted
            && self.units.required_by(unit).chain(unit.template).all(|other| self.is_kept[other])
    }

    fn is_mentioned(&self, name: &str, counts: impl Fn(UnitId) -> bool) -> bool {
        self.mentioners.get(name).is_some_and(|mentioners| mentioners.iter().any(|&by| counts(by)))
    }

    fn is_executed(&self, id: UnitId) -> bool {
        self.evidence.is_some_and(|evidence| evidence.executed.contains(&id))
    }

    /// What an executed function calls is itself executed. Of other code the IR tells nothing.
    fn may_call_anything(&self, id: UnitId) -> bool {
        let unit = &self.units.all[id];
        match unit.role {
            Role::Function | Role::TraitItem { .. } | Role::ImplItem { .. } => {
                !self.is_executed(id)
            }
            Role::Data => false,
            _ => true,
        }
    }

    /// Whether a unit that has the name of `id` may mean that one, and not another of the name.
    fn may_mean(&self, by: UnitId, id: UnitId) -> bool {
        let (user, name) = (&self.units.all[by], self.units.all[id].name);
        let meanings = match &user.role {
            Role::Import { through, .. } => through.clone(),
            _ if self.units.source.text[user.span.clone()].contains(&format!("::{name}")) => {
                return true;
            }
            _ => self.units.scopes.lookup(user.module, name),
        };
        meanings.is_empty()
            || meanings.iter().any(|&def| self.units.of(def).is_none_or(|meant| meant == id))
    }

    /// Libraries reuse a macro's name in several modules, and for functions too.
    fn may_call_macro(&self, by: UnitId, id: UnitId) -> bool {
        let (user, name) = (&self.units.all[by], self.units.all[id].name);
        let is_function =
            matches!(user.role, Role::Function | Role::TraitItem { .. } | Role::ImplItem { .. });
        let has_call = || self.units.source.text[user.span.clone()].contains(&format!("{name}!"));
        overlap(self.units.area(by), self.units.area(id)) && (!is_function || has_call())
    }

    fn is_unused(&self, id: UnitId) -> bool {
        let mut enclosing = std::iter::successors(Some(id), |&id| self.units.all[id].parent);
        self.evidence.is_some_and(|evidence| {
            enclosing.any(|id| {
                evidence.unused.contains(&id)
                    && !evidence.needed.contains(&id)
                    && !self.is_unchecked[id]
            })
        })
    }

    /// `Copy` changes what moves mean, and constants and markers work at compile time.
    fn matters_without_running(&self, unit: &Unit, is_local: bool) -> bool {
        let roles = || unit.children.iter().map(|&child| &self.units.all[child].role);
        let is_copy = |&other: &UnitId| {
            let other = &self.units.all[other];
            other.name == "Copy"
                && other.requires == unit.requires
                && other.template == unit.template
        };
        let has_constant =
            roles().any(|role| matches!(role, Role::ImplItem { is_function: false }));
        let has_function = roles().any(|role| matches!(role, Role::ImplItem { is_function: true }));
        (is_local && (has_constant || !has_function))
            || (matches!(unit.name, "Copy" | "Clone")
                && self.units.mentioning("Copy").iter().any(is_copy))
    }

    fn is_impl_item_wanted(&self, unit: &Unit, can_be_judged: bool) -> bool {
        let may_be_override = match self.units.declaration(unit) {
            Some(declaration) if !self.is_kept[declaration] => return false,
            Some(declaration) => {
                matches!(
                    self.units.all[declaration].role,
                    Role::TraitItem { has_default: true, .. }
                )
            }
            // Of the standard traits' required methods, at least one runs whenever any method does.
            None => unit.parent.is_some_and(|parent| {
                self.units.all[parent].children.iter().any(|&sibling| self.is_executed(sibling))
            }),
        };
        !can_be_judged || !may_be_override
    }

    /// By names alone, it may hold an impl for any of the program's types or traits that it names.
    fn is_opaque_wanted(
        &self,
        unit: &Unit,
        by_names: bool,
        declares: &Names,
        words: &Names,
    ) -> bool {
        let is_used = |name: &&str| {
            self.is_mentioned(name, |by| {
                by_names || name.starts_with(char::is_uppercase) || self.may_call_anything(by)
            })
        };
        let is_in_impl = !unit.requires.is_empty();
        let is_related =
            |word: &&str| (is_in_impl || self.units.own_types.contains(word)) && is_used(word);
        declares.iter().any(is_used) || (by_names && words.iter().any(is_related))
    }

    fn is_import_wanted(
        &self,
        unit: &Unit,
        can_be_seen: bool,
        is_public: bool,
        targets: &[Def],
    ) -> bool {
        let own: Vec<UnitId> = targets.iter().filter_map(|&def| self.units.of(def)).collect();
        if unit.name.is_empty() {
            return can_be_seen
                && (own.is_empty() || own.iter().any(|&target| self.is_kept[target]));
        }
        if !own.is_empty() && own.iter().all(|&target| self.is_unused(target)) {
            return false;
        }
        // An imported macro may be expanded anywhere, but most are used where they are in scope.
        let module = unit.parent.map_or(&(0..usize::MAX), |module| &self.units.all[module].span);
        let is_macro = |id: UnitId| *self.units.area(id) != self.units.all[id].span;
        let is_inside = |id: UnitId| {
            overlap(self.units.area(id), module)
                || (is_macro(id) && (self.evidence.is_none() || self.is_unchecked[id]))
        };
        let leads_elsewhere = |by: UnitId| {
            self.evidence.is_some()
                && !own.is_empty()
                && !own.iter().any(|&target| {
                    self.units.all[target].name != unit.name || self.may_mean(by, target)
                })
        };
        let can_see = |by: UnitId| (is_public || is_inside(by)) && !leads_elsewhere(by);
        // A trait's import gives its methods without being named. One that only dropped code names is
        // more likely a type's.
        let may_be_trait = || match own[..] {
            [] => {
                let mut users = self.units.mentioning(unit.name).iter();
                let mut is_named = || {
                    users.any(|&other| {
                        is_inside(other)
                            && !matches!(self.units.all[other].role, Role::Import { .. })
                    })
                };
                let is_type =
                    unit.mentions.iter().any(|segment| segment.starts_with(char::is_uppercase));
                is_type && (self.evidence.is_none() || unit.name == "_" || !is_named())
            }
            _ => own.iter().any(|&target| {
                self.is_kept[target] && matches!(self.units.all[target].role, Role::Trait)
            }),
        };
        (unit.name != "_" && self.is_mentioned(unit.name, can_see))
            || (can_be_seen && may_be_trait())
    }
}
