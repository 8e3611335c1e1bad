//! As much of Rust's grammar as the stages need.
//!
//! It works on token trees, because macro bodies and arguments need the same care as other code
//! and no syntax tree reaches into them.

mod attributes;
mod fragments;
mod hygiene;
mod imports;
mod item;
mod macros;
mod rules;
mod scopes;
mod spot;
mod token;

pub use attributes::{derive_attribute, under_conditions, without_attributes};
pub use fragments::{Surroundings, needs_grouping, stream, with_parentheses};
pub use hygiene::{RENAME_INFIX, clashing_locals, renamed, sure_renames};
pub use imports::{Leaf, UseTree};
pub use item::{Attribute, Item, ItemKind, attributes, items, nested_items, only_items};
pub use macros::{Macros, STANDARD_MACROS};
pub use rules::apply;
pub use scopes::{Def, ModuleId, Scopes};
pub use spot::{Call, Spot, walk};
pub use token::{
    BRACKET_LIMIT, Blank, Kind, LexError, OPERATOR_LIMIT, Token, TokenBuilder, code_lines, flatten,
    lex, names, shift, span_of, split_commas, starts_with,
};
