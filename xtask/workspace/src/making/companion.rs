//! What the Competitive Companion extension sends for a problem. All of it is text from a web page.

use super::identity::Identity;
use super::named_files::NamedFiles;
use super::scaffold::{Plan, default_limits, number};
use crate::judges::Judges;
use crate::settings::{FileName, TIME_LIMITS};
use crate::terminal::{self, plain};
use serde::Deserialize;
use std::ops::RangeInclusive;

/// In MB. An empty program takes about two.
const MEMORY_LIMITS: RangeInclusive<f64> = 3.0..=u32::MAX as f64;

/// The ports that the extension posts to by default. Other tools listen on them too.
pub const PORTS: [u16; 7] = [10043, 1327, 4244, 6174, 10042, 10045, 27121];

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Page {
    name: String,
    url: String,
    /// In milliseconds.
    time_limit: Option<f64>,
    /// In MB.
    memory_limit: Option<f64>,
    tests: Vec<Test>,
    interactive: Option<bool>,
    input: Option<Stream>,
    output: Option<Stream>,
}

#[derive(Deserialize)]
pub struct Test {
    pub input: String,
    pub output: String,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
enum Stream {
    Stdin,
    Stdout,
    File {
        file_name: String,
    },
    /// The newest file whose name fits a pattern. Such a judge is only sent the output.
    Regex,
    #[serde(other)]
    Other,
}

impl Page {
    pub fn title(&self) -> String {
        plain(&self.name).trim().into()
    }

    pub fn is_interactive(&self) -> bool {
        self.interactive == Some(true)
    }

    /// An interactive problem's sample is a dialogue, which is no test.
    pub fn tests(&self) -> &[Test] {
        if self.is_interactive() { &[] } else { &self.tests }
    }

    pub fn plan<'j>(&self, judges: &'j Judges) -> Plan<'j> {
        let title = self.title();
        let mut keys = Vec::new();
        let seconds = self.time_limit.map(|time| time / 1000.0);
        let megabytes = self.memory_limit.map(f64::round);
        let limits = [(seconds, TIME_LIMITS), (megabytes, MEMORY_LIMITS)];
        for ((limit, usable), (key, default)) in limits.into_iter().zip(default_limits()) {
            match limit {
                Some(limit) if usable.contains(&limit) => keys.push((key, number(limit))),
                Some(limit) => terminal::note(format!(
                    "{title}: no program can keep to {key} = {limit}, so it gets {default}"
                )),
                None => {}
            }
        }
        if self.is_interactive() {
            keys.push(("interactive", true.into()));
        }
        let identity = Identity::of_page(plain(&self.url).trim(), &title, judges);
        Plan { identity, title, keys, files: self.files() }
    }

    fn files(&self) -> NamedFiles {
        if matches!(self.input, Some(Stream::Regex)) {
            return NamedFiles::default();
        }
        let usable = |key: &str, stream: &Option<Stream>, taken: Option<&FileName>| {
            let name = match stream.as_ref()? {
                Stream::Stdin | Stream::Stdout => return None,
                Stream::File { file_name } => FileName::try_from(file_name.clone()).ok(),
                Stream::Regex | Stream::Other => None,
            };
            let name = name.filter(|name| Some(name) != taken);
            if name.is_none() {
                terminal::warning(format!("{}: the page gives no usable {key}", self.title()));
            }
            name
        };
        let input = usable("input-file", &self.input, None);
        NamedFiles { output: usable("output-file", &self.output, input.as_ref()), input }
    }
}
