//! As much of Rust's grammar as the stages need.
//!
//! It works on token trees, because macro bodies and arguments need the same care as other code
//! and no syntax tree reaches into them.

mod imports;
mod item;
mod macros;
mod scopes;
mod spot;
mod token;

pub use imports::{Leaf, UseTree};
pub use item::{Attribute, Item, ItemKind, attributes, items};
pub use macros::{Macros, STANDARD_MACROS};
pub use scopes::{Def, ModuleId, Scopes};
pub use spot::{Call, Spot, walk};
pub use token::{
    BRACKET_LIMIT, Kind, LexError, OPERATOR_LIMIT, Token, TokenBuilder, flatten, lex, names,
    span_of, split_commas, starts_with,
};
