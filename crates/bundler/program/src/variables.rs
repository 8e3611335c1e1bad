//! The environment variables by which code tells this machine from a judge, as `option_env!("LOCAL")` does.

use cargo_metadata::Package;
use ninebit_syntax::{Token, lex, walk};
use ninebit_toolchain::{Scope, dir_of};
use std::collections::BTreeSet;
use std::path::Path;

/// The variables that the packages' code asks for with `option_env!`, and never demands with `env!`.
pub fn optional_variables(packages: &[&Package], target_dir: &Path) -> BTreeSet<String> {
    let packages = packages.iter().map(|package| dir_of(package).into()).collect();
    let scope = Scope { packages, outputs: [target_dir.into()].into(), ..Scope::default() };
    let texts = scope.glance().into_keys().flat_map(std::fs::read_to_string);
    let mut asked = BTreeSet::new();
    let mut demanded = BTreeSet::new();
    // Lexing is slow, and few files have either macro.
    for tokens in texts.filter(|text| text.contains("env!")).flat_map(|text| lex(&text)) {
        walk(&tokens, |spot| {
            let name = || spot.token().children.first().and_then(Token::string_value);
            match spot.callee() {
                Some("option_env") => asked.extend(name()),
                Some("env") => demanded.extend(name()),
                _ => {}
            }
        });
    }
    // Cargo's own variables stay, as their values are written into the bundle. So does `PATH`,
    // which every judge has.
    asked.retain(|name| !demanded.contains(name) && !name.starts_with("CARGO") && name != "PATH");
    asked
}
