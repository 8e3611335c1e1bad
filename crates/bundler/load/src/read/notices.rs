//! Saves the licence notices in a library's `//!` and `/*!` docs, since those docs are dropped.

use ninebit_syntax::{Edits, Source, Token, attributes, is_notice, nested_items};

/// The text with each paragraph of its inner docs that is a notice repeated as a plain comment.
pub fn with_notices_as_comments(source: &Source, tokens: &[Token]) -> Source {
    let mut edits = Edits::default();
    let all = nested_items(tokens);
    let bodies = all.iter().filter_map(|item| item.members()).map(|body| &body.children[..]);
    for module in bodies.chain([tokens]) {
        let mut docs = attributes(module);
        docs.retain(|it| it.is_inner() && it.is("doc"));
        let texts = docs.iter().filter_map(|doc| doc.content().last()?.string_value());
        let text = Vec::from_iter(texts).join("\n");
        let lines = Vec::from_iter(text.lines().map(|it| it.trim().trim_start_matches('*').trim()));
        let paragraphs = lines.split(|line| line.is_empty());
        let notices = paragraphs.filter(|lines| lines.iter().any(|line| is_notice(line)));
        let comment = String::from_iter(notices.flatten().map(|line| format!("// {line}\n")));
        if !comment.is_empty() {
            edits.insert(docs[0].span().start, comment);
        }
    }
    source.edited(edits)
}
