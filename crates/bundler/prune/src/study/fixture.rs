//! A study that goes by names, in place of asking rustc. It is for unit tests of pruning.

use super::facts::Facts;
use super::marks::takes_mark;
use super::unit::{Role, Unit, UnitId};
use super::{Function, StudiedWorld, Study, WorldId};
use ninebit_load::{Expansion, Loaded};
use ninebit_program::{Files, Program, Texts};
use ninebit_syntax::flatten;

impl<'w> Study<'w> {
    /// Each word uses every unit of that name. The functions that are instantiated are given by
    /// their unit's name and its parent's, as in `Display::fmt`.
    pub fn by_names(program: Program<'w>, texts: &Texts, instantiated: &[&str]) -> Study<'w> {
        let mut study = Study::new(Loaded {
            program,
            texts: texts.clone(),
            files: Files::default(),
            expansion: Expansion::default(),
        });
        let ids =
            |&krate| study.outline(krate).units.keys().map(move |unit| UnitId { krate, unit });
        let all = Vec::from_iter(texts.keys().flat_map(ids));
        let parent =
            |id: UnitId| study.unit(id).parent.map(|unit| study.unit(UnitId { unit, ..id }));
        // An impl has its trait's name, and nothing uses it by that.
        let has_mark = |id: &&UnitId| {
            let unit = study.unit(**id);
            takes_mark(study.outline(id.krate), unit) && !matches!(unit.role, Role::TraitImpl(_))
        };
        let marked = Vec::from_iter(
            all.iter().filter(has_mark).map(|&id| (study.unit(id).name.clone(), id)),
        );
        let functions = all.iter().filter_map(|&unit| {
            let symbol = format!("{}::{}", parent(unit)?.name, study.unit(unit).name);
            instantiated.contains(&&*symbol).then_some(Function { symbol, unit })
        });
        let functions = functions.collect();
        let linked = texts.keys().copied().collect();
        study.worlds.push(StudiedWorld { functions, linked, ..StudiedWorld::default() });

        for (&krate, text) in texts {
            let outline = study.outline(krate);
            let mut facts = Facts::gather(&study, krate).unwrap();
            for word in flatten(&text.tokens()) {
                let offset = word.span.start;
                let is_declaration =
                    |it: &Unit| it.anchor == offset && !matches!(it.role, Role::Import(_));
                for (_, target) in marked.iter().filter(|(name, _)| word.is(name)) {
                    if !outline.units.iter().any(is_declaration) {
                        facts.note_use(outline, *target, offset, WorldId::FIRST);
                    }
                }
            }
            study.facts[krate].get_or_init(|| facts);
        }
        study
    }
}
