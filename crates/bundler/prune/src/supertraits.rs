//! The impls that other impls need beside them.

use crate::selection::Selection;
use crate::study::{Role, UnitId};
use std::collections::{HashMap, HashSet};

/// For some standard traits, the other impls or methods that must stay with an impl of that trait.
/// Most are its supertraits. `Eq` stays with `PartialEq` because it changes how an `Rc` is
/// compared. `size_hint` stays with `ExactSizeIterator` because `len` asserts that it is exact,
/// which the default is not.
const STANDARD_COMPANIONS: [(&str, &[&str]); 11] = [
    ("Copy", &["Clone"]),
    ("DerefMut", &["Deref"]),
    ("DoubleEndedIterator", &["Iterator"]),
    ("Eq", &["PartialEq"]),
    ("Error", &["Debug", "Display"]),
    ("ExactSizeIterator", &["Iterator", "size_hint"]),
    ("FusedIterator", &["Iterator"]),
    ("IndexMut", &["Index"]),
    ("Ord", &["Eq", "PartialOrd", "PartialEq"]),
    ("PartialEq", &["Eq"]),
    ("PartialOrd", &["PartialEq"]),
];

/// For each trait's name, the types for which that trait is needed as a supertrait of an impl that
/// stays. `impl Ord for S` gives `Eq` the entry `[S]`.
#[derive(Default)]
pub struct Supertraits<'a>(HashMap<&'a str, HashSet<Vec<&'a str>>>);

impl<'a> Supertraits<'a> {
    /// If the kept unit `id` is a trait impl, notes the supertraits that its types must have too.
    /// For one of the program's own traits, each word in that trait's header is taken for a
    /// supertrait.
    pub fn note(&mut self, selection: &Selection<'a>, id: UnitId) {
        let Some(types) = selection.types(id) else { return };
        let mut pending = Vec::from_iter(selection.own_trait(id));
        let mut seen = HashSet::new();
        let mut supertraits = Vec::new();
        while let Some(own) = pending.pop() {
            if seen.insert(own) && selection.keeps(own) && selection.unit(own).role == Role::Trait {
                supertraits.extend(selection.mentions(own));
                pending.extend(selection.uses(own));
            }
        }
        let is_implemented =
            |name: &str| name == selection.unit(id).name || supertraits.contains(&name);
        let standard = STANDARD_COMPANIONS.iter().filter(|(name, _)| is_implemented(name));
        supertraits.extend(Vec::from_iter(standard.flat_map(|(_, companions)| *companions)));
        for supertrait in supertraits {
            self.0
                .entry(supertrait)
                .or_default()
                .insert(types.iter().map(String::as_str).collect());
        }
    }

    /// Whether an impl that stays may need this trait or method, for the types of the impl `id`.
    pub fn require(&self, name: &str, selection: &Selection, id: UnitId) -> bool {
        let own = selection.types(id).unwrap_or(&[]);
        let mut needed_for = self.0.get(name).into_iter().flatten();
        needed_for.any(|types| own.iter().all(|it| types.contains(&&**it)))
    }
}
