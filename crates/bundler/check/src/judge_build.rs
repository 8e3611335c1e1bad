//! Compiles the finished text as the judge does, and refuses it if it needs what the judge lacks.

use crate::blame::way_out_of;
use crate::forecast::Forecast;
use crate::judge_limits;
use crate::judges_compiler::{JudgesCompiler, has_check_cfg};
use crate::submission::{Run, Submission};
use cargo_metadata::semver::Version;
use ninebit_link::Draft;
use ninebit_program::{Diagnostic, Error, Program, Result, Substitutes, Tools, join, spawn};
use ninebit_syntax::{Atom, Edits, Kind, Origin, Source, flatten};
use ninebit_toolchain::{Finding, Flags, Inputs, Product, Report};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

pub struct JudgeBuild<'a> {
    pub program: &'a Program<'a>,
    pub tools: &'a Tools<'a>,
    pub forecast: &'a Forecast<'a>,
    pub draft: &'a Draft,
    /// The crates that the judge provides, compiled far enough for a type check against them.
    pub libraries: Substitutes,
}

pub struct CompiledBundle {
    /// The draft, with any `#![allow]` that it turned out to need.
    pub source: Source,
    pub builds: Vec<Build>,
    pub warnings: Vec<Diagnostic>,
    pub doubts: Vec<Diagnostic>,
    /// The judge's version, if it is another than this machine's and has not compiled the file.
    pub untried_rust: Option<Version>,
    /// The errors of the judge's compiler, if it has found a call of a method whose body was left
    /// out. The next draft must have that body.
    pub reached_stubs: Vec<Finding>,
}

/// The bundle, compiled.
#[derive(Serialize, Deserialize)]
#[non_exhaustive]
pub struct Build {
    /// The program. It lasts as long as the bundle that it came with.
    pub path: PathBuf,
    /// What was passed to `--cfg`.
    pub cfgs: Vec<String>,
}

/// The judge's own version of rustc in its two roles: `building` a program that runs here, and
/// `checking` the file for the judge's system. If that system is this machine's, the build is also
/// the check.
struct JudgesCompilers<'a> {
    building: Option<JudgesCompiler<'a>>,
    checking: Option<JudgesCompiler<'a>>,
    /// Whether one of them compiles the file, and does so for the judge's system if rustup has that.
    compiles_file: bool,
}

/// The compilations of a draft.
struct Compiled<'c> {
    /// The draft, with any `#![allow]` that it turned out to need.
    source: Source,
    runs: Vec<Run>,
    /// The judge's compiler and its errors, if it has found any.
    rejection: Option<(&'c JudgesCompiler<'c>, Vec<Finding>)>,
}

impl<'a> JudgesCompilers<'a> {
    fn of(program: &Program, tools: &'a Tools) -> Result<JudgesCompilers<'a>> {
        let building = JudgesCompiler::for_running(program, tools)?;
        let build_is_check = building.is_some() && tools.judges_rust.system.is_none();
        let checking =
            if build_is_check { None } else { JudgesCompiler::for_checking(program, tools)? };
        let compiles_file = build_is_check || checking.is_some();
        Ok(JudgesCompilers { building, checking, compiles_file })
    }
}

impl JudgeBuild<'_> {
    /// Builds the draft, and meanwhile holds it against the judge's limits.
    pub fn run(&self) -> Result<CompiledBundle> {
        let judges = &JudgesCompilers::of(self.program, self.tools)?;
        std::thread::scope(|scope| {
            let building = spawn(scope, || self.build(judges));
            let submission = self.submission(self.draft.source());
            let flags = &submission.variants()[0];
            let compilation = submission.compilation(flags, &self.libraries);
            let limits = judge_limits::check(compilation, self.draft, judges.compiles_file);
            let built = join(building)?;
            limits.map(|()| built)
        })
    }

    fn submission(&self, bundle: &Source) -> Submission<'_> {
        let JudgeBuild { program, tools, draft, .. } = *self;
        Submission {
            program,
            tools,
            text: bundle.text.clone(),
            edition: draft.edition,
            is_guess: false,
        }
    }

    fn build(&self, judges: &JudgesCompilers) -> Result<CompiledBundle> {
        let Compiled { source, runs, rejection } = self.compile_allowing_lints(judges)?;
        let rust = &self.tools.judges_rust;
        let is_untried =
            rust.missing_version.is_some() || (rust.rustc.is_some() && !judges.compiles_file);
        let judges_rust = self.program.judge.and_then(|judge| judge.rust.clone());
        let mut bundle = CompiledBundle {
            source,
            builds: Vec::new(),
            warnings: Vec::new(),
            doubts: Vec::new(),
            untried_rust: if is_untried { judges_rust } else { None },
            reached_stubs: Vec::new(),
        };
        if let Some((compiler, errors)) = rejection {
            if !self.draft.stubs.reached(&errors).is_empty() {
                return Ok(CompiledBundle { reached_stubs: errors, ..bundle });
            }
            let what = format!("the judge's compiler, {}, rejects this", compiler.describe());
            let way_out = way_out_of(&errors[0]).unwrap_or(
                "write it as that compiler takes it, or correct the judge's `rust` or `system`",
            );
            self.draft.files.refuse_for_all(&errors, &bundle.source, &what, way_out)?;
        }
        for Run { report, path, flags } in runs {
            let inputs = self.require_compiled(&report, &path, &flags, &bundle.source)?;
            bundle.doubts.extend(self.doubt_of(&report, &inputs, &bundle.source));
            bundle.warnings.extend(self.cfgs_read_as_variables(&inputs));
            if self.tools.options.builds {
                bundle.builds.push(Build { path, cfgs: flags.cfgs });
            }
        }
        Ok(bundle)
    }

    /// Compiles the draft as the judge does. Some lints are errors by default; cargo turns those
    /// off for a library, but in the bundle they fire. Each that does gets an `#![allow]`, and the
    /// text is compiled again.
    fn compile_allowing_lints<'c>(&self, judges: &'c JudgesCompilers) -> Result<Compiled<'c>> {
        let mut source = self.draft.source().clone();
        let mut allowed = BTreeSet::new();
        let after_header = after_first_comment(&source.text);
        loop {
            let submission = &self.submission(&source);
            let (runs, checked) = std::thread::scope(|scope| {
                let checking = judges.checking.as_ref();
                let checking = checking.map(|it| spawn(scope, || submission.check(it)));
                (self.compile(submission, judges.building.as_ref()), checking.map(join))
            });
            let runs = runs?;
            let check_errors = checked.transpose()?.unwrap_or_default().errors;
            let build_errors =
                Vec::from_iter(runs.iter().flat_map(|run| run.report.errors.clone()));

            let denied = build_errors.iter().chain(&check_errors).filter(|it| it.is_lint());
            let mut edits = Edits::default();
            for lint in denied.filter(|lint| allowed.insert(lint.code.clone())) {
                edits.insert(after_header, Source::glue(format!("#![allow({})]\n", lint.code)));
            }
            if !edits.is_empty() {
                source = source.edited(edits);
                continue;
            }
            // Errors of this machine's own compiler are not blamed on the judge's. The caller
            // reports them from `runs`.
            let rejection = if !build_errors.is_empty() && judges.building.is_none() {
                None
            } else if !check_errors.is_empty() {
                judges.checking.as_ref().zip(Some(check_errors))
            } else if !build_errors.is_empty() {
                judges.building.as_ref().zip(Some(build_errors))
            } else {
                None
            };
            return Ok(Compiled { source, runs, rejection });
        }
    }

    fn cfgs_read_as_variables(&self, inputs: &Inputs) -> Vec<Diagnostic> {
        let is_only_a_cfg = |name: &&String| {
            let judge = self.program.judge;
            judge.is_some_and(|it| it.cfgs.contains(name) && !it.variables.contains_key(*name))
        };
        let warning = |name: &String| {
            let cause = format!(
                "the judge is known to set `{name}` as a `cfg`, but not as a variable; \
                 it was set as both here"
            );
            self.draft.files.diagnostic(
                self.origin_of_input(name),
                cause,
                format!("write `cfg!({name})`"),
            )
        };
        inputs.variables.iter().map(|(name, _)| name).filter(is_only_a_cfg).map(warning).collect()
    }

    /// Compiles the draft with the judge's flags. A program is built only if the request asks for
    /// one; otherwise this is a type check.
    fn compile(&self, draft: &Submission, judges: Option<&JudgesCompiler>) -> Result<Vec<Run>> {
        let rustc = &self.tools.rustc;
        let check = || draft.compile("the draft", rustc, Product::OptimisedCheck, &self.libraries);
        if !self.tools.options.builds {
            return check();
        }
        let mut runs = match self.forecast.build_of(draft) {
            Some(runs) => runs,
            None => draft.build("the draft", judges)?,
        };
        // `doubt_of` needs rustc's warnings about unknown `cfg`s, which an old judge's compiler
        // does not give. So they are taken from a check with this machine's.
        let has_cargos_cfgs = self.program.crates.iter().any(|krate| !krate.cfg.is_empty());
        if has_cargos_cfgs && judges.is_some_and(|judges| !has_check_cfg(judges.rustc)) {
            for (run, checked) in runs.iter_mut().zip(check()?) {
                run.report.warnings = checked.report.warnings;
            }
        }
        Ok(runs)
    }

    /// Refuses the bundle if this compilation has failed, or has read another file or one of
    /// cargo's variables. Otherwise returns what it has read.
    fn require_compiled(
        &self,
        report: &Report,
        path: &Path,
        flags: &Flags,
        bundle: &Source,
    ) -> Result<Inputs> {
        let files = &self.draft.files;
        if let Some(error) = report.errors.first() {
            let cfgs: String = flags.cfgs.iter().map(|cfg| format!(" --cfg {cfg}")).collect();
            let what = format!("the bundle does not compile with `rustc -O{cfgs}`");
            let way_out =
                way_out_of(error).unwrap_or("mend the code that only these flags turn on");
            return Err(files.refuse_for(error, bundle, &what, way_out));
        }
        let inputs = Inputs::read(&path.with_extension("d"))?;
        let included = inputs.files.iter().skip(1).filter_map(|file| file.file_name()?.to_str());
        // One of cargo's variables that was set means that the file may compile only here. They are
        // all set when ninebit itself runs under `cargo run`.
        let set = inputs.variables.iter().filter(|(_, value)| value.is_some());
        let variables = set.map(|(name, _)| name.as_str()).filter(|name| self.is_cargos(name));
        match variables.chain(included).next() {
            Some(name) => Err(Error::Refused(self.lost_input(name))),
            None => Ok(inputs),
        }
    }

    /// The doubt if a macro still asks for a `cfg` or a variable that only cargo knows.
    fn doubt_of(&self, report: &Report, inputs: &Inputs, bundle: &Source) -> Option<Diagnostic> {
        let atoms = self.program.crates.iter().flat_map(|krate| &krate.cfg);
        let set_by_cargo = |name: &str| atoms.clone().any(|atom| atom.name == name);
        let mut unknown = report.lint("unexpected_cfgs");
        if let Some(warning) = unknown.find(|it| it.quoted().nth(1).is_some_and(set_by_cargo)) {
            let cause = "a macro builds this `cfg` from its arguments, \
                         so it cannot be decided for the bundle";
            let origin = bundle.origin_of(warning.offset());
            return Some(self.draft.files.diagnostic(origin, cause, "write the `#[cfg(..)]` out"));
        }
        let (name, _) = inputs.variables.iter().find(|(name, _)| self.is_cargos(name))?;
        Some(self.lost_input(name))
    }

    fn is_cargos(&self, variable: &str) -> bool {
        let mut crates = self.program.crates.iter();
        variable != Atom::ONLINE_JUDGE && crates.any(|krate| krate.env.contains_key(variable))
    }

    fn lost_input(&self, name: &str) -> Diagnostic {
        let cause =
            format!("a macro reads `{name}` while compiling, and the judge does not have it");
        let way_out = "call `env!` or `include!` directly, on a literal";
        self.draft.files.diagnostic(self.origin_of_input(name), cause, way_out)
    }

    /// Where a variable or a file is named: in a string, or else in an identifier that a macro reads.
    fn origin_of_input(&self, name: &str) -> Origin {
        let tokens = || flatten(&self.draft.text.tokens);
        let strings = tokens().filter(|token| token.kind == Kind::Literal);
        let mut naming =
            strings.filter(|it| it.string_value().is_some_and(|it| Path::new(&it).ends_with(name)));
        let token = naming.next().or_else(|| tokens().find(|token| token.is(name)));
        self.draft.source().origin_of(token.map(|token| token.span.start))
    }
}

/// The offset after the comment that starts the text, where a `#![allow]` can go. A `///` is no
/// part of that comment, as it belongs to the item after it.
fn after_first_comment(text: &str) -> usize {
    let is_comment = |line: &&str| line.starts_with("//") && !line.starts_with("///");
    text.split_inclusive('\n').take_while(is_comment).map(str::len).sum()
}
