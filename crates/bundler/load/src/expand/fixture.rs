//! Pasting with records that a test writes, in place of those from rustc.

use super::Expansion;
use super::joined::JoinedText;
use super::paste::paste;
use super::pretty::PrettyPrinter;
use super::record::{MacroKind, Record};
use super::splice::{Fragments, Splicer};
use ninebit_program::Files;
use ninebit_syntax::{Macros, lex};

pub struct Recorded<'a> {
    pub kind: MacroKind,
    pub name: &'a str,
    /// The text with which the call starts.
    pub call: &'a str,
    pub input: &'a str,
    pub output: &'a str,
}

/// The code with the outputs pasted, and whether that surely means the same.
pub fn pasted(code: &str, calls: &[Recorded]) -> (String, bool) {
    let program = &ninebit_fixtures::program_of(&["app"]);
    let files = &Files::default();
    let krate = program.binary();
    let text = ninebit_fixtures::text_of(code);
    let record = |&Recorded { kind, name, call, input, output }: &Recorded| {
        let start = code.find(call).unwrap();
        let [input, output] = [input, output].map(|text| lex(text).unwrap());
        Record {
            krate,
            name: name.into(),
            kind,
            helpers: Vec::new(),
            call: start..start + 1,
            input,
            output,
        }
    };
    let records = Vec::from_iter(calls.iter().map(record));
    let joined = &JoinedText::new([(&krate, &text)]);
    let macros = &Macros::index(joined.crates());
    let mut splicer = Splicer::new(&records, macros, records.iter().map(|record| &record.name));
    let printer = PrettyPrinter { program, krate, joined, macros, files };
    let mut expansion = Expansion::default();
    let pasted =
        paste(&printer, &mut splicer, &text.source, Fragments::Grouped, &mut expansion).unwrap();
    assert!(splicer.outputs.unused_records().is_empty());
    (pasted.source.text, expansion.unsure_pastes.is_empty())
}
