//! Makes the solution easier to read: the items that a call such as `board!(..)` has put into it
//! move to its end, and lose their docs.

use ninebit_program::{Files, Result};
use ninebit_syntax::{
    Attribute, Edits, Item, ItemKind, Macros, Origin, Source, items, names, walk,
};
use std::collections::HashSet;

/// `generated` has the origins of the text that function-like proc macros have written.
pub fn arrange(solution: &Source, generated: &HashSet<Origin>, files: &Files) -> Result<Source> {
    let mut edits = Edits::default();
    walk(&files.lex(solution)?, |spot| {
        if let Some(doc) = Attribute::at(spot.rest())
            && doc.is("doc")
            && !spot.is_in_macro()
            && generated.contains(&solution.origin(doc.span().start))
        {
            edits.delete(solution.with_space(doc.span()));
        }
    });
    let solution = solution.edited(edits);

    let tokens = files.lex(&solution)?;
    let all = items(&tokens);
    let macros = Macros::of(&tokens);
    let is_generated =
        |item: &Item| generated.contains(&solution.origin(item.declaration[0].span.start));
    let is_written_by_macro = |item: &Item| {
        let members = match item.members() {
            Some(body) if item.kind == ItemKind::Module => items(&body.children),
            _ => Vec::new(),
        };
        is_generated(item) || (!members.is_empty() && members.iter().all(is_generated))
    };
    // An item can move unless it defines or calls a `macro_rules!` macro, since only those depend
    // on the order of items.
    let can_move = |item: &Item| {
        item.kind != ItemKind::MacroCall
            && !names(item.tokens).any(|it| it == "macro_rules" || macros.is_defined(it))
    };
    let last_own = all.iter().rposition(|item| !is_written_by_macro(item)).unwrap_or(0);
    let mut edits = Edits::default();
    let mut moved = Source::default();
    for item in all[..last_own].iter().filter(|item| is_written_by_macro(item) && can_move(item)) {
        // The comments above the item move with it, unless they start the file: those are about the file.
        let before = tokens.iter().rfind(|token| token.span.end <= item.span().start);
        let previous_end = before.map_or(item.span().start, |token| token.span.end);
        let span = solution.with_comments(previous_end, item.span());
        moved.push(Source::join([Source::glue("\n"), solution.slice(span.clone()).trimmed()]));
        edits.delete(span);
    }
    if !moved.text.is_empty() {
        edits.insert(solution.text.len(), Source::join([Source::glue("\n"), moved]));
    }
    Ok(solution.edited(edits))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn generated_items_go_last_without_docs_unless_they_need_their_place() {
        let code =
            "macro_rules! m {}\n/// Doc.\nconst A: u8 = 1;\nconst B: u8 = m!();\nfn main() {}";
        let solution = Source::placed(code.into(), Origin(0));
        let made = code.find("///").unwrap()..code.find("fn main").unwrap();
        let generated = solution.origins[made].iter().copied().collect();
        assert_eq!(
            arrange(&solution, &generated, &Files::default()).unwrap().text,
            "macro_rules! m {}\nconst B: u8 = m!();\nfn main() {}\n\nconst A: u8 = 1;"
        );
    }
}
