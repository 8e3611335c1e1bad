//! What a program asks about its own source while it runs.

use crate::names::name_of;
use crate::reader::{Ir, Listing, Place};

pub enum Question {
    /// `Location::caller`.
    Caller,
    /// `type_name`, with the type.
    TypeName(String),
}

/// Each with the place of the program's own function that asks it.
pub fn questions(listings: &[Listing]) -> Vec<(Place, Question)> {
    let mut found = Vec::new();
    for node in Ir::read(listings).nodes {
        let Some(place) = &node.place else { continue };
        for name in node.targets.iter().map(|(symbol, _)| name_of(symbol, &[])) {
            if let Some(asked) = name.strip_prefix("core::any::type_name") {
                found.push((place.clone(), Question::TypeName(asked.into())));
            } else if name.starts_with("<core::panic::") && name.ends_with("Location>::caller") {
                found.push((place.clone(), Question::Caller));
            }
        }
    }
    found
}
