//! The comment lines that name the crates which are someone else's or have a licence.

use ninebit_load::Expansion;
use ninebit_program::{Crate, Program};
use ninebit_syntax::{CrateId, Source};
use std::collections::BTreeMap;

pub fn library_credit(krate: &Crate) -> String {
    credit(krate).map_or(String::new(), |credit| format!("// {credit}\n"))
}

/// The lines for the published proc macros whose output is in the bundle.
pub fn macro_credits(
    program: &Program,
    expansion: &Expansion,
    sources: &BTreeMap<CrateId, Source>,
) -> String {
    let runs = || sources.values().flat_map(|source| source.origins.chunk_by(|a, b| a == b));
    let used = expansion.outputs.iter().filter(|&(&krate, outputs)| {
        program.crates[krate].is_published() && runs().any(|run| outputs.contains(&run[0]))
    });
    let credits = used.filter_map(|(&krate, _)| credit(&program.crates[krate]));
    credits.map(|credit| format!("// Expanded macros: {credit}\n")).collect()
}

fn credit(Crate { package, .. }: &Crate) -> Option<String> {
    let licence = match (&package.license, &package.license_file, &package.source) {
        (Some(licence), ..) => licence.replace(|c: char| !c.is_ascii_graphic(), " "),
        (None, Some(_), _) => "see its licence file".into(),
        (None, None, Some(_)) => "no licence stated".into(),
        (None, None, None) => return None,
    };
    Some(format!("{} {} ({licence})", package.name, package.version))
}
