//! The doubts about a program that prints through judge-io's `Io`, and also goes around its buffer.
//! Samples seldom show that, as it is mostly on a rare branch.

use ninebit_ir::{Bypass, BypassKind, bypasses};
use ninebit_program::Problem;
use ninebit_prune::{Selection, Study};

pub fn doubts_on_streams(selection: &Selection, is_interactive: bool) -> Vec<Problem> {
    let study = selection.study;
    if !selection.kept().any(|id| study.program.crates[id.krate].name() == "judge_io") {
        return Vec::new();
    }
    let (uncalled, mut doubts) = (selection.uncalled_methods(), Vec::new());
    for world in study.worlds.iter().filter(|it| it.world.is_likely) {
        for bypass in bypasses(&world.listings, &uncalled) {
            let doubt = explain(study, &bypass);
            if (is_interactive || bypass.kind != BypassKind::Read) && !doubts.contains(&doubt) {
                doubts.push(doubt);
            }
        }
    }
    doubts
}

/// The place is the nearest one that the user can edit.
fn explain(study: &Study, bypass: &Bypass) -> Problem {
    let mut places = bypass.route.iter().filter_map(|place| study.locate(place));
    let own = places.find(|&(krate, _)| !study.program.crates[krate].is_published());
    let is_in_solution = own.is_some_and(|(krate, _)| krate == study.program.binary());
    let (cause, way_out) = match bypass.kind {
        BypassKind::Write => (
            "this writes to std's standard output, ahead of what the program has printed into the \
             buffer of `Io`, so lines can come in the wrong order",
            match is_in_solution {
                true => {
                    "write `io.print(..)?` or `writeln!(io, ..)?` here; `println!` will do only below \
                     the two macros of a template from `ninebit init`, inside `Io::run`"
                }
                false => {
                    "return the text and print it in the solution; or print all with std's \
                     `println!`, without `io.print` and the template's two macros"
                }
            },
        ),
        BypassKind::Read => (
            "this reads std's standard input, which does not send what has been printed into the \
             buffer of `Io`, so the judge would wait for ever",
            "read with `io`, or call `io.flush()?` before each read, or do without `Io::run`",
        ),
        BypassKind::Exit => (
            "this `exit` may be on a thread that has not printed, and then loses the buffer of `Io`",
            "write `write!(judge_io::IoBuffer, \"\");` right before it, or return from the thread",
        ),
    };
    let place = own.and_then(|(krate, start)| {
        let source = study.source(krate);
        study.files.place(source.origin(source.with_space(start..start).end))
    });
    Problem { place, cause: cause.into(), way_out: way_out.into() }
}
