//! As much of Rust's grammar as bundling needs.
//!
//! It knows text, tokens, items, `macro_rules!` and `cfg` predicates. It never knows files,
//! processes or cargo.
//!
//! A [`Source`] is text in which each byte has an [`Origin`]. [`lex`] makes [`Token`] trees of it,
//! and [`walk`] visits each token as a [`Spot`], which can see its surroundings. An [`Item`], a
//! [`Call`] or an [`Attribute`] is a view of some tokens. A change is a list of [`Edits`] at token
//! spans, so comments, spacing and literals stay as their authors wrote them. There is no syntax
//! tree, because none reaches into the bodies and arguments of macros.
//!
//! Three indexes answer questions about whole crates: [`Macros`], [`Scopes`] and [`Vocabulary`].
#![forbid(unsafe_code)]

// Text.
mod edits;
mod lines;
mod source;
mod stored;
mod trivia;

// Tokens and items.
mod attributes;
mod imports;
mod item;
mod lexer;
mod spot;
mod token;

// `cfg`.
mod conditions;
mod predicate;

// Expanding macros.
mod fragments;
mod hygiene;
mod print;
mod rules;

// Whole crates.
mod ids;
mod macros;
mod reports;
mod scopes;
mod vocabulary;

pub use attributes::{derive_attribute, under_conditions, without_attributes};
pub use conditions::{Conditions, conditions_around};
pub use edits::{Edits, ListElement, list_deletions};
pub use fragments::{Surroundings, needs_grouping, stream, with_empty_braces, with_parentheses};
pub use hygiene::Renaming;
pub use ids::{CrateId, ModuleId};
pub use imports::{Leaf, UseTree};
pub use item::{
    Attribute, ImplHeader, Item, ItemKind, attributes, items, nested_items, only_items,
};
pub use lexer::{BRACKET_LIMIT, LexError, OPERATOR_LIMIT, lex};
pub use lines::Lines;
pub use macros::{Macros, STANDARD_MACROS, STDERR_MACROS};
pub use predicate::{Atom, Predicate};
pub use print::{Printer, spelled};
pub use reports::is_only_reported;
pub use rules::apply;
pub use scopes::{Def, Scopes};
pub use source::{Origin, Source, Span, changed_part, overlap};
pub use spot::{Call, Spot, walk};
pub use token::{
    Blank, Kind, Token, TokenBuilder, code_lines, flatten, names, shift, span_of, split_commas,
    starts_with,
};
pub use trivia::is_notice;
pub use vocabulary::{Vocabulary, words};
