//! What a rule is asked about, and what it can look at.

use crate::imports::Mentions;
use crate::keep::Extent;
use crate::selection::{Need, Selection};
use crate::study::{Role, Unit, UnitId};
use crate::supertraits::Supertraits;
use std::collections::HashSet;

pub type Rule = fn(&Subject) -> Need;

/// What the rules know of the code that stays, beyond the [`Selection`].
#[derive(Default)]
pub struct Clues<'a> {
    pub mentions: Mentions<'a>,
    pub supertraits: Supertraits<'a>,
    /// The words of code that may hold an impl which is no unit, such as one in a macro.
    pub in_hidden_impls: HashSet<&'a str>,
}

impl<'a> Clues<'a> {
    /// Notes the `words` of a unit that stays.
    pub fn note_words(&mut self, selection: &Selection, id: UnitId, words: &[&'a str]) {
        if selection.unit(id).role == Role::Opaque
            || (words.contains(&"impl") && words.contains(&"for"))
        {
            self.in_hidden_impls.extend(words);
        }
        self.mentions.note(selection.study.outline(id.krate), id, words);
    }
}

/// The unit that a rule is asked about.
pub struct Subject<'a> {
    pub selection: &'a Selection<'a>,
    pub clues: &'a Clues<'a>,
    pub id: UnitId,
    pub unit: &'a Unit,
    pub parent: UnitId,
}

impl Subject<'_> {
    pub fn is_in_kept_parent(&self) -> bool {
        self.selection.keeps(self.parent)
    }

    pub fn is_instantiated(&self) -> bool {
        self.selection.facts(self.id).is_instantiated
    }

    pub fn extent(&self) -> Extent {
        self.selection.keep.extent
    }

    pub fn parent_role(&self) -> &Role {
        &self.selection.unit(self.parent).role
    }

    /// Whether this unit, which is a macro call, may declare an item with one of the `names`. That
    /// is judged by its arguments, and by the text of the macro.
    pub fn may_declare(&self, names: &HashSet<&str>) -> bool {
        let used = self.selection.uses(self.id).map(|id| self.selection.study.unit(id));
        let units = [self.unit].into_iter().chain(used.filter(|unit| unit.role == Role::Macro));
        units.flat_map(|unit| &unit.declares).any(|name| names.contains(&**name))
    }
}

/// Keeps a derive or a macro call if rustc has made code for something that it generates. An impl
/// that is written by hand does not need this rule: it stays because one of its methods does.
pub fn has_instantiated_code(subject: &Subject) -> Need {
    Need::Exists.only_if(subject.is_instantiated())
}
