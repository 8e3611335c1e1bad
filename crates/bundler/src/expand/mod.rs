//! Stage 4: replaces every proc macro call with its output.
//!
//! rustc itself runs the macros: each crate is compiled against copies of them that record their
//! input and output ([`recorder`]). The outputs are then put in place of the calls ([`splice`]).

mod check;
mod fragments;
mod print;
mod record;
mod recorder;
mod rules;
mod splice;

use crate::error::{Result, at_path};
use crate::files::Files;
use crate::resolve::Program;
use crate::rustc::{compile, in_parallel, write};
use crate::source::{Edits, Source};
use crate::syntax::{Macros, Token, names};
use crate::world::{Conditions, World};
use record::{Layout, Record};
use splice::{Fragments, Splicer};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

/// The macros that each proc macro crate offers, by the crate's index.
pub type ProcMacros = BTreeMap<usize, BTreeSet<String>>;

/// What each crate is compiled against in place of what cargo built.
type Substitutes = BTreeMap<usize, PathBuf>;

/// The name by which expanded code reaches the crate that `$crate` meant.
pub fn crate_marker(krate: usize) -> String {
    format!("__ninebit_crate_{krate}")
}

pub fn expand(
    program: &Program,
    sources: &mut [Source],
    files: &mut Files,
    scratch: &Path,
) -> Result<ProcMacros> {
    let (mut proc_macros, mut recorders, mut all_named) =
        (ProcMacros::new(), Substitutes::new(), true);
    for (index, krate) in
        program.crates.iter().enumerate().filter(|(_, krate)| krate.is_proc_macro())
    {
        let recorder =
            recorder::build(program, krate, &std::mem::take(&mut sources[index]), files)?;
        all_named &= recorder.names_all;
        recorders.insert(index, recorder.library);
        proc_macros.insert(index, recorder.names);
    }
    if proc_macros.is_empty() {
        return Ok(proc_macros);
    }

    let layout = Layout::new(sources, scratch);
    let mut tokens = files.lex_all(sources)?;
    let conditions =
        tokens.iter().zip(&*sources).map(|(tokens, source)| Conditions::find(tokens, &source.text));
    let worlds = World::by_flags(
        &conditions.fold(Conditions::default(), Conditions::merge),
        program.rustc(),
    );
    layout.relocate(&mut tokens);
    let macros = Macros::index(&tokens);
    let telling = macros.reaching(proc_macros.values().flatten().map(String::as_str));
    let may_call =
        |index: usize| !all_named || names(&tokens[index]).any(|name| telling.contains(name));
    let replayed = crates_to_replay(program, may_call);

    replayed.iter().try_for_each(|&index| write(&layout.file(index), &sources[index].text))?;
    let replays =
        in_parallel(&worlds, |world| replay(program, &replayed, &recorders, world, &layout));
    let mut replays: Vec<Replay> = replays.into_iter().collect::<Result<_>>()?;
    if let Some((index, report)) = &replays[0].failure {
        files.require_success(
            report,
            &sources[*index],
            "the crate does not compile as one file",
        )?;
    }
    let records: Vec<Record> =
        replays.iter_mut().flat_map(|replay| replay.records.drain(..)).collect();
    for record in &records {
        let owner = program
            .crates
            .iter()
            .position(|krate| krate.is_proc_macro() && krate.name() == record.krate);
        proc_macros.entry(owner.unwrap_or_default()).or_default().insert(record.name.clone());
    }

    let mut splicer = Splicer::new(&records, &macros, proc_macros.values().flatten());
    let mut expanded = Vec::new();
    for &index in &replayed {
        let job = Job {
            program,
            index,
            layout: &layout,
            source: &sources[index],
            substitutes: &replays[0].substitutes,
        };
        expanded.push((index, job.run(&mut splicer, &tokens[index], &macros, files)?));
    }
    let origin = |offset| layout.locate(offset).map(|(index, at)| sources[index].origin(at));
    if let Some(record) = splicer.unused_record() {
        let cause = format!(
            "this use of the proc macro `{}` cannot be replaced by its output",
            record.name
        );
        let way_out = "call it plainly: not through `cfg_attr`, and not on input that the judge's `cfg` changes";
        return Err(files.refuse(
            origin(record.call.start).unwrap_or(crate::source::Origin::GLUE),
            cause,
            way_out,
        ));
    }
    for at in splicer.unexpanded.iter().filter_map(|&offset| origin(offset)) {
        let cause = "this proc macro does not run on this machine, so its output is not known";
        files.hazard(at, cause, "move the call out from under the target's `cfg`");
    }
    drop(splicer);
    expanded.into_iter().for_each(|(index, source)| sources[index] = source);
    Ok(proc_macros)
}

/// The crates that may call a proc macro, and the crates between them and the macro.
fn crates_to_replay(program: &Program, may_call: impl Fn(usize) -> bool) -> Vec<usize> {
    let mut reaches_macro = Vec::new();
    for krate in &program.crates {
        reaches_macro.push(
            krate.is_proc_macro() || krate.named_crates().any(|(_, other)| reaches_macro[other]),
        );
    }
    let mut replayed = Vec::new();
    for index in
        (0..program.crates.len()).rev().filter(|&index| !program.crates[index].is_proc_macro())
    {
        if reaches_macro[index] && (is_needed_by(program, index, &replayed) || may_call(index)) {
            replayed.insert(0, index);
        }
    }
    replayed
}

fn is_needed_by(program: &Program, index: usize, crates: &[usize]) -> bool {
    crates.iter().any(|&user| program.crates[user].named_crates().any(|(_, used)| used == index))
}

struct Replay {
    records: Vec<Record>,
    substitutes: Substitutes,
    failure: Option<(usize, crate::rustc::Report)>,
}

/// Compiles the crates against the recorders.
fn replay(
    program: &Program,
    crates: &[usize],
    recorders: &Substitutes,
    world: &World,
    layout: &Layout,
) -> Result<Replay> {
    let dir = tempfile::tempdir_in(&layout.dir).map_err(at_path(&layout.dir))?.keep();
    let (log, mut substitutes, mut failure) = (dir.join("calls"), recorders.clone(), None);
    write(&log, "")?;
    for &index in crates {
        let krate = &program.crates[index];
        let mut command = program.replay(krate, &substitutes);
        // Listing its inputs makes rustc expand a crate, and stop there.
        let emit = if is_needed_by(program, index, crates) {
            "--emit=metadata"
        } else {
            "--emit=dep-info"
        };
        command.args([
            emit,
            &format!("-Cmetadata=replay{index}"),
            &format!("-Cextra-filename=-{index}"),
        ]);
        world.configure(command.arg("--out-dir").arg(&dir).env(recorder::LOG_VARIABLE, &log));
        let report = compile(&mut command, &layout.file(index))?;
        if !report.succeeded {
            failure = Some((index, report));
            break;
        }
        substitutes.insert(index, dir.join(format!("lib{}-{index}.rmeta", krate.name())));
    }
    Ok(Replay { records: record::read(&log, layout)?, substitutes, failure })
}

/// The expansion of one crate.
struct Job<'a> {
    program: &'a Program<'a>,
    index: usize,
    layout: &'a Layout,
    source: &'a Source,
    substitutes: &'a Substitutes,
}

impl Job<'_> {
    fn run(
        &self,
        splicer: &mut Splicer,
        tokens: &[Token],
        macros: &Macros,
        files: &Files,
    ) -> Result<Source> {
        let origin = |offset| self.source.origin(self.layout.local(self.index, offset));
        let way_out = "call the proc macro directly, outside `macro_rules!`, or paste its output";
        let mut doubtful_at = 0;
        // rustc keeps the grouping of an `$e:expr` that went through a proc macro only if the macro
        // did not take it apart, which no record shows. So try both.
        for fragments in [Fragments::Grouped, Fragments::Flattened] {
            let splices = splicer
                .run(tokens, fragments)
                .map_err(|fault| files.refuse(origin(fault.at), fault.cause, way_out))?;
            let mut edits = Edits::default();
            for splice in &splices {
                let span = self.layout.local(self.index, splice.span.start)
                    ..self.layout.local(self.index, splice.span.end);
                let printer = print::Printer {
                    layout: self.layout,
                    krate: self.index,
                    source: self.source,
                    macros,
                    files,
                };
                edits.replace(span.clone(), printer.print(splice, span)?);
            }
            let expanded = self.source.edited(edits);
            match splices.iter().find(|splice| splice.is_doubtful) {
                Some(splice) if !check::means_the_same(self, &expanded)? => {
                    doubtful_at = splice.span.start
                }
                _ => return Ok(expanded),
            }
        }
        let cause = "a macro call here or later in this crate would mean something else once its output is pasted in";
        Err(files.refuse(origin(doubtful_at), cause, way_out))
    }
}
