//! What rustup has of a judge's compiler. Nothing here installs anything.

use crate::rustc::{Rustc, ask};
use cargo_metadata::semver::Version;
use std::path::Path;

#[derive(Default)]
pub struct JudgesRust {
    /// The compiler to check the file with, if it is installed and differs from this machine's in
    /// its version or its target system.
    pub rustc: Option<Rustc>,
    /// The judge's system, if that is another than this machine's and the compiler has its std.
    pub system: Option<String>,
    /// The judge's version, if it is not installed.
    pub missing_version: Option<Version>,
    /// rustup's arguments that install what is missing. There are none if nothing is.
    pub install: Vec<String>,
    /// The name of rustup's toolchain of that version, if it is listed but does not work. It must
    /// be removed first, or rustup would install nothing.
    pub broken_toolchain: Option<String>,
}

impl JudgesRust {
    /// Looks for the judge's `version` of Rust, with std for its `system`. If either is `None`, it
    /// is taken to be as for this machine's `own` compiler.
    pub fn find(own: &Rustc, version: Option<&Version>, system: Option<&str>) -> JudgesRust {
        let version = version.map(|it| Version::new(it.major, it.minor, 0));
        let version = version.filter(|it| own.version().as_ref() != Some(it));
        let system = system.filter(|&system| system != own.host);
        let toolchain = version.as_ref().and_then(listed_toolchain);
        let mut rustc = own.clone();
        if let Some(version) = &version {
            let found = toolchain.as_ref().and_then(|name| working_compiler(name, version));
            let Some(found) = found else { return JudgesRust::missing(version, system, toolchain) };
            rustc = found;
            rustc.environment = own.environment.clone();
        }
        let mut judges = JudgesRust::default();
        match system {
            Some(system) if has_std(&rustc, system) => judges.system = Some(system.into()),
            Some(system) => {
                judges.install.extend(["target", "add", system].map(String::from));
                if let Some(name) = toolchain {
                    judges.install.extend(["--toolchain".into(), name]);
                }
            }
            None => {}
        }
        if version.is_some() || judges.system.is_some() {
            judges.rustc = Some(rustc);
        }
        judges
    }

    /// For a `version` of which rustup has no toolchain, or only a broken one.
    fn missing(
        version: &Version,
        system: Option<&str>,
        broken_toolchain: Option<String>,
    ) -> JudgesRust {
        let name = format!("{}.{}", version.major, version.minor);
        let mut install = vec!["toolchain", "install", &name, "--profile", "minimal"];
        if let Some(system) = system {
            install.extend(["--target", system]);
        }
        JudgesRust {
            missing_version: Some(version.clone()),
            install: install.into_iter().map(String::from).collect(),
            broken_toolchain,
            ..JudgesRust::default()
        }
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

/// The toolchain's rustc, if it has this version and its own std. Two installs at once can leave a
/// toolchain without either.
fn working_compiler(toolchain: &str, version: &Version) -> Option<Rustc> {
    let program = rustup(&["which", "--toolchain", toolchain, "rustc"])?;
    let rustc = Rustc::at(program.trim().into()).ok()?;
    (rustc.version().as_ref() == Some(version) && has_std(&rustc, &rustc.host)).then_some(rustc)
}

/// Whether the compiler has std for a system. This looks for std's files, since during an install
/// the folder is there before them.
fn has_std(rustc: &Rustc, system: &str) -> bool {
    let dir =
        ask(&rustc.program, &["--print=target-libdir", "--target", system]).unwrap_or_default();
    let mut files = crate::cache::children(Path::new(dir.trim()));
    files.any(|file| file.file_name().is_some_and(|it| it.to_string_lossy().starts_with("libstd-")))
}
