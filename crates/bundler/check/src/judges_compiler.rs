//! The judge's own compiler, with the judge's crates as it builds them.

use cargo_metadata::Message;
use cargo_metadata::semver::Version;
use ninebit_load::output_of;
use ninebit_program::{Program, Result, Substitutes, Target, Tools, at_path};
use ninebit_toolchain::{JUDGES_PROFILE, Rustc};
use std::process::Stdio;

/// `--check-cfg` is unstable before this.
const FIRST_WITH_CHECK_CFG: Version = Version::new(1, 80, 0);

pub struct JudgesCompiler<'a> {
    pub rustc: &'a Rustc,
    /// The system that it compiles for, or `None` for this machine's.
    pub system: Option<&'a str>,
    pub libraries: Substitutes,
}

/// What the judge's crates are built for.
#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    Checking,
    Running,
}

impl<'a> JudgesCompiler<'a> {
    /// The judge's compiler for checking a file, set to the judge's system if rustup has that.
    pub fn for_checking(program: &Program, tools: &'a Tools) -> Result<Option<Self>> {
        let Some(rustc) = &tools.judges_rust.rustc else { return Ok(None) };
        let system = tools.judges_rust.system.as_deref();
        JudgesCompiler::with_crates(program, tools, rustc, system, Purpose::Checking)
    }

    /// The judge's compiler for building a program that runs on this machine. It is `None` if that
    /// is the same version as this machine's own.
    pub fn for_running(program: &Program, tools: &'a Tools) -> Result<Option<Self>> {
        match &tools.judges_rust.rustc {
            Some(rustc) if tools.options.builds && rustc.release != tools.rustc.release => {
                JudgesCompiler::with_crates(program, tools, rustc, None, Purpose::Running)
            }
            _ => Ok(None),
        }
    }

    /// The compiler, with the judge's crates built by it. It is `None` if it cannot build them in
    /// the versions of the user's lock file.
    fn with_crates(
        program: &Program,
        tools: &Tools,
        rustc: &'a Rustc,
        system: Option<&'a str>,
        purpose: Purpose,
    ) -> Result<Option<Self>> {
        let libraries = build_provided(program, tools, rustc, system, purpose)?;
        let has_all = program.provided().all(|(_, krate)| libraries.contains_key(&krate));
        Ok(has_all.then_some(JudgesCompiler { rustc, system, libraries }))
    }

    pub fn describe(&self) -> String {
        let system = self.system.unwrap_or(&self.rustc.host);
        format!("{} for {system}", self.rustc.release.split(" (").next().unwrap_or_default())
    }
}

pub fn has_check_cfg(rustc: &Rustc) -> bool {
    rustc.version().is_none_or(|version| version >= FIRST_WITH_CHECK_CFG)
}

fn build_provided(
    program: &Program,
    tools: &Tools,
    rustc: &Rustc,
    system: Option<&str>,
    purpose: Purpose,
) -> Result<Substitutes> {
    let packages = Vec::from_iter(program.provided().map(|(_, it)| program.crates[it].package));
    if packages.is_empty() {
        return Ok(Substitutes::new());
    }
    let workspace = tools.workspace;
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
    let mut flags = Vec::new();
    if purpose == Purpose::Running {
        // With the user's LTO, the libraries would have no machine code to link.
        cargo.arg("--release").envs(JUDGES_PROFILE).env("CARGO_PROFILE_RELEASE_LTO", "false");
        let cfgs = program.judge.iter().flat_map(|judge| &judge.cfgs);
        flags.extend(cfgs.map(|cfg| format!("--cfg={cfg}")));
        flags.extend(program.judge.and_then(Target::cpu_flag).map(String::from));
    }
    // Cargo always passes `--check-cfg`, which an old rustc takes only as an unstable option.
    if !has_check_cfg(rustc) {
        cargo.env("RUSTC_BOOTSTRAP", "1");
        flags.push("-Zunstable-options".into());
    }
    cargo.env("CARGO_ENCODED_RUSTFLAGS", flags.join("\x1f"));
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
        // For a crate that it was asked for, cargo reports a copy of the `.rlib` in a folder that
        // lacks the crate's dependencies. The original is beside the `.rmeta`.
        let built = artifact.filenames.iter().find(|it| it.extension() == Some("rmeta"));
        let path = built.map_or(path.into(), |it| it.with_extension("rlib").into());
        if let Some(krate) = krate
            && is_for_judge
        {
            libraries.insert(krate, path);
        }
    }
    Ok(libraries)
}
