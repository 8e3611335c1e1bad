//! What rustc has told about one crate's units, in all the worlds.

use super::marks::{MARK_LINT, Marked, target_of};
use super::outline::Outline;
use super::unit::{Header, Role, UnitId, UnitIndex};
use super::{Opened, Study, WorldId};
use cargo_metadata::Edition;
use ninebit_program::{Result, World};
use ninebit_syntax::{CrateId, Span, changed_part};
use ninebit_toolchain::Finding;
use std::collections::{BTreeSet, HashMap};
use typed_index_collections::TiVec;

/// The lint whose fix is applied although rustc is not sure of it. rustc says so whenever the fix
/// has to give an `impl Trait` parameter a name.
const OVERCAPTURES: &str = "impl_trait_overcaptures";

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
    pub target: UnitId,
    pub part: Part,
    pub offset: usize,
    pub world: WorldId,
}

#[derive(Default)]
pub struct UnitFacts {
    /// What the unit uses, sorted by the world in which the use was seen, and then by its offset.
    pub uses: Vec<Use>,
    /// Whether rustc has made code that `main` can reach for this unit itself, and not just for a
    /// unit inside it.
    pub is_instantiated: bool,
    /// Whether its `cfg`s hold in some world.
    pub is_on: bool,
    /// Whether its uses are not known in some world: it does not compile here, or it calls a macro
    /// that builds a system's `cfg`.
    pub is_uncheckable: bool,
    /// Whether that is so under the `cfg`s that a real judge is likely to have.
    pub is_uncheckable_in_likely_world: bool,
}

pub struct Facts {
    pub units: TiVec<UnitIndex, UnitFacts>,
    pub fixes: Vec<Fix>,
}

/// A replacement with which rustc moves a crate to a newer edition.
#[derive(PartialEq)]
pub struct Fix {
    pub span: Span,
    pub text: String,
    /// The oldest edition that needs the fix. It is `None` if the file can have only one edition.
    pub edition: Option<Edition>,
}

impl Facts {
    pub(super) fn gather(study: &Study, krate: CrateId) -> Result<Facts> {
        let Opened { outline, marked } = study.open(krate);
        let units = outline.units.iter().map(|_| UnitFacts::default()).collect();
        let mut facts = Facts { units, fixes: Vec::new() };
        for (id, studied) in study.worlds.iter_enumerated() {
            facts.note_what_is_on(outline, &studied.world);
            for (offset, _) in studied.uncheckable.found_in(study.source(krate)) {
                for unit in units_at(outline, offset) {
                    facts.units[unit].is_uncheckable = true;
                    facts.units[unit].is_uncheckable_in_likely_world |= studied.world.is_likely;
                }
            }
            if let Some(compiled) = studied.compiled.0.get(&krate) {
                facts.note_uses(study, krate, id, compiled.warnings(Some(MARK_LINT))?);
                facts.note_fixes(study, marked, compiled.warnings(None)?);
            }
        }
        for function in study.functions().filter(|function| function.unit.krate == krate) {
            facts.units[function.unit.unit].is_instantiated = true;
        }
        facts.note_calls_for_a_system(study, krate);
        facts.fixes.sort_by_key(|fix| (fix.span.start, fix.span.end, fix.text.clone()));
        facts.fixes.dedup();
        Ok(facts)
    }

    fn note_what_is_on(&mut self, outline: &Outline, world: &World) {
        let mut is_on_here = TiVec::<UnitIndex, bool>::new();
        for (unit, facts) in outline.units.iter().zip(&mut self.units) {
            let is_on = unit.cfgs.iter().all(|cfg| world.evaluate(cfg) != Some(false))
                && unit.parent.is_none_or(|parent| is_on_here[parent]);
            is_on_here.push(is_on);
            facts.is_on |= is_on;
        }
    }

    /// Notes the uses in a crate. Each item was given a `#[deprecated]` with its number, so each of
    /// the `warnings` tells which item is used, and where.
    fn note_uses(
        &mut self,
        study: &Study,
        krate: CrateId,
        world: WorldId,
        mut warnings: Vec<Finding>,
    ) {
        let Opened { outline, marked } = study.open(krate);
        let crates = study.program.crates.iter_enumerated();
        let by_alias =
            HashMap::<_, _>::from_iter(crates.map(|(id, it)| (it.fingerprint.alias(), id)));
        let read = |warning: &Finding| {
            let (alias, unit) = target_of(&warning.message)?;
            Some((UnitId { krate: *by_alias.get(alias)?, unit }, marked.unmark(warning.site?)))
        };
        warnings.sort_by_key(|warning| warning.site);
        for (target, offset) in warnings.iter().filter_map(read) {
            self.note_use(outline, target, offset, world);
        }
    }

    pub(super) fn note_use(
        &mut self,
        outline: &Outline,
        target: UnitId,
        offset: usize,
        world: WorldId,
    ) {
        for user in units_at(outline, offset) {
            let part = match &outline.units[user].role {
                // In `use a::{b, c}`, the use of `b` counts only for that name, and not for `c`.
                Role::Import(import) if import.end.is_some_and(|end| end != offset) => continue,
                Role::Function { body: Some(body), .. } if body.contains(&offset) => Part::Body,
                Role::TraitImpl(Header { span: Some(span), .. }) if span.contains(&offset) => {
                    Part::Header
                }
                _ => Part::Rest,
            };
            self.units[user].uses.push(Use { target, part, offset, world });
        }
    }

    /// Notes the fixes that rustc suggests in the `warnings` of its lints for a newer edition.
    fn note_fixes(&mut self, study: &Study, marked: &Marked, warnings: Vec<Finding>) {
        // `is_lint` skips `unsafe_op_in_unsafe_fn`, whose warnings have an error number. That is
        // wanted: it is only a warning in any edition, so its fix would only add bytes.
        for warning in warnings.into_iter().filter(Finding::is_lint) {
            let edition = study.lint_editions.get(&warning.code).copied();
            let parts = if warning.code == OVERCAPTURES { warning.suggestion } else { warning.fix };
            for (span, text) in parts {
                let (span, text) = narrowed(&marked.source.text, span, &text);
                let span = marked.unmark(span.start)..marked.unmark(span.end);
                self.fixes.push(Fix { span, text, edition });
            }
        }
    }

    /// Marks as uncheckable each unit that calls a macro which builds a `cfg` such as `windows`
    /// from its arguments. Such a `cfg` cannot be switched on from outside, so the code under it is
    /// never compiled here.
    fn note_calls_for_a_system(&mut self, study: &Study, krate: CrateId) {
        let outline = study.outline(krate);
        let loose_atoms = outline.conditions.loose_atoms.iter();
        let giving_atoms = BTreeSet::from_iter(loose_atoms.map(|&offset| outline.unit_at(offset)));
        for (index, facts) in self.units.iter_mut_enumerated() {
            let builds_cfg = |target: UnitId| {
                let unit = study.unit(target);
                let conditions = &study.outline(target.krate).conditions;
                let fills_value = || conditions.open_values.iter().any(|it| unit.span.contains(it));
                unit.role == Role::Macro
                    && (fills_value()
                        || (giving_atoms.contains(&index) && conditions.has_template()))
            };
            let may_be_macro =
                |it: &UnitId| it.krate == krate || study.program.crates[it.krate].has_macros();
            if facts.uses.iter().map(|it| it.target).filter(may_be_macro).any(builds_cfg) {
                facts.is_uncheckable = true;
                facts.is_uncheckable_in_likely_world = true;
            }
        }
    }
}

/// The replacement of `span` by `new`, cut down to the part that really changes. Pruning can then
/// still delete text in the rest of the span.
fn narrowed(text: &str, span: Span, new: &str) -> (Span, String) {
    let (part, replacement) = changed_part(&text[span.clone()], new);
    (span.start + part.start..span.start + part.end, replacement.into())
}

/// The innermost unit at an offset. In a `use`, that is each of its leaves.
fn units_at(outline: &Outline, offset: usize) -> impl Iterator<Item = UnitIndex> {
    let last = outline.unit_at(offset);
    let backwards = (0..=usize::from(last)).rev().map(UnitIndex::from);
    backwards.take_while(move |&unit| outline.units[unit].span == outline.units[last].span)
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
