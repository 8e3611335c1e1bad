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

/// Each use of `type_name` or `Location::caller` that the program reaches, with the place of the
/// function that has it.
pub fn questions(listings: &[Listing]) -> Vec<(Place, Question)> {
    let nodes = Ir::read(listings).nodes;
    let mut found = Vec::new();
    for node in &nodes {
        let Some(place) = &node.place else { continue };
        // The function that asks need not be called here. It may be listed in a static that this
        // node uses, or be a type argument, as in `.map(type_name_of_val)`.
        let data = node.used().map(|it| &nodes[it]).filter(|it| !it.is_function());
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
