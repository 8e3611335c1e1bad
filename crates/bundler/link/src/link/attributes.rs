//! Attributes that a bundle does without.

use super::Linker;
use ninebit_syntax::{Attribute, CrateId, Edits, Spot, attributes, split_commas};

/// These attributes only steer documentation and warnings.
const ADVICE: [&str; 7] = ["doc", "deprecated", "must_use", "warn", "deny", "forbid", "rustfmt"];
/// These are only for a crate's root, and a bundle needs none of them.
const CRATE_ONLY: [&str; 6] =
    ["no_std", "no_builtins", "crate_type", "crate_name", "type_length_limit", "macro_use"];

const DEFAULT_RECURSION_LIMIT: usize = 128;

impl Linker<'_> {
    pub(super) fn drop_attribute(&self, krate: CrateId, spot: Spot, edits: &mut Edits) {
        let Some(attribute) = Attribute::at(spot.rest()) else { return };
        let name = attribute.name();
        let is_on_crate = attribute.is_inner() && spot.parent.is_none();
        let is_dropped = if is_on_crate && name == "recursion_limit" {
            true
        } else if self.is_library(krate) {
            let is_for_clippy = matches!(name, "allow" | "expect")
                && split_commas(attribute.arguments())
                    .all(|lint| lint[0].is("clippy") || lint[0].is("rustdoc"));
            let is_plain =
                || !spot.is_macro_argument() && !spot.is_quoted() && !attribute.is_template();
            (is_on_crate && CRATE_ONLY.contains(&name))
                || ((ADVICE.contains(&name) || is_for_clippy) && is_plain())
        } else {
            // The solution's `#![deny(..)]` would also apply to its libraries, now that they are
            // its modules.
            is_on_crate && matches!(name, "deny" | "forbid") && !self.modules.is_empty()
        };
        if is_dropped {
            edits.delete(self.sources[&krate].with_space(attribute.span()));
        } else if attribute.is("expect") && self.is_library(krate) && !spot.is_macro_argument() {
            // The code that causes the expected warning may be pruned.
            edits.replace(attribute.content()[0].span.clone(), "allow");
        }
    }

    /// A `#![recursion_limit]` line with the highest limit that any crate asks for, or nothing if
    /// rustc's default is enough.
    pub(super) fn recursion_limit(&self) -> String {
        let all = self
            .tokens
            .iter()
            .flat_map(|tokens| attributes(tokens))
            .filter(|attribute| attribute.is("recursion_limit"));
        let limits = all.filter_map(|attribute| {
            attribute.content().last()?.string_value()?.parse::<usize>().ok()
        });
        limits
            .max()
            .filter(|&limit| limit > DEFAULT_RECURSION_LIMIT)
            .map_or(String::new(), |limit| format!("#![recursion_limit = \"{limit}\"]\n"))
    }
}
