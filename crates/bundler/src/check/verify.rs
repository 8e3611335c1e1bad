//! Compiles the finished text as the judge does, and refuses it if it needs what the judge lacks.

use super::blame::way_out_of;
use super::compile::Compilation;
use super::judge_limits;
use crate::bundler::{Build, Bundler};
use crate::cfg::USUAL_CFG;
use crate::compiler::{Chain, Flags, Inputs, Product, Recipe, Report};
use crate::draft::Draft;
use crate::error::{Error, Problem, Result};
use crate::program::{Program, Substitutes};
use crate::source::{Edits, Source};
use crate::threads::try_in_parallel;
use cargo_metadata::semver::Version;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

pub struct Verifier<'a> {
    pub program: &'a Program<'a>,
    pub request: &'a Bundler<'a>,
    pub draft: &'a Draft,
    /// The judge's crates, good enough to check against.
    pub libraries: Substitutes,
}

pub struct Verified {
    /// The draft, with any `#![allow]` that it turned out to need.
    pub source: Source,
    pub builds: Vec<Build>,
    pub warnings: Vec<Problem>,
    pub doubts: Vec<Problem>,
    /// The judge's version, if it is older than this machine's and has not compiled the file.
    pub untried_rust: Option<Version>,
}

impl Verifier<'_> {
    /// The checks that need no program, so that they can run beside [`Verifier::build`].
    pub fn check_limits(&self) -> Result<Option<Version>> {
        let flags = &self.flags()[0];
        let compilation = Compilation::of(self.program, flags, &self.libraries);
        judge_limits::check(compilation, self.draft)
    }

    /// How the judge compiles; with none named, each way in which one might.
    fn flags(&self) -> Vec<Flags> {
        let with = |cfgs: Vec<String>| Flags { variables: cfgs.clone(), cfgs, is_release: false };
        match self.program.judge {
            Some(judge) => vec![with(judge.cfgs.clone())],
            None if self.draft.source.text.contains(USUAL_CFG) => {
                vec![with(Vec::new()), with(vec![USUAL_CFG.into()])]
            }
            None => vec![with(Vec::new())],
        }
    }

    pub fn build(&self) -> Result<Verified> {
        let (program, variants) = (self.program, self.flags());
        let libraries = if self.request.builds {
            self.optimised_libraries(&variants[0])?
        } else {
            self.libraries.clone()
        };
        let (mut bundle, mut allowed) = (self.draft.source.clone(), BTreeSet::new());
        let results = loop {
            let results =
                try_in_parallel(&variants, |flags| self.compile(&bundle, flags, &libraries))?;
            // Cargo lets a library off lints that are errors by default, and a judge does not.
            let denied =
                results.iter().flat_map(|(report, _)| &report.errors).filter(|it| it.is_lint());
            let mut edits = Edits::default();
            for lint in denied.filter(|lint| allowed.insert(lint.code.clone())) {
                edits.insert(
                    first_code_line(&bundle.text),
                    Source::glue(format!("#![allow({})]\n", lint.code)),
                );
            }
            if edits.is_empty() {
                break results;
            }
            bundle = bundle.edited(edits);
        };
        let (mut builds, mut warnings, mut doubts) = (Vec::new(), Vec::new(), Vec::new());
        for ((report, path), flags) in results.into_iter().zip(variants) {
            let inputs = self.require_compiled(&report, &path, &flags, &bundle)?;
            doubts.extend(self.doubt_of(&report, &inputs, &bundle));
            let asked = inputs.variables.iter().map(|(name, _)| name);
            for name in asked.filter(|name| program.judge.is_some() && flags.cfgs.contains(name)) {
                let cause = format!(
                    "the judge is known to set `{name}` as a `cfg`, but not as a variable; \
                     it was set as both here"
                );
                let origin = bundle.origin(bundle.text.find(&format!("{name:?}")).unwrap_or(0));
                let way_out = format!("write `cfg!({name})`");
                warnings.push(self.draft.files.problem(origin, cause, way_out));
            }
            builds.extend(self.request.builds.then_some(Build { path, cfgs: flags.cfgs }));
        }
        Ok(Verified { source: bundle, builds, warnings, doubts, untried_rust: None })
    }

    fn optimised_libraries(&self, flags: &Flags) -> Result<Substitutes> {
        let program = self.program;
        let chain = Chain::compile(program, &Substitutes::new(), |index| {
            let is_judges = program.is_judges(index) && !program.crates[index].is_proc_macro();
            is_judges.then(|| Recipe::plain(Product::Optimised, flags.clone()))
        })?;
        Ok(chain.libraries())
    }

    /// rustc's report, and the path of the program.
    fn compile(
        &self,
        bundle: &Source,
        flags: &Flags,
        libraries: &Substitutes,
    ) -> Result<(Report, PathBuf)> {
        let product =
            if self.request.builds { Product::Optimised } else { Product::OptimisedCheck };
        let linking = self.request.linker_arguments.iter().map(|it| format!("-Clink-arg={it}"));
        let compilation = Compilation::of(self.program, flags, libraries);
        let (report, output) = compilation.run(&bundle.text, product, |command| {
            command.args(linking).args(["--check-cfg=cfg()", "--force-warn=unexpected_cfgs"])
        })?;
        Ok((report, output.with_extension(std::env::consts::EXE_EXTENSION)))
    }

    /// Returns what the compilation read, which must be no other file.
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
            return Err(files.failed(error, bundle, &what, way_out));
        }
        let inputs = Inputs::read(&path.with_extension("d"))?;
        let included = inputs.files.iter().skip(1).filter_map(|file| file.file_name()?.to_str());
        // One that is set here, such as all of cargo's under `cargo run`, has let the file compile.
        let set = inputs.variables.iter().filter(|(_, value)| value.is_some());
        let variables = set.map(|(name, _)| name.as_str()).filter(|name| self.is_cargos(name));
        match variables.chain(included).next() {
            Some(name) => Err(Error::Refused(self.lost_input(name, bundle))),
            None => Ok(inputs),
        }
    }

    /// What only cargo knows, and a macro still asks for.
    fn doubt_of(&self, report: &Report, inputs: &Inputs, bundle: &Source) -> Option<Problem> {
        let atoms = self.program.crates.iter().flat_map(|krate| &krate.cfg);
        let set_by_cargo = |name: &str| atoms.clone().any(|atom| atom.name == name);
        let mut unknown = report.lint("unexpected_cfgs");
        if let Some(warning) = unknown.find(|it| it.quoted().nth(1).is_some_and(set_by_cargo)) {
            let cause = "a macro builds this `cfg` from its arguments, \
                         so it cannot be decided for the bundle";
            let origin = bundle.origin_of(warning.offset());
            return Some(self.draft.files.problem(origin, cause, "write the `#[cfg(..)]` out"));
        }
        let (name, _) = inputs.variables.iter().find(|(name, _)| self.is_cargos(name))?;
        Some(self.lost_input(name, bundle))
    }

    fn is_cargos(&self, variable: &str) -> bool {
        let mut crates = self.program.crates.iter();
        variable != USUAL_CFG && crates.any(|krate| krate.env.contains_key(variable))
    }

    fn lost_input(&self, name: &str, bundle: &Source) -> Problem {
        let cause =
            format!("a macro reads `{name}` while compiling, and the judge does not have it");
        let way_out = "call `env!` or `include!` directly, on a literal";
        self.draft.files.problem(bundle.origin_of(bundle.text.find(name)), cause, way_out)
    }
}

/// The start of the first line that is not a `//` comment.
fn first_code_line(text: &str) -> usize {
    text.split_inclusive('\n').take_while(|line| line.starts_with("//")).map(str::len).sum()
}
