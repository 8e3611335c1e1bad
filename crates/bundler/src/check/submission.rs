//! A text as the judge gets it, and its compilation with the judge's flags.

use super::compile::Compilation;
use crate::compile::{CompiledCrates, Recipe, Substitutes};
use crate::error::Result;
use crate::program::Program;
use crate::request::Bundler;
use crate::threads::try_in_parallel;
use crate::tools::Tools;
use cargo_metadata::Edition;
use ninebit_syntax::CrateId;
use ninebit_toolchain::{Flags, Product, Report};
use std::path::PathBuf;

/// Within one request, equal submissions compile alike.
#[derive(PartialEq)]
pub struct Submission {
    text: String,
    edition: Edition,
    /// The flags of each way in which the judge may compile it.
    variants: Vec<Flags>,
    provided: Vec<(String, CrateId)>,
}

/// rustc's report, and the path of the program.
pub type Run = (Report, PathBuf);

/// The flags of the program's judge, if that sets these `cfg`s.
pub fn judges_flags(program: &Program, cfgs: &[String]) -> Flags {
    let as_variables = cfgs.iter().map(|cfg| (cfg.clone(), "1".into()));
    let variables = as_variables.chain(program.judge.iter().flat_map(|it| it.variables.clone()));
    Flags { variables: variables.collect(), cfgs: cfgs.into(), is_release: false }
}

impl Submission {
    /// In the edition, and with the judge's crates, that the program has now.
    pub fn new(program: &Program, text: &str, variants: &[Flags]) -> Submission {
        let (edition, provided) = (program.edition, program.provided().collect());
        Submission { text: text.into(), edition, variants: variants.into(), provided }
    }

    /// Makes a program for each variant. `what` is for the log.
    pub fn build(
        &self,
        what: &str,
        program: &Program,
        tools: &Tools,
        request: &Bundler,
    ) -> Result<Vec<Run>> {
        let purpose = "with -O, as the judge has it";
        let libraries =
            CompiledCrates::compile(program, tools, purpose, &Substitutes::new(), |id| {
                let is_on_judge =
                    program.is_on_judge(id) && program.crates[id].is_compiled_to_code();
                is_on_judge.then(|| Recipe::plain(Product::Optimised, self.variants[0].clone()))
            })?;
        self.compile(what, program, tools, request, &libraries.libraries())
    }

    /// Compiles each variant against the judge's crates in `libraries`. That is only a check, unless
    /// the request is for builds.
    pub fn compile(
        &self,
        what: &str,
        program: &Program,
        tools: &Tools,
        request: &Bundler,
        libraries: &Substitutes,
    ) -> Result<Vec<Run>> {
        let product = if request.builds { Product::Optimised } else { Product::OptimisedCheck };
        let purpose = format!("{what}, with -O, as the judge compiles it");
        try_in_parallel(&self.variants, |flags| {
            let linking = request.linker_arguments.iter().map(|it| format!("-Clink-arg={it}"));
            let compilation = Compilation::of(program, tools, flags, libraries);
            let (report, output) = compilation.run(&purpose, &self.text, product, |command| {
                command.args(linking).args(["--check-cfg=cfg()", "--force-warn=unexpected_cfgs"])
            })?;
            Ok((report, output.with_extension(std::env::consts::EXE_EXTENSION)))
        })
    }
}
