//! One run of rustc on a bundle's text.

use cargo_metadata::Edition;
use ninebit_program::{Program, Result, Substitutes, Tools, add_libraries};
use ninebit_toolchain::{Flags, Product, Report, Rustc, write};
use std::path::{Path, PathBuf};
use std::process::Command;

/// The name under which a bundle is compiled.
pub const BUNDLE_FILE: &str = "ninebit_bundle.rs";

#[derive(Clone, Copy)]
pub struct Compilation<'a> {
    pub program: &'a Program<'a>,
    pub tools: &'a Tools<'a>,
    pub rustc: &'a Rustc,
    pub edition: Edition,
    pub flags: &'a Flags,
    /// The judge's crates.
    pub libraries: &'a Substitutes,
    /// Whether the text is only a guess at the finished file. It is then compiled at a lower
    /// priority.
    pub is_guess: bool,
}

impl<'a> Compilation<'a> {
    /// Compiles in a new folder, with what `adjust` adds to the command. Returns rustc's report, and
    /// the path that its outputs have but for their extensions.
    pub fn run(
        self,
        purpose: &str,
        text: &str,
        product: Product,
        adjust: impl FnOnce(&mut Command) -> &mut Command,
    ) -> Result<(Report, PathBuf)> {
        let Compilation { program, tools, rustc, edition, flags, libraries, is_guess } = self;
        let dir = tools.scratch_dir()?;
        let name = program.crates[program.binary()].name();
        write(&dir.join(BUNDLE_FILE), text)?;
        let mut command = rustc.command(edition, product, flags, &dir);
        command.current_dir(&dir).args(["--crate-name", &name]);
        // A judge has stable Rust. This variable makes a nightly compiler act as a stable one.
        if program.judge.is_some() {
            command.env("RUSTC_BOOTSTRAP", "-1");
        }
        add_libraries(&mut command, program, program.provided(), libraries);
        let command = adjust(&mut command);
        let file = Path::new(BUNDLE_FILE);
        let report = match product {
            _ if is_guess => tools.runner.compile_ahead(purpose, command, file)?,
            Product::Optimised => tools.runner.compile_at_once(purpose, command, file)?,
            _ => tools.runner.compile(purpose, command, file)?,
        };
        Ok((report, dir.join(name)))
    }
}
