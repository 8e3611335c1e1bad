//! The rules that keep trait impls and their items. No code names those, so rustc reports no use.
//!
//! Most impls that stay do so through [`is_called`]: a method is instantiated, and keeps its parent.

use crate::keep::Extent;
use crate::selection::Need;
use crate::study::{Role, UnitId};
use crate::subject::{Rule, Subject, has_instantiated_code};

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

pub fn rules_for_impl(&Subject { selection, id, .. }: &Subject) -> &'static [Rule] {
    // By the orphan rule a header names something of the program's, and rustc reports that use. So an
    // empty header is that of a gap.
    if selection.header_units(id).is_empty() {
        &[has_instantiated_code, is_uncheckable_for_mentioned_types]
    } else if !selection.can_matter(id) {
        &[has_instantiated_code, may_be_picked_by_inference]
    } else {
        &[
            has_instantiated_code,
            is_for_unchecked_code,
            all_impls_stay,
            changes_meaning_silently,
            has_a_default_variant,
            is_a_marker,
            is_a_foreign_marker,
            is_for_a_supertrait,
        ]
    }
}

/// rustc reports nothing in the header of an impl that is a gap, so the header's words must do.
fn is_uncheckable_for_mentioned_types(&Subject { selection, id, .. }: &Subject) -> Need {
    let mut types = selection.types(id).into_iter().flatten();
    let is_shape = |word: &str| !word.starts_with(char::is_alphabetic);
    Need::Unchecked.only_if(types.all(|it| is_shape(it) || selection.mentioned.contains(&**it)))
}

/// Inference may pick a type that nothing names, because it is the trait's argument in an impl.
fn may_be_picked_by_inference(subject: &Subject) -> Need {
    Need::Exists.only_if(
        subject.extent() >= Extent::HiddenImpls
            && subject.selection.can_matter_by_inference(subject.id),
    )
}

/// A gap may use any impl of the traits and types that it leads to.
fn is_for_unchecked_code(&Subject { selection, id, .. }: &Subject) -> Need {
    Need::Unchecked
        .only_if(selection.header_units(id).iter().any(|&it| selection.need(it) == Need::Unchecked))
}

/// A draft has failed without the idle impls.
fn all_impls_stay(subject: &Subject) -> Need {
    Need::Exists.only_if(subject.extent() >= Extent::AllImpls)
}

/// These traits change what a move means, or matter without a call of a method.
fn changes_meaning_silently(subject: &Subject) -> Need {
    Need::Exists.only_if(["Copy", "Drop", "Send", "Sync"].contains(&&*subject.unit.name))
}

/// An enum's `#[default]` does not compile without the derive.
fn has_a_default_variant(&Subject { selection, unit, parent, .. }: &Subject) -> Need {
    let is_derive = selection.unit(parent).role == Role::Data;
    Need::Exists.only_if(
        is_derive && unit.name == "Default" && selection.mentions(parent).contains(&"default"),
    )
}

/// An impl of one of the program's traits with no method in use can only be there for a bound. It is
/// small, so it is kept at once if it is for any type, or for one of the program's.
fn is_a_marker(&Subject { selection, id, .. }: &Subject) -> Need {
    let is_used_method = |item: UnitId| {
        matches!(selection.unit(item).role, Role::Function { .. })
            && selection.declarations(item).into_iter().any(|it| selection.keeps(it))
    };
    let is_blanket = selection.types(id).is_some_and(<[_]>::is_empty);
    Need::Exists.only_if(
        selection.own_trait(id).is_some()
            && !selection.children(id).any(is_used_method)
            && (is_blanket || selection.header_units(id).len() > 1),
    )
}

/// std runs other code for a type that has a marker such as `FusedIterator`, and no comparison sees that.
/// The empty impls of the traits that are known here are no such markers, or are companions.
fn is_a_foreign_marker(&Subject { selection, id, unit, .. }: &Subject) -> Need {
    let is_known = unit.name == "Eq" || STANDARD_TRAITS.iter().any(|(name, _)| *name == unit.name);
    let is_derive = matches!(&unit.role, Role::TraitImpl(header) if header.span.is_none());
    let is_empty = unit.children.is_empty() && !is_derive;
    Need::Exists.only_if(is_empty && !is_known && selection.own_trait(id).is_none())
}

/// An impl does not compile without those of its supertraits.
fn is_for_a_supertrait(&Subject { selection, clues, id, unit, .. }: &Subject) -> Need {
    Need::Exists.only_if(clues.supertraits.require(&unit.name, selection, id))
}

pub const IMPL_ITEM_RULES: &[Rule] = &[is_called, follows_its_declaration, is_for_a_foreign_trait];

/// A vtable instantiates all of a trait's methods, so one counts as called only if its declaration is
/// used too. Of a foreign trait that cannot be known.
fn is_called(subject: &Subject) -> Need {
    let declaration_is_used = || {
        let declarations = subject.selection.declarations(subject.id);
        declarations.is_empty() || declarations.iter().any(|&it| subject.selection.keeps(it))
    };
    Need::Exists.only_if(subject.is_instantiated() && declaration_is_used())
}

/// An impl must have the items that its trait keeps. An override stays even if it never runs here,
/// or the default would silently serve.
fn follows_its_declaration(&Subject { selection, id, parent, .. }: &Subject) -> Need {
    let declared = selection.declarations(id).into_iter().map(|it| selection.need(it)).max();
    match (declared, selection.need(parent)) {
        (None, _) | (_, Need::Gone) => Need::Gone,
        (Some(Need::Exists), Need::Unchecked) => Need::Unchecked,
        (Some(need), _) => need,
    }
}

/// A trait of std's or of the judge's is not pruned, so its impls keep all their items. Only of the
/// [`STANDARD_TRAITS`] is it known which methods are optional.
fn is_for_a_foreign_trait(subject: &Subject) -> Need {
    let Subject { selection, clues, id, unit, parent } = *subject;
    if !subject.is_in_kept_parent() || !selection.declarations(id).is_empty() {
        return Need::Gone;
    } else if selection.need(parent) == Need::Unchecked {
        return Need::Unchecked;
    }
    let is_idle_method = matches!(unit.role, Role::Function { .. }) && !subject.is_instantiated();
    let standard = STANDARD_TRAITS.iter().find(|(name, _)| *name == selection.unit(parent).name);
    let Some((_, required)) = standard.filter(|_| is_idle_method) else { return Need::Exists };
    if required.contains(&&*unit.name) || clues.supertraits.require(&unit.name, selection, parent) {
        Need::KeepsBody
    } else {
        Need::Exists.only_if(subject.extent() > Extent::Used)
    }
}
