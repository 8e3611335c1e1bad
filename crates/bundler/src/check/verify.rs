//! Compiles the finished text as the judge does, and refuses it if it needs what the judge lacks.

use super::compile::Compilation;
use super::judge_limits;
use crate::bundler::{Build, Bundler};
use crate::cfg::USUAL_CFG;
use crate::compiler::{Chain, Flags, Inputs, Product, Recipe, Report};
use crate::draft::Draft;
use crate::error::{Problem, Result};
use crate::program::{Program, Substitutes};
use crate::source::{Edits, Source};
use crate::threads::try_in_parallel;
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
    pub text: String,
    pub builds: Vec<Build>,
    pub warnings: Vec<Problem>,
    pub notes: Vec<Problem>,
}

impl Verifier<'_> {
    /// The checks that need no program, so that they can run beside [`Verifier::build`].
    pub fn check_limits(&self) -> Result<Vec<Problem>> {
        let flags = &self.flags()[0];
        let compilation = Compilation::of(self.program, flags, &self.libraries);
        judge_limits::check(compilation, self.draft).map(Vec::from_iter)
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
        let (mut builds, mut warnings) = (Vec::new(), Vec::new());
        for ((report, path), flags) in results.into_iter().zip(variants) {
            let inputs = self.require_self_contained(&report, &path, &flags, &bundle)?;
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
        Ok(Verified { text: bundle.text, builds, warnings, notes: Vec::new() })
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

    fn require_self_contained(
        &self,
        report: &Report,
        path: &Path,
        flags: &Flags,
        bundle: &Source,
    ) -> Result<Inputs> {
        let (crates, files) = (&self.program.crates, &self.draft.files);
        let set_by_cargo =
            |name: &str| crates.iter().flat_map(|krate| &krate.cfg).any(|atom| atom.name == name);
        let mut unknown = report.lint("unexpected_cfgs");
        if let Some(warning) = unknown.find(|it| it.quoted().nth(1).is_some_and(set_by_cargo)) {
            let cause = "a macro builds this `cfg` from its arguments, \
                         so it cannot be decided for the bundle";
            let origin = bundle.origin_of(warning.offset());
            return Err(files.refuse(origin, cause, "write the `#[cfg(..)]` out"));
        }
        if let Some(error) = report.errors.first() {
            let cfgs: String = flags.cfgs.iter().map(|cfg| format!(" --cfg {cfg}")).collect();
            let what = format!("the bundle does not compile with `rustc -O{cfgs}`");
            let way_out = "mend the code that only these flags turn on";
            return Err(files.failed(error, bundle, &what, way_out));
        }

        let inputs = Inputs::read(&path.with_extension("d"))?;
        let variables = inputs.variables.iter().map(|(name, _)| name.as_str());
        let is_lost = |name: &&str| {
            *name != USUAL_CFG && crates.iter().any(|krate| krate.env.contains_key(*name))
        };
        let included = inputs.files.iter().skip(1).filter_map(|file| file.file_name()?.to_str());
        if let Some(name) = variables.filter(is_lost).chain(included).next() {
            let cause =
                format!("a macro reads `{name}` while compiling, and the judge does not have it");
            let way_out = "call `env!` or `include!` directly, on a literal";
            return Err(files.refuse(bundle.origin_of(bundle.text.find(name)), cause, way_out));
        }
        Ok(inputs)
    }
}

/// The start of the first line that is not a `//` comment.
fn first_code_line(text: &str) -> usize {
    text.split_inclusive('\n').take_while(|line| line.starts_with("//")).map(str::len).sum()
}
