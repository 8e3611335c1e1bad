//! The keys of `[package.metadata.problem]`.

use crate::files::{check_id, is_reserved};
use crate::terminal::plain;
use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde_json::{Map, Value};
use std::ops::RangeInclusive;

pub const TIME_LIMITS: RangeInclusive<f64> = 0.001..=3600.0;

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case", expecting = "a table")]
pub struct Settings {
    pub id: String,
    pub aliases: Vec<String>,
    pub title: String,
    pub url: String,
    pub judge: Option<String>,
    pub time_limit_seconds: f64,
    pub memory_limit_mb: u32,
    pub stack_mb: Option<u32>,
    pub source_limit_kb: Option<u32>,
    pub float_tolerance: Option<f64>,
    pub ignore_case: Option<bool>,
    pub strict_lines: Option<bool>,
    pub any_answer: bool,
    pub checker: Option<String>,
    pub interactive: bool,
    pub interactor: Option<String>,
    pub generator: Option<String>,
    pub reference: Option<String>,
    pub input_file: Option<FileName>,
    pub output_file: Option<FileName>,
}

/// The name of a file in the folder that a solution runs in, on any system.
#[derive(Clone, Deserialize, PartialEq)]
#[serde(try_from = "String")]
pub struct FileName(String);

impl Default for Settings {
    fn default() -> Settings {
        Settings {
            id: String::new(),
            aliases: Vec::new(),
            title: String::new(),
            url: String::new(),
            judge: None,
            time_limit_seconds: 2.0,
            memory_limit_mb: 256,
            source_limit_kb: None,
            float_tolerance: None,
            stack_mb: None,
            ignore_case: None,
            strict_lines: None,
            any_answer: false,
            checker: None,
            interactive: false,
            interactor: None,
            generator: None,
            reference: None,
            input_file: None,
            output_file: None,
        }
    }
}

impl Settings {
    pub fn parse(keys: &Map<String, Value>) -> Result<Settings> {
        let settings: Settings = serde_path_to_error::deserialize(keys)?;
        if keys.contains_key("id") {
            check_id(&settings.id).context("id")?;
        }
        ensure!(
            TIME_LIMITS.contains(&settings.time_limit_seconds),
            "time-limit-seconds: expected 0.001 to 3600"
        );
        ensure!(settings.memory_limit_mb > 0, "memory-limit-mb: expected at least 1");
        ensure!(
            settings.float_tolerance.is_none_or(|tolerance| tolerance >= 0.0),
            "float-tolerance: expected at least 0"
        );
        ensure!(settings.stack_mb != Some(0), "stack-mb: expected at least 1");
        ensure!(
            settings.input_file.is_none() || settings.input_file != settings.output_file,
            "input-file and output-file are the same"
        );
        settings.refuse_idle_keys()?;
        Ok(settings)
    }

    /// Refuses a key that a checker or an interactor makes useless. Its user would expect it to
    /// change the verdict.
    fn refuse_idle_keys(&self) -> Result<()> {
        let comparison = [
            ("float-tolerance", self.float_tolerance.is_some()),
            ("ignore-case", self.ignore_case == Some(true)),
            ("strict-lines", self.strict_lines == Some(true)),
            ("any-answer", self.any_answer),
        ];
        let files = [
            ("input-file", self.input_file.is_some()),
            ("output-file", self.output_file.is_some()),
        ];
        for (key, is_set) in comparison {
            ensure!(!is_set || self.checker.is_none(), "a checker leaves no use for {key}");
        }
        for (key, is_set) in comparison.into_iter().chain(files) {
            ensure!(!is_set || self.interactor.is_none(), "an interactor leaves no use for {key}");
        }
        Ok(())
    }

    pub fn is_interactive(&self) -> bool {
        self.interactive || self.interactor.is_some()
    }

    pub fn lacks_interactor(&self) -> bool {
        self.interactive && self.interactor.is_none()
    }
}

impl FileName {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl TryFrom<String> for FileName {
    type Error = anyhow::Error;

    fn try_from(name: String) -> Result<FileName> {
        let is_plain = name.chars().all(|c| c.is_alphanumeric() || "._-".contains(c));
        let stem = name.split('.').next().unwrap_or_default();
        ensure!(
            is_plain && !stem.is_empty() && !is_reserved(stem) && name.len() <= 100,
            "`{}` is no plain file name, such as input.txt",
            plain(&name)
        );
        Ok(FileName(name))
    }
}
