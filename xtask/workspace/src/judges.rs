//! The online judges: the table in `judges.toml`, with a workspace's corrections.

use crate::files::check_id;
use crate::terminal::plain;
use anyhow::{Context, Result, ensure};
use cargo_metadata::Edition;
use cargo_metadata::semver::Version;
use local_judge::Layout;
use ninebit_bundler::Target;
use ninebit_toolchain::{JudgesRust, Rustc};
use regex_lite::Regex;
use serde::Deserialize;
use serde_json::{Map, Value};
use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::path::PathBuf;

/// As a judge's name on the command line, this asks for a build as for this machine.
pub const NO_JUDGE: &str = "none";

pub struct Judges(Vec<OnlineJudge>);

#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case", expecting = "a table")]
pub struct OnlineJudge {
    #[serde(skip)]
    pub name: String,
    rust: Option<Release>,
    editions: Vec<KnownEdition>,
    system: Option<String>,
    pub cfgs: Vec<String>,
    /// Whether it compiles with `-C target-cpu=native`.
    native_cpu: bool,
    /// Whether any of its problems may be a dialogue, even one that has a sample.
    pub turn_based: bool,
    /// The environment variables that it sets, for building and for running.
    pub variables: BTreeMap<String, String>,
    pub crates: BTreeMap<String, Crate>,
    /// The size of the main thread's stack. It is `None` if that is unlimited or unknown.
    pub stack_mb: Option<NonZeroU32>,
    pub source_limit_bytes: Option<usize>,
    /// How it compares an output, unless a problem says otherwise.
    pub float_tolerance: Option<f64>,
    pub ignore_case: bool,
    strict_lines: bool,
    /// With `strict_lines`: whether empty lines do not count.
    ignore_blank_lines: bool,
    /// With `strict_lines`: whether the spaces within a line count.
    strict_spaces: bool,
    /// What its problems' package names start with, if not its name.
    pub prefix: Option<String>,
    pub id_case: Option<LetterCase>,
    pub hosts: Vec<String>,
    pub paths: Vec<PathForm>,
    pub ids: Vec<IdForm>,
    pub shared_pages: Vec<SharedPage>,
    /// The workspace's own: the template for its problems, and their further dependencies.
    pub template: Option<PathBuf>,
    pub dependencies: Vec<String>,
}

#[derive(Clone, Deserialize)]
#[serde(untagged, deny_unknown_fields)]
#[serde(expecting = "expected a version such as \"1.2.3\", or a table with version and features")]
pub enum Crate {
    Plain(Release),
    WithFeatures {
        version: Release,
        #[serde(default)]
        features: Vec<String>,
    },
}

/// An edition that exists. Cargo's own type also parses those that are yet to come.
#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "String")]
struct KnownEdition(Edition);

/// One version. `1.89` and `=1.89.0` are both 1.89.0.
#[derive(Clone, Deserialize)]
#[serde(try_from = "String")]
pub struct Release(Version);

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum LetterCase {
    Upper,
    Lower,
}

/// A form of a problem's URL, after the host.
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PathForm {
    pub pattern: Pattern,
    pub id: String,
    pub prefix: Option<String>,
}

/// A form of id that tells its judge.
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct IdForm {
    pub pattern: Pattern,
    pub url: Option<String>,
    pub prefix: Option<String>,
}

/// A page with several problems. The pattern is for its path, a space, and one problem's title.
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SharedPage {
    pub pattern: Pattern,
    /// The path of that problem's own page.
    pub path: String,
}

/// A regular expression for a whole text, in any letter case.
#[derive(Clone, Deserialize)]
#[serde(try_from = "String")]
pub struct Pattern(Regex);

impl Judges {
    pub fn corrected_by(corrections: &Map<String, Value>) -> Result<Judges> {
        let mut table = toml_edit::de::from_str(include_str!("../judges.toml"))?;
        correct(&mut table, corrections);
        let judge = |(name, entry): (String, Value)| {
            let own_system = corrections.get(&name).and_then(|it| it.get("system")?.as_str());
            let checked = own_system.map_or(Ok(()), check_system).context("system");
            let judge = checked.and_then(|()| OnlineJudge::parse(&name, entry));
            judge.with_context(|| format!("judges.{}", plain(&name)))
        };
        table.into_iter().map(judge).collect::<Result<_>>().map(Judges)
    }

    pub fn all(&self) -> &[OnlineJudge] {
        &self.0
    }

    pub fn named(&self, name: &str) -> Result<&OnlineJudge> {
        self.0.iter().find(|judge| judge.name.eq_ignore_ascii_case(name)).with_context(|| {
            let names: Vec<&str> = self.0.iter().map(|judge| judge.name.as_str()).collect();
            format!("no judge is called `{}`; there are: {}", plain(name), names.join(", "))
        })
    }
}

fn check_system(system: &str) -> Result<()> {
    let known = Rustc::systems()?;
    ensure!(
        known.iter().any(|it| it == system),
        "there is no system `{}`; expected a target tuple such as x86_64-unknown-linux-gnu or \
         x86_64-pc-windows-msvc, from `rustc --print target-list`",
        plain(system)
    );
    Ok(())
}

/// Tables are corrected key by key, and `false` removes a key.
fn correct(table: &mut Map<String, Value>, corrections: &Map<String, Value>) {
    for (key, correction) in corrections {
        match (table.get_mut(key), correction) {
            (Some(Value::Object(inner)), Value::Object(more)) => correct(inner, more),
            (_, Value::Bool(false)) => drop(table.remove(key)),
            _ => drop(table.insert(key.clone(), correction.clone())),
        }
    }
}

impl OnlineJudge {
    fn parse(name: &str, entry: Value) -> Result<OnlineJudge> {
        check_id(name)?;
        let judge: OnlineJudge = serde_path_to_error::deserialize(entry)?;
        let cfg_form = Regex::new(r#"^[A-Za-z_]\w*(="[^"\\]*")?$"#)?;
        for cfg in &judge.cfgs {
            ensure!(cfg_form.is_match(cfg), "cfgs: `{}` is not NAME or NAME=\"VALUE\"", plain(cfg));
        }
        let variable_form = Regex::new(r"^[A-Za-z_]\w*$")?;
        for (name, value) in &judge.variables {
            let is_good = variable_form.is_match(name) && !value.contains('\0');
            ensure!(is_good, "variables: `{}` can be no environment variable", plain(name));
        }
        let is_tolerance_good = judge.float_tolerance.is_none_or(|tolerance| tolerance >= 0.0);
        ensure!(is_tolerance_good, "float-tolerance: expected at least 0");
        Ok(OnlineJudge { name: name.into(), ..judge })
    }

    pub fn newest_edition(&self) -> Option<Edition> {
        self.editions.iter().map(|edition| edition.0).max()
    }

    /// What rustup has of its compiler, beside this machine's `own`.
    pub fn compiler(&self, own: &Rustc) -> JudgesRust {
        JudgesRust::find(own, self.rust.as_ref().map(|it| &it.0), self.system.as_deref())
    }

    pub fn layout(&self) -> Layout {
        match (self.strict_lines, self.strict_spaces, self.ignore_blank_lines) {
            (false, ..) => Layout::Free,
            (true, false, false) => Layout::Lines,
            (true, false, true) => Layout::LineBreaks,
            (true, true, false) => Layout::Spaces,
            (true, true, true) => Layout::SpacesAndLineBreaks,
        }
    }

    /// Its `cfg`s in the form of `--check-cfg`, which keeps rustc from calling them unexpected.
    pub fn cfg_declarations(&self) -> impl Iterator<Item = String> {
        self.cfgs.iter().map(|cfg| match cfg.split_once('=') {
            Some((name, _)) => format!("cfg({name}, values(any()))"),
            None => format!("cfg({cfg})"),
        })
    }

    pub fn target(&self) -> Target {
        let mut target = Target::new().native_cpu(self.native_cpu);
        for KnownEdition(edition) in &self.editions {
            target = target.edition(*edition);
        }
        if let Some(system) = &self.system {
            target = target.system(system);
        }
        if let Some(Release(version)) = &self.rust {
            target = target.rust(version.clone());
        }
        for cfg in &self.cfgs {
            target = target.cfg(cfg);
        }
        for (name, value) in &self.variables {
            target = target.variable(name, value);
        }
        for (name, provided) in &self.crates {
            target = target.provide(name, provided.version().clone(), provided.features());
        }
        target
    }
}

impl Crate {
    pub fn version(&self) -> &Version {
        let (Crate::Plain(version) | Crate::WithFeatures { version, .. }) = self;
        &version.0
    }

    pub fn features(&self) -> &[String] {
        match self {
            Crate::Plain(_) => &[],
            Crate::WithFeatures { features, .. } => features,
        }
    }
}

impl TryFrom<String> for KnownEdition {
    type Error = String;

    fn try_from(text: String) -> Result<KnownEdition, String> {
        let all = [Edition::E2015, Edition::E2018, Edition::E2021, Edition::E2024];
        all.into_iter().find(|edition| edition.as_str() == text).map(KnownEdition).ok_or_else(
            || {
                let names = all.map(|edition| edition.as_str()).join(", ");
                format!("there is no edition `{}`; there are: {names}", plain(&text))
            },
        )
    }
}

impl TryFrom<String> for Release {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Release, Self::Error> {
        let text = text.trim_start_matches('=');
        let version = text.parse().or_else(|_| format!("{text}.0").parse());
        version.map(Release).map_err(|_| "expected a version such as \"1.89.0\"")
    }
}

impl Pattern {
    /// If the text matches: the template, with `$1` and so on replaced by the pattern's groups.
    pub fn fill(&self, text: &str, template: &str) -> Option<String> {
        let mut filled = String::new();
        self.0.captures(text)?.expand(template, &mut filled);
        Some(filled)
    }
}

impl TryFrom<String> for Pattern {
    type Error = regex_lite::Error;

    fn try_from(text: String) -> Result<Pattern, Self::Error> {
        Regex::new(&format!("(?i)^(?:{text})$")).map(Pattern)
    }
}
