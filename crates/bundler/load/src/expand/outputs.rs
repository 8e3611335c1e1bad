//! Finds the recorded run of a proc macro that belongs to a call in the text. It also keeps track
//! of the records with no call, and of the calls with no record.

use super::record::{MacroKind, Record};
use ninebit_syntax::{Macros, Token, flatten, without_attributes};
use std::collections::{HashMap, HashSet};

pub const CALL_IT_DIRECTLY: &str =
    "call the proc macro directly, outside `macro_rules!`, or paste its output";
const BUILT_IN_DERIVES: [&str; 9] =
    ["Clone", "Copy", "Debug", "Default", "Eq", "Hash", "Ord", "PartialEq", "PartialOrd"];

pub type Spliced<T> = std::result::Result<T, Unpastable>;

/// Why the call at an offset cannot be replaced.
pub struct Unpastable {
    pub at: usize,
    pub cause: String,
    pub way_out: &'static str,
}

pub struct Outputs<'a> {
    pub records: &'a [Record],
    /// The indices of the records, by the [`key`] of their input.
    by_input: HashMap<String, Vec<usize>>,
    macros: &'a Macros<'a>,
    /// The names that can only mean a proc macro.
    proc_macro_names: HashSet<&'a str>,
    pub usage: Usage,
}

#[derive(Clone, Default)]
pub struct Usage {
    pub used_records: HashSet<usize>,
    /// The offsets at which a proc macro is named but never ran.
    pub calls_without_record: Vec<usize>,
}

impl<'a> Outputs<'a> {
    pub fn new(
        records: &'a [Record],
        macros: &'a Macros<'a>,
        offered: impl Iterator<Item = &'a String>,
    ) -> Outputs<'a> {
        let mut by_input = HashMap::<_, Vec<_>>::new();
        for (index, record) in records.iter().enumerate() {
            by_input.entry(key(&record.input)).or_default().push(index);
        }
        let mut proc_macro_names =
            HashSet::from_iter(offered.flat_map(|name| macros.aliases(name)));
        proc_macro_names
            .retain(|name| !macros.is_defined(name) && !BUILT_IN_DERIVES.contains(name));
        Outputs { records, by_input, macros, proc_macro_names, usage: Usage::default() }
    }

    /// The recorded run of the proc macro call that has the tokens `call`, if there is one. The
    /// macro may have run under several sets of `cfg`s, and must have given the same output each
    /// time.
    pub fn find(
        &mut self,
        kind: MacroKind,
        name: &str,
        call: &[Token],
        input: &[Token],
    ) -> Spliced<Option<&'a Record>> {
        let records = self.records;
        let at = call[0].span.start;
        let fits = |record: &Record| {
            record.kind == kind
                && call.iter().any(|token| record.call.contains(&token.span.start))
                && self.macros.aliases(&record.name).contains(name)
        };
        // Most calls are of no proc macro. The quick test spares them the slow `key` of their input.
        let mut found = Vec::new();
        if records.iter().any(fits)
            && let Some(with_input) = self.by_input.get(&key(input))
        {
            found.extend(with_input.iter().copied().filter(|&it| fits(&records[it])));
        }
        let Some(record) = found.first().map(|&it| &records[it]) else {
            if self.proc_macro_names.contains(name) {
                self.usage.calls_without_record.push(at);
            }
            return Ok(None);
        };
        if found.iter().any(|&it| !records[it].has_output_of(record)) {
            return Err(Unpastable {
                at,
                cause: format!("the proc macro `{name}` gives different outputs for this one call"),
                way_out: "if it asks for a `cfg`, have it write the `cfg` into its output; \
                          or paste its output",
            });
        }
        self.usage.used_records.extend(found);
        Ok(Some(record))
    }

    /// The recorded runs whose output was never pasted. A run counts as pasted if another run of
    /// the same call, with the same output, was.
    pub fn unused_records(&self) -> Vec<&'a Record> {
        let is_pasted = |record: &Record| {
            let mut used = self.usage.used_records.iter().map(|&it| &self.records[it]);
            used.any(|it| it.call == record.call && it.has_output_of(record))
        };
        self.records.iter().filter(|record| !is_pasted(record)).collect()
    }
}

/// The text by which a macro's input in the source is matched with a recorded one. Attributes are
/// left out, since rustc takes some off before a macro runs.
fn key(input: &[Token]) -> String {
    flatten(&without_attributes(input, &|_| true)).map(|token| token.text.as_str()).collect()
}
