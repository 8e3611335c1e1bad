//! Stage 8: compiles the finished text as the judge does, and refuses it if it needs what the judge lacks.

use crate::bundler::{Build, Bundler};
use crate::chain::{Chain, Recipe};
use crate::draft::Draft;
use crate::error::{Problem, Result};
use crate::judge_limits;
use crate::program::{BUNDLE_FILE, Program, Substitutes};
use crate::report::Report;
use crate::rustc::{Flags, Inputs, Product, write};
use crate::source::{Edits, Origin, Source};
use crate::threads::try_in_parallel;
use crate::world::USUAL_CFG;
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
        judge_limits::check(self.program, self.draft, &self.flags()[0], &self.libraries)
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
            for (name, _) in inputs
                .variables
                .iter()
                .filter(|(name, _)| program.judge.is_some() && flags.cfgs.contains(name))
            {
                let cause = format!(
                    "the judge is known to set `{name}` as a `cfg`, but not as a variable; it was set as both here"
                );
                let origin = bundle.origin(bundle.text.find(&format!("{name:?}")).unwrap_or(0));
                warnings.push(self.draft.files.problem(
                    origin,
                    cause,
                    format!("write `cfg!({name})`"),
                ));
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
        let (program, dir) = (self.program, self.program.scratch_dir()?);
        write(&dir.join(BUNDLE_FILE), &bundle.text)?;
        let product =
            if self.request.builds { Product::Optimised } else { Product::OptimisedCheck };
        let mut command =
            program.for_bundle(program.rustc(), program.edition(), product, flags, libraries, &dir);
        command.args(self.request.linker_arguments.iter().map(|it| format!("-Clink-arg={it}")));
        command.args(["--check-cfg=cfg()", "--force-warn=unexpected_cfgs"]);
        let path = dir
            .join(program.crates[program.binary()].name())
            .with_extension(std::env::consts::EXE_EXTENSION);
        Ok((program.runner.compile(&mut command, Path::new(BUNDLE_FILE))?, path))
    }

    fn require_self_contained(
        &self,
        report: &Report,
        path: &Path,
        flags: &Flags,
        bundle: &Source,
    ) -> Result<Inputs> {
        let (crates, files) = (&self.program.crates, &self.draft.files);
        let origin =
            |offset: Option<usize>| offset.map_or(Origin::GLUE, |offset| bundle.origin(offset));
        let set_by_cargo =
            |name: &str| crates.iter().flat_map(|krate| &krate.cfg).any(|atom| atom.name == name);
        if let Some(warning) =
            report.lint("unexpected_cfgs").find(|it| it.quoted().nth(1).is_some_and(set_by_cargo))
        {
            let cause = "a macro builds this `cfg` from its arguments, so it cannot be decided for the bundle";
            return Err(files.refuse(
                origin(warning.offset()),
                cause,
                "write the `#[cfg(..)]` out",
            ));
        }
        if let Some(error) = report.errors.first() {
            let cfgs: String = flags.cfgs.iter().map(|cfg| format!(" --cfg {cfg}")).collect();
            let what = format!("the bundle does not compile with `rustc -O{cfgs}`");
            return Err(files.failed(
                error,
                bundle,
                &what,
                "mend the code that only these flags turn on",
            ));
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
            return Err(files.refuse(
                origin(bundle.text.find(name)),
                cause,
                "call `env!` or `include!` directly, on a literal",
            ));
        }
        Ok(inputs)
    }
}

/// The start of the first line that is not a `//` comment.
fn first_code_line(text: &str) -> usize {
    text.split_inclusive('\n').take_while(|line| line.starts_with("//")).map(str::len).sum()
}
