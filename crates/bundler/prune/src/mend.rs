//! Finds the pruned impls that a draft turns out to need, say for a bound. Putting them back is a
//! *mend*.
//!
//! rustc does not name a missing impl, but its error names the trait and the types. The [`GUESSES`]
//! match those words against the units that were pruned. A wrong guess makes the file larger, but
//! never wrong: it only puts back code that the program has, and the new draft is checked again.

use crate::selection::Selection;
use crate::study::{Role, Unit, UnitId, shapes};
use ninebit_syntax::{CrateId, words};
use ninebit_toolchain::Finding;
use std::collections::{BTreeMap, BTreeSet, HashSet};

const MISMATCHED_TYPES: &str = "E0308";

/// One way to guess from an error's words which pruned code it is missing.
struct Guess {
    /// What this guess picks, in words for the log.
    what: &'static str,
    among: Pool,
    fits: fn(&ErrorWords, UnitId) -> bool,
}

#[derive(Clone, Copy)]
enum Pool {
    /// The pruned impls whose trait and types are all in use.
    IdleImpls,
    /// The pruned `impl Trait<A> for B` of which the trait and `B` are in use, and `A` is not.
    InferableImpls,
    /// The pruned units that are no trait impls.
    OtherUnits,
}

/// The guesses, from the surest to the least sure. For each error, the first that picks anything is
/// taken.
const GUESSES: [Guess; 10] = [
    Guess {
        what: "the impl of a named trait for named types",
        among: Pool::IdleImpls,
        fits: |error, id| error.names(id) && error.names_types_of(id),
    },
    // "No method found" may not name the trait.
    Guess {
        what: "an impl that gives named types a named method",
        among: Pool::IdleImpls,
        fits: |error, id| error.names_method_of(id) && error.names_types_of(id),
    },
    // rustc shows a type that it cannot infer as `_`. The impl that would have told it may be the
    // only code that names that type.
    Guess {
        what: "an impl that would tell what `_` is",
        among: Pool::InferableImpls,
        fits: |error, id| error.words.contains("_") && (error.names(id) || error.leads_to(id)),
    },
    // An impl inside a macro call or a function cannot be put back alone, so the call or the
    // function is.
    Guess {
        what: "code that may hide the impl for the unmet bound",
        among: Pool::OtherUnits,
        fits: |error, id| error.may_hide_impl(id) && error.has_unmet_bound_in(id),
    },
    // Where a blanket impl or a supertrait fails, rustc may name only the outer trait.
    Guess {
        what: "an impl of a trait in a named trait's bounds, for named types",
        among: Pool::IdleImpls,
        fits: |error, id| error.leads_to(id) && error.names_types_of(id),
    },
    // A number's type may be shown as `{integer}`.
    Guess {
        what: "an impl of a named trait or method, for named and primitive types",
        among: Pool::IdleImpls,
        fits: |error, id| {
            (error.names(id) || error.names_method_of(id)) && error.names_all_but_primitives_of(id)
        },
    },
    // A macro call need not name the trait that it implements, which may stand only in the macro's
    // definition. So here the type is enough.
    Guess {
        what: "code that may hide an impl for a named type",
        among: Pool::OtherUnits,
        fits: |error, id| {
            error.is_in_kept_parent(id) && error.may_hide_impl(id) && error.names_a_type_in(id)
        },
    },
    // An operator's error need not name its trait.
    Guess {
        what: "an impl of any foreign trait for named types",
        among: Pool::IdleImpls,
        fits: |error, id| error.selection.own_trait(id).is_none() && error.names_types_of(id),
    },
    // The error may show a type by an alias, or as a parameter.
    Guess {
        what: "any impl of a named trait",
        among: Pool::IdleImpls,
        fits: |error, id| error.names(id),
    },
    // rustc may not report a use, as in code that a macro makes.
    Guess {
        what: "a named item that is no impl",
        among: Pool::OtherUnits,
        fits: |error, id| {
            error.is_in_kept_parent(id)
                && error.names(id)
                && error.selection.unit(id).role != Role::Module
        },
    },
];

/// The pruned units to put back so that the `errors` may go away, each with the description of the
/// guess that picked it.
pub fn mend(selection: &Selection, errors: &[Finding]) -> BTreeMap<UnitId, &'static str> {
    let gone = selection.all().filter(|&id| !selection.keeps(id) && selection.facts(id).is_on);
    let (impls, others): (Vec<_>, Vec<_>) = gone.partition(|&id| selection.types(id).is_some());
    let (idle, mut inferable): (Vec<_>, Vec<_>) =
        impls.iter().partition(|&&id| selection.can_matter(id));
    inferable.retain(|&id| selection.can_matter_by_inference(id));
    let units_in = |pool| match pool {
        Pool::IdleImpls => &idle,
        Pool::InferableImpls => &inferable,
        Pool::OtherUnits => &others,
    };

    let renames = renames(selection);
    let mut restored = BTreeMap::new();
    let distinct = BTreeSet::from_iter(errors.iter().map(|it| (it.full_text(), unmet_bound(it))));
    for (text, unmet_bound) in distinct {
        let error = ErrorWords::new(selection, &text, unmet_bound, &renames);
        let picks = |guess: &Guess| {
            let fitting = units_in(guess.among).iter().filter(|&&id| (guess.fits)(&error, id));
            Vec::from_iter(fitting.map(|&id| (id, guess.what)))
        };
        restored.extend(
            GUESSES.iter().map(picks).find(|picked| !picked.is_empty()).unwrap_or_default(),
        );
    }
    for (expected, found) in BTreeSet::from_iter(errors.iter().filter_map(mismatch)) {
        let twins = twins(selection, &idle, expected, found).into_iter();
        restored.extend(twins.map(|id| (id, "the impl for the type that was found")));
    }
    add_impls_for_fields(selection, &idle, &mut restored);
    restored
}

impl Selection<'_> {
    /// The crate that may have caused an `error` by being there twice: once in the bundle, and once
    /// below one of the judge's crates. It is one whose trait, trait method or type the error
    /// names.
    pub fn shared_crate(&self, error: &Finding) -> Option<CrateId> {
        let text = error.full_text();
        let words = HashSet::<&str>::from_iter(words(&text));
        let is_named = |&id: &UnitId| {
            let is_method = self.parent(id).is_some_and(|it| self.unit(it).role == Role::Trait);
            (is_method || matches!(self.unit(id).role, Role::Trait | Role::Data))
                && words.contains(&*self.unit(id).name)
        };
        let mut named = self.kept().filter(is_named).map(|id| id.krate);
        named.find(|&krate| self.study.program.is_on_judge(krate))
    }
}

/// The words of one of rustc's errors.
struct ErrorWords<'a> {
    selection: &'a Selection<'a>,
    /// Its words, the shapes of its types, and the names that imports give to those words.
    words: HashSet<String>,
    /// The words in the bounds of the traits that it names.
    bounds: HashSet<&'a str>,
    unmet_bound: Vec<&'a str>,
}

impl<'a> ErrorWords<'a> {
    fn new(
        selection: &'a Selection,
        text: &str,
        unmet_bound: Vec<&'a str>,
        renames: &[(&str, &str)],
    ) -> ErrorWords<'a> {
        let mut words = HashSet::from_iter(words(text).map(String::from).chain(shapes(text)));
        let renamed = renames.iter().filter(|(original, _)| words.contains(*original));
        words.extend(Vec::from_iter(renamed.map(|&(_, alias)| alias.to_owned())));
        ErrorWords { selection, bounds: bounds(selection, &words), words, unmet_bound }
    }

    /// Whether the error has the unit's name. For an impl, that is the name of its trait.
    fn names(&self, id: UnitId) -> bool {
        self.words.contains(&self.selection.unit(id).name)
    }

    fn leads_to(&self, id: UnitId) -> bool {
        self.bounds.contains(&*self.selection.unit(id).name)
    }

    fn names_method_of(&self, id: UnitId) -> bool {
        self.selection
            .children(id)
            .any(|it| self.names(it) && self.selection.unit(it).role != Role::Alias)
    }

    fn names_types_of(&self, id: UnitId) -> bool {
        self.selection.types(id).into_iter().flatten().all(|it| self.words.contains(it))
    }

    fn names_all_but_primitives_of(&self, id: UnitId) -> bool {
        let mut types = self.selection.types(id).into_iter().flatten();
        types.all(|it| it.starts_with(char::is_lowercase) || self.words.contains(it))
    }

    fn names_a_type_in(&self, id: UnitId) -> bool {
        let mut words = self.selection.mentions(id).into_iter();
        words.any(|it| it.starts_with(char::is_uppercase) && self.words.contains(it))
    }

    fn has_unmet_bound_in(&self, id: UnitId) -> bool {
        let words = self.selection.words(id);
        !self.unmet_bound.is_empty() && self.unmet_bound.iter().all(|it| words.contains(it))
    }

    fn may_hide_impl(&self, id: UnitId) -> bool {
        self.selection.unit(id).role == Role::Opaque || self.selection.unit(id).holds_impl
    }

    fn is_in_kept_parent(&self, id: UnitId) -> bool {
        self.selection.parent(id).is_some_and(|parent| self.selection.keeps(parent))
    }
}

/// If a derive is put back, this also puts back the impls of that trait for the types of its
/// fields, which the derive needs. Otherwise each would cost another failed draft.
fn add_impls_for_fields(
    selection: &Selection,
    idle: &[UnitId],
    restored: &mut BTreeMap<UnitId, &str>,
) {
    let mut pending = Vec::from_iter(restored.keys().copied());
    while let Some(id) = pending.pop() {
        let Some(data) = selection.parent(id).filter(|&it| selection.unit(it).role == Role::Data)
        else {
            continue;
        };
        let fields = Vec::from_iter(selection.uses(data));
        for &other in idle.iter().filter(|&&it| selection.unit(it).name == selection.unit(id).name)
        {
            let is_for_field =
                matches!(selection.header_units(other)[..], [only] if fields.contains(&only));
            if is_for_field && restored.insert(other, "the impl for a field of a derive").is_none()
            {
                pending.push(other);
            }
        }
    }
}

/// Each `use name as alias` in the program. rustc's errors have the name, where an impl's header
/// may have the alias.
fn renames<'a>(selection: &Selection<'a>) -> Vec<(&'a str, &'a str)> {
    let rename = |id: UnitId| {
        let Unit { role: Role::Import(import), name, .. } = selection.unit(id) else { return None };
        let is_alias = |original: &&String| *original != name && name != "_" && !import.is_open;
        Some((import.path.last().filter(is_alias)?.as_str(), name.as_str()))
    };
    selection.all().filter_map(rename).collect()
}

/// The two types of an error that says "expected `A`, found `B`".
fn mismatch(error: &Finding) -> Option<(&str, &str)> {
    let (expected, rest) = error.details.split_once("expected `")?.1.split_once("`, found `")?;
    (error.code == MISMATCHED_TYPES).then_some((expected, rest.split('`').next()?))
}

/// The pruned impls that may end an error "expected `u8`, found `u16`". If pruning leaves only
/// `impl Trait<u8>` of several, rustc infers `u8` and reports such a mismatch. So these are the
/// `idle` impls whose header is that of a kept one, with `found` in place of `expected`.
fn twins(selection: &Selection, idle: &[UnitId], expected: &str, found: &str) -> Vec<UnitId> {
    let header = |id: UnitId, replaced: &str| {
        let types = selection.types(id).filter(|types| types.iter().any(|it| it == replaced))?;
        let types = types.iter().map(|it| (it != replaced).then_some(it));
        Some((&selection.unit(id).name, Vec::from_iter(types)))
    };
    let kept = HashSet::<_>::from_iter(selection.kept().filter_map(|id| header(id, expected)));
    idle.iter()
        .copied()
        .filter(|&id| header(id, found).is_some_and(|it| kept.contains(&it)))
        .collect()
}

/// The names of the outermost type and of the trait, if the error is that `Type<..>: Trait<..>` fails.
fn unmet_bound(error: &Finding) -> Vec<&str> {
    let bound = error.quoted().next().and_then(|quoted| quoted.split_once(": "));
    let sides = bound.into_iter().flat_map(|(left, right)| [left, right]);
    sides.filter_map(|side| words(side.split(['<', ';']).next()?).last()).collect()
}

/// The traits that an error may really be about, although it only names others. These are the words
/// in the declarations and blanket impls of the traits among `words`, then in those of the traits
/// so found, and so on.
fn bounds<'a>(selection: &Selection<'a>, words: &HashSet<String>) -> HashSet<&'a str> {
    let is_bounded = |id: &UnitId| {
        selection.unit(*id).role == Role::Trait
            || selection.types(*id).is_some_and(|it| it.is_empty())
    };
    let mut waiting = Vec::from_iter(selection.kept().filter(is_bounded));
    let mut bounds = HashSet::new();
    let is_named = |id: UnitId, bounds: &HashSet<&str>| {
        let name = &*selection.unit(id).name;
        words.contains(name) || bounds.contains(name)
    };
    while let Some(index) = waiting.iter().position(|&id| is_named(id, &bounds)) {
        bounds.extend(selection.mentions(waiting.swap_remove(index)));
    }
    bounds
}
