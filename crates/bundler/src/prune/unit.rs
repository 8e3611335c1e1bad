//! The pieces that can be removed one by one.

use crate::source::{Source, Span, list_deletions};
use crate::syntax::{Def, ModuleId, Scopes, UseTree};
use std::collections::{BTreeSet, HashMap, HashSet};

/// An index into [`Units::all`].
pub type UnitId = usize;
/// The units that stay.
pub type Selection = BTreeSet<UnitId>;
pub type Names<'t> = HashSet<&'t str>;

pub enum Role<'t> {
    Module,
    /// A struct, enum or union.
    Data,
    Trait,
    /// An alias, constant or static, free or in an inherent impl.
    Named,
    /// A function, free or in an inherent impl.
    Function,
    /// A `macro_rules!`, and where its bare name calls it.
    Macro {
        scope: Span,
    },
    InherentImpl,
    TraitItem {
        is_function: bool,
        has_default: bool,
    },
    /// A trait impl, or one trait of a `#[derive]`. Its name is the trait's.
    TraitImpl {
        is_local: bool,
    },
    ImplItem {
        is_function: bool,
    },
    /// One leaf of a `use`, with what its path ends at and goes through. A glob has no name.
    Import {
        is_public: bool,
        targets: Vec<Def>,
        through: Vec<Def>,
    },
    /// A macro call or a block whose items are not taken apart.
    Opaque {
        declares: Names<'t>,
        implements: Names<'t>,
        words: Names<'t>,
    },
    /// It stays for as long as its parent does.
    Attached,
}

pub struct Unit<'t> {
    pub role: Role<'t>,
    pub name: &'t str,
    pub span: Span,
    /// The offset that definitions and lints identify it by.
    pub anchor: usize,
    pub parent: Option<UnitId>,
    pub children: Vec<UnitId>,
    pub module: ModuleId,
    /// The `macro_rules!` in whose body it stands, for all of that macro's expansions.
    pub template: Option<UnitId>,
    /// The anchors of what it is pointless without: an impl's trait, then its types.
    pub requires: Vec<usize>,
    pub mentions: Names<'t>,
    /// It is the solution's own, or the linker uses it.
    pub is_pinned: bool,
}

/// How to delete units.
pub enum Removal<'t> {
    /// A span that goes when all of these units do.
    Whole(Vec<UnitId>, Span),
    Use(UseTree<'t>, Span),
    /// The units of a comma-separated list, when some of them stay.
    List(Vec<UnitId>),
}

pub struct Units<'t> {
    pub all: Vec<Unit<'t>>,
    pub source: &'t Source,
    pub scopes: Scopes<'t>,
    pub by_anchor: HashMap<usize, UnitId>,
    pub removals: Vec<Removal<'t>>,
    pub by_mention: HashMap<&'t str, Vec<UnitId>>,
    /// The names of the types and traits that the program itself declares.
    pub own_types: Names<'t>,
}

impl Units<'_> {
    pub fn at(&self, anchor: usize) -> Option<UnitId> {
        self.by_anchor.get(&anchor).copied()
    }

    pub fn of(&self, def: Def) -> Option<UnitId> {
        match def {
            Def::Module(module) => self.at(self.scopes.modules[module].body?.span.start),
            Def::Type(anchor) | Def::Value(anchor) | Def::Macro(anchor) => self.at(anchor),
            Def::ProcMacro | Def::Unknown => None,
        }
    }

    pub fn mentioning(&self, name: &str) -> &[UnitId] {
        self.by_mention.get(name).map_or(&[], Vec::as_slice)
    }

    /// The item of the program's own trait that an impl's item implements.
    pub fn declaration(&self, unit: &Unit) -> Option<UnitId> {
        let parent = &self.all[unit.parent?];
        let own_trait = parent
            .requires
            .first()
            .filter(|_| matches!(parent.role, Role::TraitImpl { is_local: true }))?;
        self.all[self.at(*own_trait)?]
            .children
            .iter()
            .copied()
            .find(|&item| self.all[item].name == unit.name)
    }

    /// Where a unit's code may end up: for a macro and what is in its body, wherever it is in scope.
    pub fn area(&self, id: UnitId) -> &Span {
        match &self.all[self.all[id].template.unwrap_or(id)].role {
            Role::Macro { scope } => scope,
            _ => &self.all[id].span,
        }
    }

    pub fn required_by(&self, unit: &Unit) -> impl Iterator<Item = UnitId> {
        unit.requires.iter().filter_map(|&anchor| self.at(anchor))
    }

    /// The innermost item around an offset, and all that it holds.
    pub fn governed_by(&self, offset: usize) -> Vec<UnitId> {
        let imports = self.removals.iter().filter_map(|removal| {
            if let Removal::Use(_, span) = removal { Some(span) } else { None }
        });
        let around = self
            .all
            .iter()
            .map(|unit| &unit.span)
            .chain(imports)
            .filter(|span| span.contains(&offset));
        let Some(item) = around.min_by_key(|span| span.len()) else { return Vec::new() };
        (0..self.all.len()).filter(|&id| item.contains(&self.all[id].anchor)).collect()
    }

    /// What to delete so that just the selection is left.
    pub fn deletions(&self, kept: &Selection) -> Vec<Span> {
        let any_stays = |ids: &[UnitId]| ids.iter().any(|id| kept.contains(id));
        let spans = |removal: &Removal| match removal {
            Removal::Whole(ids, span) if !any_stays(ids) => vec![span.clone()],
            Removal::List(ids) if any_stays(ids) => list_deletions(&Vec::from_iter(
                ids.iter().map(|id| (self.all[*id].span.clone(), !kept.contains(id))),
            )),
            Removal::Use(tree, span) => {
                let is_dropped = |anchor| self.at(anchor).is_some_and(|id| !kept.contains(&id));
                tree.deletions(&is_dropped).unwrap_or(vec![span.clone()])
            }
            _ => Vec::new(),
        };
        self.removals.iter().flat_map(spans).collect()
    }
}
