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
}

impl JudgesRust {
    /// What is not known of the judge is taken to be as for the `own` compiler.
    pub fn find(own: &Rustc, version: Option<&Version>, system: Option<&str>) -> JudgesRust {
        let version = version.map(|it| Version::new(it.major, it.minor, 0));
        let version = version.filter(|it| own.version().as_ref() != Some(it));
        let system = system.filter(|&system| system != own.host);
        let mut install = Vec::new();
        let (rustc, toolchain) = match version.as_ref().map(|it| (it, installed(it))) {
            None => (own.clone(), None),
            Some((_, Some((mut rustc, toolchain)))) => {
                rustc.environment = own.environment.clone();
                (rustc, Some(toolchain))
            }
            Some((Version { major, minor, .. }, None)) => {
                let name = format!("{major}.{minor}");
                install.extend(
                    ["toolchain", "install", &name, "--profile", "minimal"].map(String::from),
                );
                install.extend(system.into_iter().flat_map(|it| ["--target".into(), it.into()]));
                return JudgesRust { missing_version: version, install, ..JudgesRust::default() };
            }
        };
        if let Some(system) = system.filter(|system| !has_std(&rustc, system)) {
            install.extend(["target", "add", system].map(String::from));
            install.extend(toolchain.into_iter().flat_map(|it| ["--toolchain".into(), it]));
        }
        let system = system.filter(|_| install.is_empty()).map(String::from);
        let rustc = (version.is_some() || system.is_some()).then_some(rustc);
        JudgesRust { rustc, system, missing_version: None, install }
    }
}

/// The compiler of this version, and its toolchain's name.
fn installed(version: &Version) -> Option<(Rustc, String)> {
    let rustup = |arguments: &[&str]| ask(Path::new("rustup"), arguments).ok();
    let (toolchains, name) =
        (rustup(&["toolchain", "list"])?, format!("{}.{}", version.major, version.minor));
    let mut names = toolchains.lines().filter_map(|line| line.split_whitespace().next());
    let toolchain =
        names.find(|it| it.strip_prefix(&name).is_some_and(|rest| rest.starts_with(['.', '-'])))?;
    let rustc =
        Rustc::at(rustup(&["which", "--toolchain", toolchain, "rustc"])?.trim().into()).ok()?;
    (rustc.version().as_ref() == Some(version)).then(|| (rustc, toolchain.into()))
}

/// While rustup installs a library, its folder is there before its files.
fn has_std(rustc: &Rustc, system: &str) -> bool {
    let dir =
        ask(&rustc.program, &["--print=target-libdir", "--target", system]).unwrap_or_default();
    let mut files = crate::cache::children(Path::new(dir.trim()));
    files.any(|file| file.file_name().is_some_and(|it| it.to_string_lossy().starts_with("libstd-")))
}
