//! Finding a compiler. Every command that compiles something starts in [`Rustc::command`].

use crate::error::{Result, at_path};
use cargo_metadata::Edition;
use cargo_metadata::semver::Version;
use std::collections::{BTreeMap, HashMap};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex, PoisonError};

/// The first compiler whose proc macros can tell where their tokens are.
const OLDEST: Version = Version::new(1, 88, 0);

#[derive(Clone)]
pub struct Rustc {
    pub program: PathBuf,
    /// What `rustc -V` prints.
    pub release: String,
    pub host: String,
    /// The lines that `--print=cfg` gives for this machine.
    pub host_cfg: Vec<String>,
    /// How rustc's environment differs from this process's. A name with a value is from cargo's
    /// `[env]`, and a name with none is hidden from rustc.
    pub environment: BTreeMap<String, Option<OsString>>,
    /// The lines of `--print=cfg` for each other system, once it has been asked about.
    system_cfgs: Arc<Mutex<HashMap<String, Vec<String>>>>,
    /// The folder with its toolchain's programs.
    tools: PathBuf,
}

/// What a compilation is for.
#[derive(Clone, Copy, PartialEq)]
pub enum Product {
    /// Only running the proc macros.
    Expansion,
    Check,
    /// Unoptimised LLVM IR, which has a function for each one that is instantiated.
    Ir,
    /// A check with the flags of a judge.
    OptimisedCheck,
    /// Unoptimised code that is thrown away. That is the quickest way to the errors which a type
    /// check misses, such as a constant that fails in a generic function.
    Code,
    Optimised,
    ProcMacro,
}

/// The `cfg`s and the variables of a compilation.
#[derive(Clone, Default, Hash, PartialEq)]
pub struct Flags {
    pub cfgs: Vec<String>,
    pub variables: Vec<(String, String)>,
    /// Turns off the debug assertions that an unoptimised build has.
    pub is_release: bool,
}

impl Product {
    fn arguments(self) -> &'static [&'static str] {
        match self {
            Product::Expansion => &["--emit=dep-info"],
            Product::Check => &["--emit=metadata"],
            Product::Ir => &[
                "--emit=metadata,llvm-ir",
                "-Ccodegen-units=1",
                "-Cno-prepopulate-passes",
                "-Csymbol-mangling-version=v0",
                // With line tables, each function can be traced to its item, or to the call of the
                // macro that wrote it.
                "-Cdebuginfo=line-tables-only",
                "-Ccollapse-macro-debuginfo=yes",
            ],
            Product::OptimisedCheck => &["-O", "--emit=metadata,dep-info"],
            Product::Code => &[
                "--emit=llvm-bc",
                "-Ccodegen-units=1",
                "-Cno-prepopulate-passes",
                "-Cdebug-assertions=off",
            ],
            Product::Optimised => &["-O", "--emit=link,dep-info"],
            Product::ProcMacro => &["--extern=proc_macro", "-Cprefer-dynamic"],
        }
    }
}

impl Rustc {
    /// Finds the compiler that cargo uses. While that is asked for its details, `meanwhile` runs
    /// with this machine's target tuple, and its result is returned too.
    pub fn find<T>(meanwhile: impl FnOnce(&str) -> T) -> Result<(Rustc, T)> {
        let config = config();
        let named = config.as_ref().and_then(|config| config.build.rustc.clone());
        let rustc = Rustc::at(named.clone().unwrap_or("rustc".into()))?;
        if rustc.version().is_none_or(|version| version < OLDEST) {
            let cause = format!("it is {}, and Rust {OLDEST} or later is needed", rustc.release);
            return Err(at_path(rustc.program)(std::io::Error::other(cause)));
        }
        let (printed, result) = std::thread::scope(|scope| {
            let asking = scope.spawn(|| ask(&rustc.program, &["--print=sysroot", "--print=cfg"]));
            let result = meanwhile(&rustc.host);
            (asking.join().expect("asking does not panic"), result)
        });
        let printed = printed?;
        let mut lines = printed.lines();
        let tools = Path::new(lines.next().unwrap_or("")).join("bin");
        // The real compiler starts faster than rustup's proxy, and is the same in every folder.
        let real = tools.join("rustc").with_extension(std::env::consts::EXE_EXTENSION);
        let program = if named.is_none() && real.is_file() { real } else { rustc.program };
        let variables = config.into_iter().flat_map(|config| config.env);
        let variables = variables.filter(|(name, it)| it.force || std::env::var_os(name).is_none());
        let environment = variables.map(|(name, it)| (name, Some(it.value))).collect();
        let host_cfg = lines.map(String::from).collect();
        Ok((Rustc { program, host_cfg, environment, tools, ..rustc }, result))
    }

    /// The target tuples that cargo's compiler knows.
    pub fn systems() -> Result<Vec<String>> {
        let program = config().and_then(|it| it.build.rustc).unwrap_or("rustc".into());
        let printed = ask(&program, &["--print=target-list"])?;
        Ok(printed.lines().map(String::from).collect())
    }

    pub(crate) fn at(program: PathBuf) -> Result<Rustc> {
        let printed = ask(&program, &["-vV"])?;
        let host = printed.lines().find_map(|line| line.strip_prefix("host: ")).unwrap_or("");
        let release = printed.lines().next().unwrap_or("no Rust compiler").into();
        Ok(Rustc {
            program,
            release,
            host: host.into(),
            host_cfg: Vec::new(),
            environment: BTreeMap::new(),
            system_cfgs: Arc::default(),
            tools: PathBuf::new(),
        })
    }

    pub fn hidden_variables(&self) -> impl Iterator<Item = &str> {
        self.environment.iter().filter(|(_, value)| value.is_none()).map(|(name, _)| &**name)
    }

    /// This compiler with clippy's lints, if they are installed.
    pub fn clippy(&self) -> Option<Rustc> {
        let program =
            self.tools.join("clippy-driver").with_extension(std::env::consts::EXE_EXTENSION);
        program.is_file().then(|| Rustc { program, ..self.clone() })
    }

    pub fn version(&self) -> Option<Version> {
        let version = Version::parse(self.release.split(' ').nth(1)?).ok()?;
        Some(Version::new(version.major, version.minor, 0))
    }

    /// The lines of `--print=cfg` for a system. rustc knows them even if that system's standard
    /// library is not installed.
    pub fn cfg_of(&self, system: &str) -> Result<Vec<String>> {
        let known = || self.system_cfgs.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(cfg) = known().get(system) {
            return Ok(cfg.clone());
        }
        let printed = ask(&self.program, &["--print=cfg", "--target", system])?;
        let cfg = Vec::from_iter(printed.lines().map(String::from));
        known().insert(system.into(), cfg.clone());
        Ok(cfg)
    }

    /// The lints that move code to this edition, as one name.
    pub fn lint_group(edition: Edition) -> String {
        format!("rust-{edition}-compatibility")
    }

    /// Each lint in the groups of these editions, with its edition.
    pub fn edition_lints(&self, editions: &[Edition]) -> Result<HashMap<String, Edition>> {
        let help = ask(&self.program, &["-Whelp"])?;
        let mut lints = HashMap::new();
        for &edition in editions {
            let group = Rustc::lint_group(edition);
            let rows = help.lines().filter_map(|line| line.trim_start().strip_prefix(&group));
            let members = rows.flat_map(|row| row.split(','));
            lints.extend(members.map(|lint| (lint.trim().replace('-', "_"), edition)));
        }
        Ok(lints)
    }

    /// The command that puts `product` into `dir`.
    pub fn command(
        &self,
        edition: Edition,
        product: Product,
        flags: &Flags,
        dir: &Path,
    ) -> Command {
        let mut command = Command::new(&self.program);
        command.args(["--error-format=json", "--json=diagnostic-short", "--diagnostic-width=9999"]);
        command.args(["--edition", edition.as_str()]).args(product.arguments());
        command.args(flags.cfgs.iter().map(|cfg| format!("--cfg={cfg}")));
        if flags.is_release {
            command.arg("-Cdebug-assertions=off");
        }
        for (name, value) in &self.environment {
            match value {
                Some(value) => command.env(name, value),
                None => command.env_remove(name),
            };
        }
        command.envs(flags.variables.iter().cloned());
        command.arg("--out-dir").arg(dir).stdin(Stdio::null());
        command
    }
}

/// Cargo's configuration. If it cannot be read, nothing is said here, as the next run of cargo
/// explains why.
fn config() -> Option<cargo_config2::Config> {
    cargo_config2::Config::load().ok()
}

pub(crate) fn ask(program: &Path, arguments: &[&str]) -> Result<String> {
    // The program may be rustup's proxy, which would otherwise fetch a missing toolchain unseen.
    let mut command = Command::new(program);
    let output = command
        .args(arguments)
        .env("RUSTUP_AUTO_INSTALL", "0")
        .output()
        .map_err(at_path(program))?;
    if !output.status.success() {
        let said = String::from_utf8_lossy(&output.stderr);
        let error = said.split_once("error: ").map_or(&*said, |(_, error)| error);
        return Err(at_path(program)(std::io::Error::other(error.trim())));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
