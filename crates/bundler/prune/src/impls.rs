//! The rules that keep trait impls and their items. No code names those, so rustc reports no use of
//! them.
//!
//! Most impls that stay do so through [`is_called`]: rustc has made code for one of their methods,
//! and a method keeps the impl around it.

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
    // An impl's header always names a trait or a type of the program's, and rustc reports that use.
    // If it has reported none, the impl did not compile here.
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

/// Keeps an impl that does not compile here, if the code that stays mentions all its types. rustc
/// reports no uses in such an impl, so only the words of its header can be compared.
fn is_uncheckable_for_mentioned_types(&Subject { selection, id, .. }: &Subject) -> Need {
    let mut types = selection.types(id).into_iter().flatten();
    let is_shape = |word: &str| !word.starts_with(char::is_alphabetic);
    Need::Unchecked.only_if(types.all(|it| is_shape(it) || selection.mentioned.contains(&**it)))
}

/// Keeps an `impl Trait<A> for B` although no code names `A`, since type inference may pick `A`
/// from that impl alone. This is only tried after narrower drafts have failed.
fn may_be_picked_by_inference(subject: &Subject) -> Need {
    Need::Exists.only_if(
        subject.extent() >= Extent::HiddenImpls
            && subject.selection.can_matter_by_inference(subject.id),
    )
}

/// Keeps an impl of a trait or a type that is used by code which cannot be compiled here. Nothing
/// tells which impls that code needs.
fn is_for_unchecked_code(&Subject { selection, id, .. }: &Subject) -> Need {
    Need::Unchecked
        .only_if(selection.header_units(id).iter().any(|&it| selection.need(it) == Need::Unchecked))
}

/// Keeps every impl, once a draft has failed to work without those that never run.
fn all_impls_stay(subject: &Subject) -> Need {
    Need::Exists.only_if(subject.extent() >= Extent::AllImpls)
}

/// Keeps the impls that matter although no method of theirs is called: `Copy` changes what a move
/// does, `Drop` runs unasked, and `Send` and `Sync` are only bounds.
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

/// Keeps an impl of one of the program's own traits of which no method is used, as such a trait can
/// only be there for a bound. The impl is small, so it stays at once if it is a blanket impl, or is
/// for one of the program's types.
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

/// Keeps an empty impl of a trait such as `FusedIterator`. std runs other code for a type that has
/// such a marker, and the comparison would not see that. `Eq` and the [`STANDARD_TRAITS`] are known
/// not to be such markers.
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

/// Keeps a method of an impl if rustc has made code for it. A `dyn Trait` makes code for all its
/// methods, called or not, so some code must also use the method's declaration in the trait. For a
/// trait that is not the program's, that cannot be known, and the code alone counts.
fn is_called(subject: &Subject) -> Need {
    let declaration_is_used = || {
        let declarations = subject.selection.declarations(subject.id);
        declarations.is_empty() || declarations.iter().any(|&it| subject.selection.keeps(it))
    };
    Need::Exists.only_if(subject.is_instantiated() && declaration_is_used())
}

/// Keeps an impl's item if the trait keeps its declaration. That holds also for an override that
/// never runs here, since without it the trait's default would silently be used.
fn follows_its_declaration(&Subject { selection, id, parent, .. }: &Subject) -> Need {
    let declared = selection.declarations(id).into_iter().map(|it| selection.need(it)).max();
    match (declared, selection.need(parent)) {
        (None, _) | (_, Need::Gone) => Need::Gone,
        (Some(Need::Exists), Need::Unchecked) => Need::Unchecked,
        (Some(need), _) => need,
    }
}

/// Keeps the items of an impl of a trait that is std's or the judge's, as such a trait is not
/// pruned. Only for the [`STANDARD_TRAITS`] is it known which methods are optional, and those go if
/// they never run.
fn is_for_a_foreign_trait(subject: &Subject) -> Need {
    let Subject { selection, clues, id, unit, parent } = *subject;
    if !subject.is_in_kept_parent() || !selection.declarations(id).is_empty() {
        return Need::Gone;
    } else if selection.need(parent) == Need::Unchecked {
        return Need::Unchecked;
    }
    let is_idle_method = matches!(unit.role, Role::Function { .. }) && !subject.is_instantiated();
    let standard = STANDARD_TRAITS.iter().find(|(name, _)| *name == selection.unit(parent).name);
    let Some((_, required)) = standard else { return Need::Exists };
    if !is_idle_method {
        return Need::Exists;
    }
    if required.contains(&&*unit.name) || clues.supertraits.require(&unit.name, selection, parent) {
        Need::KeepsBody
    } else {
        Need::Exists.only_if(subject.extent() > Extent::Used)
    }
}
