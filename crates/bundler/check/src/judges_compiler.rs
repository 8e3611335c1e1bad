//! The judge's own compiler, with the judge's crates as it builds them.

use crate::compile::Compilation;
use crate::submission::Submission;
use cargo_metadata::Message;
use cargo_metadata::semver::Version;
use ninebit_load::output_of;
use ninebit_program::{Program, Result, Substitutes, Tools, at_path};
use ninebit_toolchain::{Product, Report, Rustc};
use std::process::Stdio;

/// Today's cargo passes `--check-cfg`, which is unstable before this.
const FIRST_WITH_CHECK_CFG: Version = Version::new(1, 80, 0);

pub struct JudgesCompiler<'a> {
    tools: &'a Tools<'a>,
    rustc: &'a Rustc,
    libraries: Substitutes,
}

impl<'a> JudgesCompiler<'a> {
    /// There is none if it is not installed, or cannot build the judge's crates as they are locked here.
    pub fn of(program: &Program, tools: &'a Tools) -> Result<Option<JudgesCompiler<'a>>> {
        let Some(rustc) = &tools.judges_rust.rustc else { return Ok(None) };
        let libraries = build_provided(program, tools, rustc)?;
        let has_all = program.provided().all(|(_, krate)| libraries.contains_key(&krate));
        Ok(has_all.then_some(JudgesCompiler { tools, rustc, libraries }))
    }

    pub fn compile(&self, submission: &Submission) -> Result<Report> {
        let (JudgesCompiler { tools, rustc, libraries }, flags) = (self, &submission.variants()[0]);
        let compilation = Compilation { rustc, ..submission.compilation(flags, libraries) };
        let target = tools.judges_rust.system.iter().map(|system| format!("--target={system}"));
        let purpose = "the draft, with the judge's compiler";
        Ok(compilation
            .run(purpose, &submission.text, Product::Code, |command| command.args(target))?
            .0)
    }

    pub fn describe(&self) -> String {
        let system = self.tools.judges_rust.system.as_ref().unwrap_or(&self.rustc.host);
        format!("{} for {system}", self.rustc.release.split(" (").next().unwrap_or_default())
    }
}

fn build_provided(program: &Program, tools: &Tools, rustc: &Rustc) -> Result<Substitutes> {
    let packages = Vec::from_iter(program.provided().map(|(_, it)| program.crates[it].package));
    if packages.is_empty() {
        return Ok(Substitutes::new());
    }
    let (workspace, system) = (tools.workspace, tools.judges_rust.system.as_deref());
    let mut cargo =
        workspace.cargo_for("build", program.crates[program.binary()].package, &packages);
    cargo
        .args(system.map(|it| format!("--target={it}")))
        .args(["--keep-going", "--ignore-rust-version"]);
    cargo.arg("--target-dir").arg(workspace.own_dir().join("judge-toolchain"));
    cargo
        .env("RUSTC", &rustc.program)
        .env("CARGO_PROFILE_DEV_DEBUG", "false")
        .stderr(Stdio::null());
    let is_old = rustc.version().is_some_and(|version| version < FIRST_WITH_CHECK_CFG);
    cargo.env("CARGO_ENCODED_RUSTFLAGS", if is_old { "-Zunstable-options" } else { "" });
    cargo.envs(is_old.then_some(("RUSTC_BOOTSTRAP", "1")));
    let output = cargo.output().map_err(at_path(cargo.get_program()))?;
    let mut libraries = Substitutes::new();
    for message in Message::parse_stream(&output.stdout[..]).flatten() {
        let Message::CompilerArtifact(artifact) = message else { continue };
        let path = output_of(&artifact);
        let is_for_judge = artifact.target.is_proc_macro()
            || system.is_none_or(|system| path.ancestors().any(|dir| dir.ends_with(system)));
        let krate = program.crates.position(|it| {
            it.package.id == artifact.package_id && it.target.kind == artifact.target.kind
        });
        // Cargo reports a copy of what it was asked for, apart from all that the copy depends on.
        let built = artifact.filenames.iter().find(|it| it.extension() == Some("rmeta"));
        let path = built.map_or(path.into(), |it| it.with_extension("rlib").into());
        libraries.extend(krate.filter(|_| is_for_judge).map(|krate| (krate, path)));
    }
    Ok(libraries)
}
