//! A text as the judge gets it, and its compilation with the judge's flags.

use crate::compile::Compilation;
use crate::judges_compiler::{JudgesCompiler, has_check_cfg};
use cargo_metadata::Edition;
use ninebit_program::{
    CompiledCrates, Program, Recipe, Result, Substitutes, Target, Tools, try_in_parallel,
};
use ninebit_syntax::{Atom, Vocabulary, lex};
use ninebit_toolchain::{Flags, Product, Report, Rustc};
use std::path::PathBuf;

pub struct Submission<'a> {
    pub program: &'a Program<'a>,
    pub tools: &'a Tools<'a>,
    pub text: String,
    pub edition: Edition,
    /// Whether the text is only a guess at the finished file.
    pub is_guess: bool,
}

/// One compilation of a submission.
#[derive(Clone)]
pub struct Run {
    pub report: Report,
    /// Where the program is, if one was built.
    pub path: PathBuf,
    pub flags: Flags,
}

impl Submission<'_> {
    /// The flags with which the judge compiles. If no judge is named and the text mentions
    /// `ONLINE_JUDGE`, there are two sets: without that `cfg`, and with it.
    pub fn variants(&self) -> Vec<Flags> {
        let flags = |cfgs: &[String]| {
            let as_variables = cfgs.iter().map(|cfg| (cfg.clone(), "1".into()));
            let own = self.program.judge.iter().flat_map(|judge| judge.variables.clone());
            let variables = as_variables.chain(own).collect();
            Flags { variables, cfgs: cfgs.into(), is_release: false }
        };
        let words = || Vocabulary::of(&lex(&self.text).unwrap_or_default());
        match self.program.judge {
            Some(judge) => vec![flags(&judge.cfgs)],
            None if words().mentions(Atom::ONLINE_JUDGE) => {
                vec![flags(&[]), flags(&[Atom::ONLINE_JUDGE.into()])]
            }
            None => vec![flags(&[])],
        }
    }

    /// Makes a program for each variant, with the judge's compiler if there is one. `what` is for the log.
    pub fn build(&self, what: &str, judges: Option<&JudgesCompiler>) -> Result<Vec<Run>> {
        if let Some(JudgesCompiler { rustc, libraries, .. }) = judges {
            return self.compile(what, rustc, Product::Optimised, libraries);
        }
        let Submission { program, tools, .. } = self;
        let flags = &self.variants()[0];
        let purpose = "with -O, as the judge has it";
        let provided =
            CompiledCrates::compile(program, tools, purpose, &Substitutes::new(), |id| {
                let is_needed = program.is_on_judge(id) && program.crates[id].is_compiled_to_code();
                is_needed.then(|| Recipe::plain(Product::Optimised, flags.clone()))
            })?;
        self.compile(what, &tools.rustc, Product::Optimised, &provided.libraries())
    }

    /// Has the judge's compiler compile the text for the judge's system. It generates code, which
    /// finds more errors than a type check, but links nothing.
    pub fn check(&self, judges: &JudgesCompiler) -> Result<Report> {
        let flags = &self.variants()[0];
        let compilation =
            Compilation { rustc: judges.rustc, ..self.compilation(flags, &judges.libraries) };
        let target = judges.system.map(|system| format!("--target={system}"));
        let purpose = "the draft, with the judge's compiler";
        let (report, _) =
            compilation.run(purpose, &self.text, Product::Code, |command| command.args(target))?;
        Ok(report)
    }

    /// Compiles each variant against the judge's crates in `libraries`.
    pub fn compile(
        &self,
        what: &str,
        rustc: &Rustc,
        product: Product,
        libraries: &Substitutes,
    ) -> Result<Vec<Run>> {
        let purpose = format!("{what}, with -O, as the judge compiles it");
        try_in_parallel(&self.variants(), |flags| {
            let linking = self.tools.options.linker_arguments.iter();
            let compilation = Compilation { rustc, ..self.compilation(flags, libraries) };
            let (report, output) = compilation.run(&purpose, &self.text, product, |command| {
                command.args(linking.map(|it| format!("-Clink-arg={it}")));
                command.args(self.program.judge.and_then(Target::cpu_flag));
                if has_check_cfg(rustc) {
                    command.args(["--check-cfg=cfg()", "--force-warn=unexpected_cfgs"]);
                }
                command
            })?;
            let path = output.with_extension(std::env::consts::EXE_EXTENSION);
            Ok(Run { report, path, flags: flags.clone() })
        })
    }

    pub fn compilation<'c>(
        &'c self,
        flags: &'c Flags,
        libraries: &'c Substitutes,
    ) -> Compilation<'c> {
        let Submission { program, tools, edition, is_guess, .. } = *self;
        Compilation { program, tools, rustc: &tools.rustc, edition, flags, libraries, is_guess }
    }
}
