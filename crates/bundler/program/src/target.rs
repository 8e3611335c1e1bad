//! What a bundle is made for.

use crate::variables::optional_variables;
use cargo_metadata::semver::Version;
use cargo_metadata::{Edition, Package};
use ninebit_toolchain::{JudgesRust, Rustc, Workspace};
use std::collections::BTreeMap;

/// How a judge compiles a submission. What is left unset is taken to be as on this machine.
#[derive(Clone, Debug, Default, Hash)]
#[non_exhaustive]
pub struct Target {
    pub editions: Vec<Edition>,
    pub system: Option<String>,
    pub cfgs: Vec<String>,
    pub variables: BTreeMap<String, String>,
    pub rust: Option<Version>,
    pub has_native_cpu: bool,
    pub crates: Vec<Provided>,
}

/// A crate of crates.io that the judge has.
#[derive(Clone, Debug, Hash)]
pub struct Provided {
    pub name: String,
    pub version: Version,
    pub features: Vec<String>,
}

impl Target {
    /// A judge of which nothing is known yet.
    pub fn new() -> Target {
        Target::default()
    }

    /// Adds an edition that the judge accepts.
    pub fn edition(mut self, edition: Edition) -> Target {
        self.editions.push(edition);
        self
    }

    /// Sets the judge's system, as a target tuple such as `x86_64-pc-windows-msvc`.
    pub fn system(self, tuple: impl Into<String>) -> Target {
        Target { system: Some(tuple.into()), ..self }
    }

    /// Adds what the judge passes to `--cfg`.
    pub fn cfg(mut self, cfg: impl Into<String>) -> Target {
        self.cfgs.push(cfg.into());
        self
    }

    /// Adds an environment variable that the judge's compiler has.
    pub fn variable(mut self, name: impl Into<String>, value: impl Into<String>) -> Target {
        self.variables.insert(name.into(), value.into());
        self
    }

    /// Sets the version of the judge's compiler.
    pub fn rust(self, version: Version) -> Target {
        Target { rust: Some(version), ..self }
    }

    /// Sets whether the judge compiles with `-C target-cpu=native`.
    pub fn native_cpu(self, has_native_cpu: bool) -> Target {
        Target { has_native_cpu, ..self }
    }

    /// The `-Ctarget-cpu` flag, if the judge passes one. It means this machine's processor here, so
    /// it must not be used when compiling for another system.
    pub fn cpu_flag(&self) -> Option<&'static str> {
        self.has_native_cpu.then_some("-Ctarget-cpu=native")
    }

    /// Adds a crate that the judge provides, with the features that it has beside the default ones.
    pub fn provide(mut self, name: &str, version: Version, features: &[String]) -> Target {
        self.crates.push(Provided { name: name.into(), version, features: features.into() });
        self
    }

    /// This machine's compiler, with the environment variables hidden that the package's code reads
    /// with `option_env!`, such as `LOCAL`. The judge does not have them.
    pub fn rustc_for(&self, workspace: &Workspace, package: &Package) -> Rustc {
        let mut rustc = workspace.rustc.clone();
        let target_dir = &workspace.metadata.target_directory;
        let mut names = optional_variables(&workspace.local_packages(package), target_dir.as_ref());
        names.retain(|name| {
            rustc.environment.contains_key(name) || std::env::var_os(name).is_some()
        });
        names.retain(|name| !self.variables.contains_key(name));
        rustc.environment.extend(names.into_iter().map(|name| (name, None)));
        rustc
    }

    /// What is installed of the judge's compiler, beside this machine's `own`.
    pub fn find_rust(&self, own: &Rustc) -> JudgesRust {
        // This call only fills the cache of the system's `cfg`s, while there is time. If it fails,
        // the error comes again where they are needed.
        if let Some(system) = &self.system {
            let _ = own.cfg_of(system);
        }
        JudgesRust::find(own, self.rust.as_ref(), self.system.as_deref())
    }

    /// The judge's version of Rust, if it is older than this machine's `own`.
    pub fn rust_before(&self, own: Option<Version>) -> Option<&Version> {
        self.rust.as_ref().filter(|&rust| own.is_some_and(|own| *rust < own))
    }

    /// The edition of a bundle whose binary has `own`: the nearest that the judge accepts, and a
    /// newer one if there is any, since rustc can only move code forward.
    pub fn edition_for(&self, own: Edition) -> Edition {
        let accepted = || self.editions.iter().copied();
        let nearest_newer = accepted().filter(|&edition| edition >= own).min();
        nearest_newer.or(accepted().max()).unwrap_or(own)
    }
}
