//! One run of rustc on a bundle's text.

use crate::compiler::{BUNDLE_FILE, Flags, Product, Report, Rustc, write};
use crate::error::Result;
use crate::program::{Program, Substitutes};
use cargo_metadata::Edition;
use std::path::{Path, PathBuf};
use std::process::Command;

#[derive(Clone, Copy)]
pub struct Compilation<'a> {
    pub program: &'a Program<'a>,
    pub rustc: &'a Rustc,
    pub edition: Edition,
    pub flags: &'a Flags,
    /// The judge's crates.
    pub libraries: &'a Substitutes,
}

impl<'a> Compilation<'a> {
    /// With this machine's compiler, in the bundle's edition.
    pub fn of(program: &'a Program, flags: &'a Flags, libraries: &'a Substitutes) -> Self {
        Compilation { program, rustc: program.rustc(), edition: program.edition, flags, libraries }
    }

    /// Compiles in a new folder, with what `adjust` adds to the command. Returns rustc's report, and
    /// the path that its outputs have but for their extensions.
    pub fn run(
        self,
        text: &str,
        product: Product,
        adjust: impl FnOnce(&mut Command) -> &mut Command,
    ) -> Result<(Report, PathBuf)> {
        let Compilation { program, rustc, edition, flags, libraries } = self;
        let (dir, name) = (program.scratch_dir()?, program.crates[program.binary()].name());
        write(&dir.join(BUNDLE_FILE), text)?;
        let mut command = rustc.command(edition, product, flags, &dir);
        command.current_dir(&dir).args(["--crate-name", &name]);
        // A judge has stable Rust. With this a nightly compiler is like one.
        command.envs(program.judge.map(|_| ("RUSTC_BOOTSTRAP", "-1")));
        program.add_libraries(&mut command, program.provided(), libraries);
        Ok((program.runner.compile(adjust(&mut command), Path::new(BUNDLE_FILE))?, dir.join(name)))
    }
}
