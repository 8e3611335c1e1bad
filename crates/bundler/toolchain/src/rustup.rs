//! What rustup has of a judge's compiler. Nothing here installs anything.

use crate::rustc::{Rustc, ask};
use cargo_metadata::semver::Version;
use std::path::Path;

#[derive(Default)]
pub struct JudgesRust {
    /// The compiler, if it is at hand and can tell more than this machine's does by itself.
    pub rustc: Option<Rustc>,
    /// The judge's system, if that is another than this machine's and the compiler has its std.
    pub system: Option<String>,
    /// The judge's version, if it is not installed.
    pub missing_version: Option<Version>,
    /// rustup's arguments that install what is missing. There are none if nothing is.
    pub install: Vec<String>,
    /// The toolchain of that version, if it does not work. rustup would take it for installed.
    pub broken_toolchain: Option<String>,
}

impl JudgesRust {
    /// What is not known of the judge is taken to be as for the `own` compiler.
    pub fn find(own: &Rustc, version: Option<&Version>, system: Option<&str>) -> JudgesRust {
        let version = version.map(|it| Version::new(it.major, it.minor, 0));
        let version = version.filter(|it| own.version().as_ref() != Some(it));
        let system = system.filter(|&system| system != own.host);
        let mut install = Vec::new();
        let toolchain = version.as_ref().and_then(listed_toolchain);
        let compiler = |version| working_compiler(toolchain.as_ref()?, version);
        let rustc = match version.as_ref().map(|it| (it, compiler(it))) {
            None => own.clone(),
            Some((_, Some(mut rustc))) => {
                rustc.environment = own.environment.clone();
                rustc
            }
            Some((Version { major, minor, .. }, None)) => {
                let name = format!("{major}.{minor}");
                install.extend(
                    ["toolchain", "install", &name, "--profile", "minimal"].map(String::from),
                );
                install.extend(system.into_iter().flat_map(|it| ["--target".into(), it.into()]));
                return JudgesRust {
                    missing_version: version,
                    install,
                    broken_toolchain: toolchain,
                    ..JudgesRust::default()
                };
            }
        };
        if let Some(system) = system.filter(|system| !has_std(&rustc, system)) {
            install.extend(["target", "add", system].map(String::from));
            install.extend(toolchain.into_iter().flat_map(|it| ["--toolchain".into(), it]));
        }
        let system = system.filter(|_| install.is_empty()).map(String::from);
        let rustc = (version.is_some() || system.is_some()).then_some(rustc);
        JudgesRust { rustc, system, install, ..JudgesRust::default() }
    }
}

/// Whether rustup has a default toolchain. If it has none, the next one that it installs becomes that.
pub fn has_default_toolchain() -> bool {
    rustup(&["default"]).is_some()
}

fn rustup(arguments: &[&str]) -> Option<String> {
    ask(Path::new("rustup"), arguments).ok()
}

/// The name of rustup's toolchain of this version.
fn listed_toolchain(version: &Version) -> Option<String> {
    let toolchains = rustup(&["toolchain", "list"])?;
    let prefix = format!("{}.{}", version.major, version.minor);
    let has_version =
        |name: &&str| name.strip_prefix(&prefix).is_some_and(|it| it.starts_with(['.', '-']));
    let mut names = toolchains.lines().filter_map(|line| line.split_whitespace().next());
    names.find(has_version).map(String::from)
}

/// Two installs at once can leave a toolchain without its compiler, or without std.
fn working_compiler(toolchain: &str, version: &Version) -> Option<Rustc> {
    let program = rustup(&["which", "--toolchain", toolchain, "rustc"])?;
    let rustc = Rustc::at(program.trim().into()).ok()?;
    (rustc.version().as_ref() == Some(version) && has_std(&rustc, &rustc.host)).then_some(rustc)
}

/// While rustup installs a library, its folder is there before its files.
fn has_std(rustc: &Rustc, system: &str) -> bool {
    let dir =
        ask(&rustc.program, &["--print=target-libdir", "--target", system]).unwrap_or_default();
    let mut files = crate::cache::children(Path::new(dir.trim()));
    files.any(|file| file.file_name().is_some_and(|it| it.to_string_lossy().starts_with("libstd-")))
}
