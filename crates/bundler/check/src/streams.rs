//! The doubts about a program that prints into a buffer, as judge-io's `Io` does, and also goes around it.
//! Samples seldom show that, as it is mostly on a rare branch.

use ninebit_ir::{Bypass, BypassKind, bypasses};
use ninebit_program::Diagnostic;
use ninebit_prune::{Selection, Study};

pub fn doubts_on_streams(selection: &Selection, may_be_dialogue: bool) -> Vec<Diagnostic> {
    let study = selection.study;
    let uncalled = selection.uncalled_methods();
    let mut doubts = Vec::new();
    for world in study.worlds.iter().filter(|it| it.world.is_likely) {
        for bypass in bypasses(&world.listings, &uncalled) {
            let doubt = explain(study, &bypass);
            if (may_be_dialogue || bypass.kind != BypassKind::Read) && !doubts.contains(&doubt) {
                doubts.push(doubt);
            }
        }
    }
    doubts
}

/// The doubt for code that goes around the output buffer. It points at the innermost call on the
/// way there that is in the user's own crates.
fn explain(study: &Study, bypass: &Bypass) -> Diagnostic {
    let mut places = bypass.route.iter().filter_map(|place| study.locate(place));
    let own = places.find(|&(krate, _)| !study.program.crates[krate].is_published());
    let is_in_solution = own.is_some_and(|(krate, _)| krate == study.program.binary());
    let (cause, way_out) = match bypass.kind {
        BypassKind::Write => (
            "this writes to std's standard output, ahead of what the program has printed into its \
             buffer, so lines can come in the wrong order",
            if is_in_solution {
                "write `io.print(..)?` or `writeln!(io, ..)?` here; `println!` will do only below \
                     the two macros of a template from `ninebit init`, inside `Io::run`"
            } else {
                "write `println!` here, below the two macros that `ninebit init` puts at the top of \
                     its library and its judge-io; or return the text and print it in the solution"
            },
        ),
        BypassKind::Read => (
            "this reads std's standard input, which does not send what the program has printed into \
             its buffer, so a judge that replies would wait for ever",
            "read with `io`, or call `io.flush()?` right before each read, or call your code from `main` \
             without `Io::run`; if the problem is no dialogue, a sample with its answer shows that",
        ),
        BypassKind::Exit => (
            "this `exit` can lose what the program has printed into its buffer",
            "return instead, or call `io.flush()?` right before it; in a thread that has no `io`, write \
             `print!(\"\");` there, below the two macros of a template from `ninebit init`",
        ),
    };
    let place = own.and_then(|(krate, start)| {
        let source = study.source(krate);
        study.files.place(source.origin(source.with_space(start..start).end))
    });
    Diagnostic { place, cause: cause.into(), way_out: way_out.into() }
}
