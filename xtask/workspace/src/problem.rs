//! A problem: a binary, with its settings and its judge.

use crate::files::write_atomically;
use crate::judges::OnlineJudge;
use crate::settings::Settings;
use crate::terminal;
use anyhow::{Context, Result, ensure};
use cargo_metadata::{Package, Target};
use local_judge::{Case, Comparison, Layout, Limits};
use ninebit_bundler::Binary;
use ninebit_toolchain::dir_of;
use serde_json::Value;
use std::path::{Path, PathBuf};
use std::time::Duration;

/// A package's folders of cases: ours, and those that other tools fill.
pub const CASE_FOLDERS: [&str; 3] = [SAMPLES, "test", "tests"];
pub const SAMPLES: &str = "samples";

pub struct Problem<'w> {
    pub binary: Binary<'w>,
    pub settings: Settings,
    pub judge: Option<OnlineJudge>,
    /// Whether it is built as for this machine. Its judge's limits and comparison hold all the same.
    pub builds_at_home: bool,
    /// False for a plain binary, which goes by its name and has the default settings.
    pub is_declared: bool,
    /// Whether what its package holds under no binary's name, such as `samples/1.in`, is its own.
    pub owns_package: bool,
    /// Whether a problem of another package has the same id.
    pub has_namesake: bool,
}

impl<'w> Problem<'w> {
    pub fn id(&self) -> &str {
        &self.settings.id
    }

    /// The id, and the title if there is one.
    pub fn heading(&self) -> String {
        match self.settings.title.as_str() {
            "" => self.id().into(),
            title => format!("{}: {}", self.id(), terminal::plain(title)),
        }
    }

    pub fn dir(&self) -> &Path {
        dir_of(self.binary.package)
    }

    /// What its files under the target folder are called: its id, in a folder if that is not enough.
    pub fn file_stem(&self) -> String {
        if self.has_namesake {
            format!("{}{}{}", self.binary.package.name, std::path::MAIN_SEPARATOR, self.id())
        } else {
            self.id().into()
        }
    }

    /// The package's examples, which hold generators, references, checkers and interactors.
    pub fn examples(&self) -> impl Iterator<Item = &'w Target> + use<'w> {
        self.binary.package.targets.iter().filter(|target| target.is_example())
    }

    pub fn example(&self, name: &str) -> Option<&'w Target> {
        self.examples().find(|example| example.name == name)
    }

    /// Its checker and its interactor, as its settings name them.
    pub fn jury_names(&self) -> impl Iterator<Item = &str> {
        self.settings.checker.iter().chain(&self.settings.interactor).map(String::as_str)
    }

    /// Where the program is that its settings name, if that is no example.
    pub fn program_paths(&self, name: &str) -> [PathBuf; 2] {
        [std::env::consts::EXE_SUFFIX, ""].map(|suffix| self.dir().join(format!("{name}{suffix}")))
    }

    /// The judge whose way of building is followed.
    pub fn build_judge(&self) -> Option<&OnlineJudge> {
        if self.builds_at_home { None } else { self.judge.as_ref() }
    }

    pub fn limits(&self) -> Limits {
        let Settings { time_limit_seconds, memory_limit_mb, stack_mb, .. } = self.settings;
        let judges = self.judge.as_ref().and_then(|judge| judge.stack_mb).map(u32::from);
        Limits {
            time: Duration::from_secs_f64(time_limit_seconds),
            memory: u64::from(memory_limit_mb) << 20,
            stack: u64::from(stack_mb.or(judges).unwrap_or(memory_limit_mb)) << 20,
        }
    }

    /// How an output is compared with its answer: by the problem's own keys, or else by its
    /// judge's.
    pub fn comparison(&self) -> Comparison {
        let own = &self.settings;
        let judge = self.judge.as_ref();
        let layout = match (own.strict_lines, judge.map(OnlineJudge::layout).unwrap_or_default()) {
            (Some(false), _) => Layout::Free,
            (Some(true), Layout::Free | Layout::LineBreaks) => Layout::Lines,
            (Some(true), Layout::SpacesAndLineBreaks) => Layout::Spaces,
            (_, judges) => judges,
        };
        Comparison {
            tolerance: own.float_tolerance.or(judge.and_then(|it| it.float_tolerance)),
            ignores_case: own.ignore_case.unwrap_or(judge.is_some_and(|it| it.ignore_case)),
            layout,
        }
    }

    /// Whether the judge may wait for output before it gives more input. That is ruled out only by
    /// a case that can be judged from a fixed input, in a problem that is not known to be
    /// interactive.
    pub fn may_be_dialogue(&self, cases: &[Case]) -> bool {
        let is_judged = |case: &Case| case.answer.is_some() || self.settings.checker.is_some();
        self.settings.is_interactive()
            || self.judge.as_ref().is_some_and(|judge| judge.turn_based)
            || !cases.iter().any(is_judged)
    }

    /// The manifest's table in which a key for this problem alone belongs, in words for a message.
    pub fn table(&self) -> String {
        let Binary { package, target } = self.binary;
        let manifest = terminal::path(package.manifest_path.as_ref());
        if self.owns_package && own_table(self.binary).is_none() {
            format!("[package.metadata.problem] in {manifest}")
        } else {
            format!("[package.metadata.problem.bin.{}] in {manifest}", target.name)
        }
    }

    pub fn ensure_judgeable(&self) -> Result<()> {
        ensure!(
            !self.settings.lacks_interactor(),
            "{} is interactive, and has no interactor yet: add `interactor = \"{}\"` to {} for a \
             start of one, or play its part yourself with `run`",
            self.id(),
            example_name(self.binary.target, "interactor"),
            self.table()
        );
        Ok(())
    }

    /// Writes a new example of the package, and returns its path as it is shown.
    pub fn start_example(&self, name: &str, text: &str) -> Result<String> {
        let path = self.dir().join("examples").join(format!("{name}.rs"));
        let shown = terminal::path(&path);
        ensure!(!path.exists(), "cargo does not see {shown}: list it as an [[example]]");
        write_atomically(&path, text.as_bytes()).context(format!("cannot write {shown}"))?;
        terminal::status("Created", &shown);
        Ok(shown)
    }

    /// Where its new cases are saved.
    pub fn samples_dir(&self) -> PathBuf {
        let [samples, ..] = self.case_dirs();
        samples
    }

    /// The folders that its cases are read from, starting with its samples.
    pub fn case_dirs(&self) -> [PathBuf; 3] {
        case_dirs(self.binary, self.owns_package)
    }

    /// The most bytes that its judge takes, if that is known.
    pub fn source_limit(&self) -> Option<usize> {
        let own = self.settings.source_limit_kb.map(|limit| limit as usize * 1024);
        let judges = self.judge.as_ref().and_then(|judge| judge.source_limit_bytes);
        // The problem's own limit replaces its own judge's. It cannot raise that of another judge
        // which `--judge` names.
        if self.is_on_another_judge() {
            own.into_iter().chain(judges).min()
        } else {
            own.or(judges)
        }
    }

    pub fn is_on_another_judge(&self) -> bool {
        let own = self.settings.judge.as_deref().unwrap_or_default();
        self.judge.as_ref().is_some_and(|judge| !judge.name.eq_ignore_ascii_case(own))
    }
}

/// The folders of a binary's cases, one in each of the [`CASE_FOLDERS`]: `samples/NAME`, or
/// `samples` itself if the binary owns its package.
pub fn case_dirs(binary: Binary, owns_package: bool) -> [PathBuf; 3] {
    CASE_FOLDERS.map(|folder| {
        let shared = dir_of(binary.package).join(folder);
        let own = shared.join(&binary.target.name);
        let has_own = binaries_of(binary.package).count() > 1 && own.is_dir();
        if owns_package && !has_own { shared } else { own }
    })
}

/// Examples of all packages share a folder, so their names start with the solution's.
pub fn example_name(solution: &Target, role: &str) -> String {
    format!("{}_{role}", solution.name.replace('-', "_"))
}

/// The table `bin.NAME` of a package's problem table.
pub fn own_table<'w>(binary: Binary<'w>) -> Option<&'w Value> {
    binary.package.metadata.get("problem")?.get("bin")?.get(&binary.target.name)
}

pub fn binaries_of(package: &Package) -> impl Iterator<Item = &Target> {
    package.targets.iter().filter(|target| target.is_bin())
}
