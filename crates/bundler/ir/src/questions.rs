//! What a program asks about its own source while it runs.

use crate::listing::{Listing, Place};
use crate::names::name_of;
use crate::reader::Ir;

pub enum Question {
    /// `Location::caller`.
    Caller,
    /// `type_name`, with the type.
    TypeName(String),
}

/// Each with the place of the program's own function that asks it.
pub fn questions(listings: &[Listing]) -> Vec<(Place, Question)> {
    let nodes = Ir::read(listings).nodes;
    let mut found = Vec::new();
    for node in &nodes {
        let Some(place) = &node.place else { continue };
        // A function may also be taken from a static, or be the type argument of one such as `map`.
        let data = node.targets.iter().map(|&(_, it)| &nodes[it]).filter(|it| !it.is_function());
        for (symbol, _) in data.chain([node]).flat_map(|it| &it.targets) {
            let name = name_of(symbol, &[]);
            if let Some((_, asked)) = name.split_once("core::any::type_name") {
                found.push((place.clone(), Question::TypeName(asked.into())));
            } else if name.starts_with("<core::panic::") && name.ends_with("Location>::caller") {
                found.push((place.clone(), Question::Caller));
            }
        }
    }
    found
}
