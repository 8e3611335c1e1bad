//! Makes a selection: follows the uses from the solution, and applies the rules, until nothing is
//! added.

use crate::imports::{drop_empty_modules, import_targets};
use crate::keep::{Extent, Keep};
use crate::selection::{Need, Selection};
use crate::study::{Role, Study, UnitId, UnitIndex};
use crate::subject::Clues;
use crate::unnamed::need_by_rules;
use ninebit_program::{Result, has_linker_item};
use ninebit_syntax::CrateId;

struct Selector<'a> {
    selection: Selection<'a>,
    clues: Clues<'a>,
    /// The units that are still to be kept, each with how much it is needed.
    pending: Vec<(UnitId, Need)>,
}

impl<'a> Selection<'a> {
    /// What stays of the program: all that the solution uses, and what `keep` asks for. More stays
    /// wherever no later check could notice that something is missing.
    pub fn of(study: &'a Study<'a>, keep: &Keep) -> Result<Selection<'a>> {
        let mut keep = keep.clone();
        // If the code could not be compiled with a likely judge's `cfg`s, nothing is known of what
        // it uses there.
        if study.failed_worlds.iter().any(|failed| failed.world.is_likely) {
            keep.extent = Extent::Everything;
        }
        let selection = Selector::run(study, keep.clone())?;

        // An impl that never runs may go only because the checks would notice if it mattered. They
        // would not if some code cannot be compiled here, if the comparison has failed its own
        // test, or if a constant tests whether a type has a trait. In those cases all impls stay.
        let keeps_uncheckable =
            selection.kept().any(|id| selection.facts(id).is_uncheckable_in_likely_world);
        let is_unchecked = keeps_uncheckable || !study.program.missed_pairs.is_empty();
        if !is_unchecked && !selection.has_probe() {
            return Ok(selection);
        }
        keep.extent = keep.extent.max(Extent::HiddenImpls);
        keep.has_stubs &= !is_unchecked;
        Selector::run(study, keep)
    }
}

impl<'a> Selector<'a> {
    fn run(study: &'a Study<'a>, keep: Keep) -> Result<Selection<'a>> {
        let selection = Selection::empty(study, keep);
        let mut selector = Selector { selection, clues: Clues::default(), pending: Vec::new() };
        for &krate in study.texts.keys().filter(|&&krate| study.is_in_executable(krate)) {
            selector.add_roots(krate)?;
        }
        let restored = selector.selection.keep.restored.iter();
        selector.pending.extend(restored.map(|&id| (id, Need::Exists)));
        while !selector.pending.is_empty() {
            while let Some((id, need)) = selector.pending.pop() {
                selector.keep(id, need)?;
            }
            selector.apply_rules();
        }
        drop_empty_modules(&mut selector.selection);
        Ok(selector.selection)
    }

    /// Adds the units of a crate that stay whether or not anything uses them. Of the solution, only what
    /// a proc macro has generated can go.
    fn add_roots(&mut self, krate: CrateId) -> Result<()> {
        let study = self.selection.study;
        let text = &study.texts[&krate];
        let is_solution = krate == study.program.binary();
        let is_whole = self.selection.keep.extent == Extent::Everything;
        let has_code = study.functions().any(|function| function.unit.krate == krate);
        let is_for_linker = has_linker_item(&text.vocabulary);
        if !(is_solution || is_whole || has_code || is_for_linker) {
            return Ok(());
        }
        let facts = study.facts(krate)?;
        for (index, unit) in study.outline(krate).units.iter_enumerated() {
            let id = UnitId { krate, unit: index };
            let is_root = index == UnitIndex::ROOT;
            let is_generated = study.expansion.generated.contains(&text.source.origin(unit.anchor));
            let is_users = is_solution && (is_root || !is_generated);
            if is_users {
                self.selection.solution.insert(id);
            }
            if is_whole {
                self.pending.push((id, Need::KeepsBody));
            } else if is_users
                || (is_root && has_code)
                || (unit.is_for_linker && facts.units[index].is_on)
            {
                self.pending.push((id, Need::Exists));
            }
        }
        Ok(())
    }

    /// Keeps a unit, and adds what it uses.
    fn keep(&mut self, id: UnitId, need: Need) -> Result<()> {
        self.selection.reach(id.krate)?;
        let is_uncheckable = self.selection.facts(id).is_uncheckable;
        let need = if is_uncheckable { Need::Unchecked } else { need };
        if self.selection.need(id) >= need {
            return Ok(());
        }
        self.selection.set_need(id, need);

        let selection = &self.selection;
        let study = self.selection.study;
        let role = &selection.unit(id).role;
        let words = selection.mentions(id);
        self.pending.extend(selection.parent(id).map(|parent| (parent, Need::Exists)));
        for (name, krate) in study.program.crates[id.krate].named_crates() {
            if words.contains(&name) && study.texts.contains_key(&krate) {
                self.pending.push((UnitId::root(krate), Need::Exists));
            }
        }
        if matches!(role, Role::Import(_)) && !selection.solution.contains(&id) {
            self.pending
                .extend(import_targets(selection, id).into_iter().map(|it| (it, Need::Exists)));
        } else {
            self.pending.extend(selection.uses(id).map(|target| (target, need)));
        }

        self.clues.note_words(selection, id, &words);
        if is_uncheckable || (matches!(role, Role::Macro | Role::Opaque) && need == Need::Unchecked)
        {
            self.selection.unchecked_words.extend(&words);
        }
        self.selection.mentioned.extend(words);
        Ok(())
    }

    /// Queues what the code that stays so far needs without naming it, such as a `Drop` impl.
    fn apply_rules(&mut self) {
        let selection = &self.selection;
        selection.kept().for_each(|id| self.clues.supertraits.note(selection, id));
        for id in selection.all() {
            if selection.keeps(id) {
                // An impl's item needs its declaration in the trait.
                let missing =
                    selection.declarations(id).into_iter().filter(|&it| !selection.keeps(it));
                self.pending.extend(missing.map(|declaration| (declaration, Need::Exists)));
            }
            let need = need_by_rules(selection, &self.clues, id);
            if need > selection.need(id) {
                self.pending.push((id, need));
            }
        }
    }
}
