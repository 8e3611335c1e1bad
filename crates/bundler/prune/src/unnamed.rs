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
    let Some(parent) = selection.parent(id) else { return Need::Gone };
    if !selection.facts(id).is_on {
        return Need::Gone;
    }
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

/// Keeps an import that the code which stays may rely on. rustc does not tell which code does.
fn import_may_be_used(subject: &Subject) -> Need {
    let Subject { selection, clues, id, .. } = *subject;
    Need::Exists.only_if(
        subject.is_in_kept_parent()
            && !selection.keeps(id)
            && is_wanted(selection, &clues.mentions, id),
    )
}

/// Keeps a module whose name the code that stays mentions. For a path `a::b::f`, rustc reports only
/// the use of `f`.
fn module_is_mentioned(subject: &Subject) -> Need {
    let is_mentioned = subject.selection.mentioned.contains(&*subject.unit.name);
    Need::Exists.only_if(subject.is_in_kept_parent() && is_mentioned)
}

/// Keeps a unit whenever the trait or impl around it stays. That is for a trait's associated types,
/// which each impl of it gives, and for a macro call in a trait or an impl, which may make any of
/// its items.
fn goes_with_its_parent(subject: &Subject) -> Need {
    Need::Exists.only_if(subject.is_in_kept_parent())
}

/// Keeps a macro call or a `const _` whose content is not known, as it may make an impl that a
/// bound needs. This is only tried after narrower drafts have failed.
fn may_hide_an_impl(subject: &Subject) -> Need {
    Need::Exists.only_if(subject.extent() >= Extent::HiddenImpls)
}

/// Keeps a macro call that may declare a name which the code that stays mentions. rustc reports no
/// uses of the items that a call makes, so only their names can tell.
fn declares_a_mentioned_name(subject: &Subject) -> Need {
    Need::Exists
        .only_if(subject.is_in_kept_parent() && subject.may_declare(&subject.selection.mentioned))
}

/// Keeps a macro call that may declare a name which is mentioned by code that cannot be compiled
/// here. What the call makes is then as unchecked as that code.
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

/// Keeps an item whose name is mentioned by code that cannot be compiled here, since rustc reports
/// no uses for such code.
fn is_named_by_unchecked_code(subject: &Subject) -> Need {
    let is_named = subject.selection.unchecked_words.contains(&*subject.unit.name);
    let is_method_of_unused_type = || {
        *subject.parent_role() == Role::InherentImpl
            && !subject.selection.can_matter(subject.parent)
    };
    Need::Unchecked.only_if(is_named && !is_method_of_unused_type())
}

/// Keeps a trait's item if an impl inside a macro or a function may give it. Such an impl is not
/// pruned, and would not compile with an item that its trait has lost.
fn is_named_by_a_hidden_impl(subject: &Subject) -> Need {
    let is_in_kept_trait = *subject.parent_role() == Role::Trait && subject.is_in_kept_parent();
    Need::Exists
        .only_if(is_in_kept_trait && subject.clues.in_hidden_impls.contains(&*subject.unit.name))
}
