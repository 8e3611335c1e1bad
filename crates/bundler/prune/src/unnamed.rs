//! The rules that keep a unit although rustc has reported no use of it.
//!
//! Each kind of unit has its own rules. The unit gets the highest need that one of them gives, so their
//! order does not matter. The rules for trait impls and their items are in [`impls`](crate::impls).

use crate::impls::{IMPL_ITEM_RULES, rules_for_impl};
use crate::imports::is_wanted;
use crate::keep::Extent;
use crate::selection::{Need, Selection};
use crate::study::{Role, UnitId};
use crate::subject::{Clues, Rule, Subject, has_instantiated_code};

pub fn need_by_rules(selection: &Selection, clues: &Clues, id: UnitId) -> Need {
    let Some(parent) = selection.parent(id).filter(|_| selection.facts(id).is_on) else {
        return Need::Gone;
    };
    let subject = Subject { selection, clues, id, unit: selection.unit(id), parent };
    let rules: &[Rule] = match (&subject.unit.role, subject.parent_role()) {
        (Role::TraitImpl(_), _) => rules_for_impl(&subject),
        (_, Role::TraitImpl(_)) => IMPL_ITEM_RULES,
        (Role::Import(_), _) => &[import_may_be_used],
        (Role::Module, _) => &[module_is_mentioned],
        (Role::Opaque, Role::Module) => &[
            has_instantiated_code,
            may_hide_an_impl,
            declares_a_mentioned_name,
            declares_for_unchecked_code,
        ],
        (Role::Opaque, _) => &[
            has_instantiated_code,
            goes_with_its_parent,
            holds_an_impl,
            declares_for_unchecked_code,
        ],
        (Role::Alias, Role::Trait) => &[goes_with_its_parent],
        _ => &[holds_an_impl, is_named_by_unchecked_code, is_named_by_a_hidden_impl],
    };
    rules.iter().map(|rule| rule(&subject)).max().unwrap_or(Need::Gone)
}

/// rustc does not tell who goes through an import.
fn import_may_be_used(subject: &Subject) -> Need {
    let Subject { selection, clues, id, .. } = *subject;
    Need::Exists.only_if(
        subject.is_in_kept_parent()
            && !selection.keeps(id)
            && is_wanted(selection, &clues.mentions, id),
    )
}

/// rustc does not report the modules that a path goes through.
fn module_is_mentioned(subject: &Subject) -> Need {
    let is_mentioned = subject.selection.mentioned.contains(&*subject.unit.name);
    Need::Exists.only_if(subject.is_in_kept_parent() && is_mentioned)
}

/// Each impl of a trait gives its associated types, and a macro call in a trait or an impl may make
/// any of its items.
fn goes_with_its_parent(subject: &Subject) -> Need {
    Need::Exists.only_if(subject.is_in_kept_parent())
}

/// A macro call or a `const _` that is not taken apart may make an impl that a bound needs.
fn may_hide_an_impl(subject: &Subject) -> Need {
    Need::Exists.only_if(subject.extent() >= Extent::HiddenImpls)
}

/// The items that a macro call makes have no marks, so only their names show a use.
fn declares_a_mentioned_name(subject: &Subject) -> Need {
    Need::Exists
        .only_if(subject.is_in_kept_parent() && subject.may_declare(&subject.selection.mentioned))
}

/// What a gap may get from a macro call is as unchecked as the gap.
fn declares_for_unchecked_code(subject: &Subject) -> Need {
    let words = &subject.selection.unchecked_words;
    Need::Unchecked.only_if(subject.is_in_kept_parent() && subject.may_declare(words))
}

/// An impl inside a function or a constant applies everywhere, even if nothing uses that item.
fn holds_an_impl(subject: &Subject) -> Need {
    let can_go_alone = matches!(subject.parent_role(), Role::Module | Role::InherentImpl);
    let may_matter = subject.is_instantiated() || subject.extent() >= Extent::HiddenImpls;
    Need::Exists.only_if(subject.unit.holds_impl && can_go_alone && may_matter)
}

/// rustc reports no uses for a gap, so it may use whatever has the name of one of its words.
fn is_named_by_unchecked_code(subject: &Subject) -> Need {
    let is_named = subject.selection.unchecked_words.contains(&*subject.unit.name);
    let is_method_of_unused_type = || {
        *subject.parent_role() == Role::InherentImpl
            && !subject.selection.can_matter(subject.parent)
    };
    Need::Unchecked.only_if(is_named && !is_method_of_unused_type())
}

/// An impl in a macro or a function is not pruned, so its trait must keep the items that it gives.
fn is_named_by_a_hidden_impl(subject: &Subject) -> Need {
    let is_in_kept_trait = *subject.parent_role() == Role::Trait && subject.is_in_kept_parent();
    Need::Exists
        .only_if(is_in_kept_trait && subject.clues.in_hidden_impls.contains(&*subject.unit.name))
}
