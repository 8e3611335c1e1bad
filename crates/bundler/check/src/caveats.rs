//! What the user should know of a file: how it may differ, what was not checked, and why it is larger
//! than it might be.

use crate::checker::Checker;
use crate::places::doubts_on_functions;
use crate::proof::{Distrust, distrust};
use crate::review::does_not_compile;
use crate::streams::doubts_on_streams;
use ninebit_link::Draft;
use ninebit_program::{Diagnostic, LoadMode, Result};
use ninebit_prune::{Extent, Selection, StudiedWorld, Study, UnitId, WORLD_LIMIT};

/// What is said about a finished file. A doubt is a way in which the file may differ from the
/// program, although it compiles.
#[derive(Default)]
pub struct Caveats {
    pub doubts: Vec<Diagnostic>,
    pub warnings: Vec<Diagnostic>,
    pub notes: Vec<Diagnostic>,
}

impl Caveats {
    /// Gathers all that is to be said about a draft, which has these `doubts` already.
    /// `widened_for` is the failure because of which the libraries keep more than is used, if they
    /// do.
    pub fn of(
        &Checker { tools, selection, .. }: &Checker,
        draft: &Draft,
        doubts: Vec<Diagnostic>,
        widened_for: Option<&Diagnostic>,
    ) -> Result<Caveats> {
        let study = selection.study;
        let mut caveats = Caveats { doubts, ..Caveats::default() };
        caveats.doubts.extend(doubts_on_streams(selection, tools.options.may_be_dialogue));
        caveats.doubts.extend(doubts_on_functions(study, draft));
        caveats.notes.extend(selection.unstudied_worlds(tools)?.first().map(|world| Diagnostic {
            place: None,
            cause: format!("the bundle was not checked with {world}, nor made for it"),
            way_out: format!("only {WORLD_LIMIT} sets of `cfg`s are tried: name the judge"),
        }));
        let failed = study.failed_worlds.iter().filter(|it| !it.world.is_likely);
        caveats.notes.extend(failed.map(does_not_compile));
        if let Some(Distrust { note, doubt }) = distrust(&study.program, draft) {
            caveats.notes.push(note);
            caveats.doubts.extend(doubt);
        }
        caveats.add_uncheckable(draft, study);
        caveats.add_shortfalls(selection, widened_for);
        Ok(caveats)
    }

    /// For each world, tells of the first item in the draft that could not be compiled here.
    fn add_uncheckable(&mut self, draft: &Draft, study: &Study) {
        for StudiedWorld { world, uncheckable, .. } in &study.worlds {
            let Some((offset, item)) = uncheckable.found_in(draft.source()).next() else {
                continue;
            };
            let mut cause = format!("with {world} this does not compile here: {}", item.error);
            let own = study.program.crates[draft.text.owner(offset)].edition();
            if own != draft.edition {
                cause += &format!("; nor can it be moved from edition {own}");
            }
            let way_out = "if that is only for lack of the system's API, \
                           all that it may use is kept; read it in the file";
            let list = if world.is_likely { &mut self.warnings } else { &mut self.notes };
            list.push(draft.files.diagnostic(draft.source().origin(offset), cause, way_out));
        }
    }

    /// Adds a note for each way in which the libraries keep more than is used.
    fn add_shortfalls(&mut self, selection: &Selection, widened_for: Option<&Diagnostic>) {
        let mut note = |what: &str, reason: &Diagnostic| {
            let cause = format!("{what}, since otherwise {}", reason.cause);
            let way_out = "this only makes the file larger".into();
            self.notes.push(Diagnostic { place: reason.place.clone(), cause, way_out });
        };
        match (widened_for, selection.keep.extent) {
            (Some(reason), Extent::Everything) => note("the libraries are kept whole", reason),
            (Some(reason), _) => note("the libraries keep every impl of the types in use", reason),
            (None, _) => {}
        }
        for (id, krate) in selection.study.program.crates.iter_enumerated() {
            if let LoadMode::AsWritten(Some(reason)) = &krate.mode
                && selection.keeps(UnitId::root(id))
            {
                note(
                    &format!("the macro calls of `{}` are kept whole", krate.package.name),
                    reason,
                );
            }
        }
    }
}
