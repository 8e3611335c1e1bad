//! Holds a bundle against what this machine has and the judge lacks: a newer compiler, and its system.

use crate::draft::Draft;
use crate::error::{Problem, Result, at_path};
use crate::program::{BUNDLE_FILE, Program, Substitutes};
use crate::report::Report;
use crate::rustc::{Flags, Product, Rustc, write};
use crate::source::Origin;
use crate::syntax::walk;
use crate::world::{Conditions, World};
use cargo_metadata::Message;
use cargo_metadata::semver::Version;
use std::path::Path;
use std::process::{Command, Stdio};

const MSRV_LINT: &str = "clippy::incompatible_msrv";

/// Returns a note on what could not be checked.
pub fn check(
    program: &Program,
    draft: &Draft,
    flags: &Flags,
    libraries: &Substitutes,
) -> Result<Vec<Problem>> {
    let Some(judge) = program.judge else { return Ok(Vec::new()) };
    let checker = Checker { program, draft, libraries };
    judge.system.iter().try_for_each(|system| checker.check_system(system))?;
    let older = judge
        .rust
        .as_ref()
        .filter(|&version| program.rustc().version().is_some_and(|own| own > *version));
    Ok(Vec::from_iter(
        older.map(|version| checker.check_version(version, flags)).transpose()?.flatten(),
    ))
}

struct Checker<'a> {
    program: &'a Program<'a>,
    draft: &'a Draft,
    libraries: &'a Substitutes,
}

impl Checker<'_> {
    fn compile(
        &self,
        rustc: &Rustc,
        text: &str,
        flags: &Flags,
        prepare: impl FnOnce(&mut Command, &Path) -> Result<()>,
    ) -> Result<Report> {
        let (program, dir) = (self.program, self.program.scratch_dir()?);
        write(&dir.join(BUNDLE_FILE), text)?;
        let mut command = program.for_bundle(
            rustc,
            program.edition(),
            Product::OptimisedCheck,
            flags,
            self.libraries,
            &dir,
        );
        prepare(command.arg("--cap-lints=allow"), &dir)?;
        program.runner.compile(&mut command, Path::new(BUNDLE_FILE))
    }

    /// An imitated world has this machine's `std::os`, so the parts that the judge lacks are misspelled.
    fn check_system(&self, system: &str) -> Result<()> {
        let Draft { source, files, .. } = self.draft;
        if !source.text.contains("os::") {
            return Ok(());
        }
        let world = World::of_judge(self.program, system)?;
        let absent: &[&str] =
            if world.is_windows() { &["unix", "linux", "fd"] } else { &["windows"] };
        let (tokens, mut text, mut offsets) = (files.lex(source)?, source.text.clone(), Vec::new());
        Conditions::find(&tokens, &source.text).disguise(&mut text);
        walk(&tokens, |spot| {
            let is_in_os = spot.follows(&["os", "::"])
                || spot.parent.is_some_and(|it| it.follows(&["os", "::"]));
            offsets.extend(
                (is_in_os && absent.contains(&spot.token().name()))
                    .then_some(spot.token().span.start),
            );
        });
        offsets.iter().for_each(|&offset| text[offset..=offset].make_ascii_uppercase());
        let report = self.compile(
            self.program.rustc(),
            &text,
            &world.flags(|word| source.text.contains(word)),
            |_, _| Ok(()),
        )?;
        let spans = Vec::from_iter(report.errors.iter().flat_map(|error| &error.spans));
        let Some(&offset) =
            offsets.iter().find(|offset| spans.iter().any(|span| span.contains(offset)))
        else {
            return Ok(());
        };
        let cause = format!("the judge's system, {system}, does not have this part of `std::os`");
        Err(files.refuse(source.origin(offset), cause, "use `std::io`, or put this under a `cfg`"))
    }

    fn check_version(&self, version: &Version, flags: &Flags) -> Result<Option<Problem>> {
        let Draft { source, files, .. } = self.draft;
        let name = format!("{}.{}", version.major, version.minor);
        let finding = if let Some(rustc) = Rustc::installed(version) {
            let libraries = &self.libraries_for(&rustc)?;
            Checker { libraries, ..*self }
                .compile(&rustc, &source.text, flags, |_, _| Ok(()))?
                .errors
                .into_iter()
                .next()
        } else if let Some(clippy) = self.program.rustc().clippy() {
            let report = self.compile(&clippy, &source.text, flags, |command, dir| {
                command.env("CLIPPY_CONF_DIR", dir).args([
                    "-Aclippy::all",
                    "--force-warn",
                    MSRV_LINT,
                ]);
                write(&dir.join("clippy.toml"), &format!("msrv = \"{name}\"\n"))
            })?;
            report.lint(MSRV_LINT).next().cloned()
        } else {
            let cause = format!("the bundle was not checked against the judge's Rust {name}");
            return Ok(Some(files.problem(
                Origin::GLUE,
                cause,
                format!("`rustup toolchain install {name}`, or install clippy"),
            )));
        };
        let what = format!("this needs a newer compiler than the judge's Rust {name}");
        finding.map_or(Ok(None), |it| {
            Err(files.failed(
                &it,
                source,
                &what,
                "write it the older way, or correct the judge's version",
            ))
        })
    }

    /// The judge's crates as another compiler builds them. The rest of the program need not build there.
    fn libraries_for(&self, rustc: &Rustc) -> Result<Substitutes> {
        let (program, mut libraries) = (self.program, Substitutes::new());
        if program.provided().next().is_none() {
            return Ok(libraries);
        }
        let binary = &program.crates[program.binary()];
        let mut cargo = program.workspace.cargo("check", binary.package);
        cargo.args([
            "--bin",
            &binary.target.name,
            "--keep-going",
            "--ignore-rust-version",
            "--target-dir",
        ]);
        cargo.arg(program.workspace.own_dir().join("judge-toolchain")).env("RUSTC", &rustc.program);
        let output = cargo.stderr(Stdio::null()).output().map_err(at_path(cargo.get_program()))?;
        for message in Message::parse_stream(&output.stdout[..]).flatten() {
            let Message::CompilerArtifact(artifact) = message else { continue };
            let path = crate::resolve::output_of(&artifact);
            let is_for_judge = artifact.target.is_proc_macro()
                || path.ancestors().any(|dir| dir.ends_with(&rustc.host));
            let index = program.crates.iter().position(|it| {
                it.package.id == artifact.package_id && it.target.kind == artifact.target.kind
            });
            libraries.extend(index.filter(|_| is_for_judge).map(|index| (index, path.into())));
        }
        Ok(libraries)
    }
}
