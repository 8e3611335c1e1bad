//! What rustc has told about one crate's units, in all the worlds.

use super::Study;
use super::marks::target_of;
use super::outline::{Header, Outline, Role};
use crate::error::Result;
use crate::source::Span;
use std::collections::{BTreeSet, HashMap};

/// rustc is not sure of this lint's fix if it gives an `impl Trait` parameter a name.
const OVERCAPTURES: &str = "impl_trait_overcaptures";

/// A unit of a crate, both by their index.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Id {
    pub krate: usize,
    pub unit: usize,
}

/// Where in a unit something is used.
#[derive(Clone, Copy, PartialEq)]
pub enum Part {
    /// In an impl's trait or type.
    Header,
    /// In a function's body.
    Body,
    Rest,
}

pub struct Use {
    pub target: Id,
    pub part: Part,
    pub offset: usize,
    /// The index of the world.
    pub view: usize,
}

#[derive(Default)]
pub struct UnitFacts {
    /// In the order of the worlds, and then of the text.
    pub uses: Vec<Use>,
    pub is_instantiated: bool,
    /// Whether its `cfg`s hold in some world.
    pub is_on: bool,
    /// Whether there is a world in which it does not compile here, so that its uses are not known.
    pub is_gap: bool,
    /// Whether that is so in a world that real judges are like.
    pub is_likely_gap: bool,
}

pub struct Facts {
    pub units: Vec<UnitFacts>,
    /// The replacements with which rustc moves the crate to the bundle's edition.
    pub fixes: Vec<(Span, String)>,
}

impl Facts {
    pub(super) fn gather(study: &Study, krate: usize) -> Result<Facts> {
        let ((outline, marked), source) = (study.open(krate)?, &study.sources[krate]);
        let markers: HashMap<String, usize> =
            study.program.crates.iter().map(|it| it.tag.marker()).zip(0..).collect();
        let mut units = Vec::from_iter(outline.units.iter().map(|_| UnitFacts::default()));
        let mut fixes = BTreeSet::new();
        for (number, view) in study.views.iter().enumerate() {
            let mut is_on = Vec::new();
            for (unit, facts) in outline.units.iter().zip(&mut units) {
                let holds = unit.cfgs.iter().all(|cfg| view.world.evaluate(cfg) != Some(false));
                is_on.push(holds && unit.parent.is_none_or(|parent| is_on[parent]));
                facts.is_on |= is_on[is_on.len() - 1];
            }
            for (offset, _) in view.gaps.found_in(source) {
                for unit in units_at(outline, offset) {
                    units[unit].is_gap = true;
                    units[unit].is_likely_gap |= view.world.is_likely;
                }
            }
            for id in
                view.functions.iter().map(|function| function.unit).filter(|id| id.krate == krate)
            {
                units[id.unit].is_instantiated = true;
            }
            let Some(compiled) = &view.chain.crates[krate] else { continue };
            let mut uses = compiled.warnings(Some("deprecated"))?;
            uses.sort_by_key(|finding| finding.call);
            for finding in &uses {
                let Some(((marker, unit), offset)) = target_of(&finding.message).zip(finding.call)
                else {
                    continue;
                };
                let Some(&other) = markers.get(marker) else { continue };
                let (target, offset) = (Id { krate: other, unit }, marked.unmark(offset));
                for user in units_at(outline, offset) {
                    let part = match &outline.units[user].role {
                        Role::Import(import) if import.end.is_some_and(|end| end != offset) => {
                            continue;
                        }
                        Role::Function { body: Some(body), .. } if body.contains(&offset) => {
                            Part::Body
                        }
                        Role::TraitImpl(Header { span: Some(span), .. })
                            if span.contains(&offset) =>
                        {
                            Part::Header
                        }
                        _ => Part::Rest,
                    };
                    units[user].uses.push(Use { target, part, offset, view: number });
                }
            }
            let others = compiled.warnings(None)?;
            // `unsafe_op_in_unsafe_fn` goes by a number. It stays a warning, so its fix would only add bytes.
            let needed = others.into_iter().filter(|finding| finding.is_lint());
            let parts =
                needed.flat_map(|it| if it.code == OVERCAPTURES { it.suggestion } else { it.fix });
            let parts = parts.map(|(span, text)| narrowed(&marked.source.text, span, &text));
            for (span, text) in parts {
                fixes.insert((marked.unmark(span.start), marked.unmark(span.end), text));
            }
        }
        let given = BTreeSet::from_iter(
            outline.conditions.loose_atoms.iter().map(|&it| outline.unit_at(it)),
        );
        for (unit, facts) in units.iter_mut().enumerate() {
            if calls_for_a_system(study, krate, facts, given.contains(&unit))? {
                (facts.is_gap, facts.is_likely_gap) = (true, true);
            }
        }
        let fixes = fixes.into_iter().map(|(start, end, text)| (start..end, text)).collect();
        Ok(Facts { units, fixes })
    }
}

/// Whether a unit calls a macro that builds a system's `cfg`, which no imitated world reaches: from a
/// value, or from a word such as `windows` if the unit `gives_word`.
fn calls_for_a_system(
    study: &Study,
    user: usize,
    facts: &UnitFacts,
    gives_word: bool,
) -> Result<bool> {
    for Id { krate, unit } in facts.uses.iter().map(|it| it.target) {
        if krate == user || study.program.crates[krate].has_macros {
            let Outline { units, conditions, .. } = study.outline(krate)?;
            let fills_value = conditions.open_values.iter().any(|it| units[unit].span.contains(it));
            if units[unit].role == Role::Macro
                && (fills_value || (gives_word && conditions.has_template()))
            {
                return Ok(true);
            }
        }
    }
    Ok(false)
}

/// A replacement without the ends that it leaves as they are, so that pruning can still edit those.
fn narrowed(text: &str, span: Span, new: &str) -> (Span, String) {
    let common = |pairs: &mut dyn Iterator<Item = (char, char)>| -> usize {
        pairs.take_while(|(one, other)| one == other).map(|(one, _)| one.len_utf8()).sum()
    };
    let old = &text[span.clone()];
    let end = common(&mut old.chars().rev().zip(new.chars().rev()));
    let (old, new) = (&old[..old.len() - end], &new[..new.len() - end]);
    let start = common(&mut old.chars().zip(new.chars()));
    (span.start + start..span.end - end, new[start..].into())
}

/// The innermost unit at an offset. In a `use`, that is each of its leaves.
fn units_at(outline: &Outline, offset: usize) -> impl Iterator<Item = usize> {
    let last = outline.unit_at(offset);
    (0..=last).rev().take_while(move |&unit| outline.units[unit].span == outline.units[last].span)
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_fix_is_narrowed_to_what_it_changes() {
        assert_eq!(
            super::narrowed("use a::{b, c};", 4..13, "crate::a::{b, c}"),
            (4..4, "crate::".into())
        );
        assert_eq!(super::narrowed("0...é", 0..6, "0..=é"), (3..4, "=".into()));
    }
}
