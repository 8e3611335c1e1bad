//! The white space and comments around a span, which go with it when it is deleted.

use crate::{Source, Span};

impl Source {
    /// The white space that starts the line of `offset`.
    pub fn indentation(&self, offset: usize) -> &str {
        let line_start = self.text[..offset].rfind('\n').map_or(0, |at| at + 1);
        let line = &self.text[line_start..];
        &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
    }

    /// Widens the span of an item or a statement to its whole lines, if it shares them with no
    /// other code. Otherwise it only gains the spaces after it.
    pub fn with_lines(&self, span: Span) -> Span {
        let before = self.text[..span.start].trim_end_matches([' ', '\t']);
        let after = &self.text[span.end..];
        let trailing = &after[..after.find('\n').unwrap_or(after.len())];
        let after_comment =
            trailing.trim_start().strip_prefix("/*").and_then(|it| it.split_once("*/"));
        let rest = after_comment.map_or(trailing, |(_, rest)| rest).trim();
        let ends_line = rest.is_empty() || rest.starts_with("//");
        if ends_line && (before.is_empty() || before.ends_with('\n')) {
            before.len().saturating_sub(1)..span.end + trailing.len()
        } else {
            span.start..span.end + trailing.len() - trailing.trim_start().len()
        }
    }

    /// Widens the span of an item to its whole lines and the comments above it. `previous_end` is
    /// where the token before the item ends. If a licence notice is among those comments, the span
    /// does not take them in.
    pub fn with_comments(&self, previous_end: usize, span: Span) -> Span {
        let lines = self.with_lines(span.clone());
        let between = &self.text[previous_end..span.start];
        match between.split_once('\n') {
            Some(_) if previous_end == 0 && !is_notice(between) => 0..lines.end,
            Some((first, _))
                if lines.start < span.start && !is_in_comment(first) && !is_notice(between) =>
            {
                // A blank line above the item stays, unless there is one below the item.
                let has_blank_above = between[first.len()..].starts_with("\n\n");
                let has_blank_below = self.text[lines.end..].starts_with("\n\n");
                let keeps_blank = has_blank_above && !has_blank_below;
                previous_end + first.len() + usize::from(keeps_blank)..lines.end
            }
            _ => lines,
        }
    }

    /// Widens a span over the white space after it, so that what follows takes its place.
    pub fn with_space(&self, span: Span) -> Span {
        span.start..self.text.len() - self.text[span.end..].trim_start().len()
    }
}

/// Whether a line that has no code ends within a block comment.
fn is_in_comment(line: &str) -> bool {
    line.matches("/*").count() > line.matches("*/").count()
}

/// Whether a comment credits someone, or names a licence.
pub fn is_notice(comment: &str) -> bool {
    let comment = comment.to_lowercase();
    ["copyright", "license", "licence", "©"].iter().any(|word| comment.contains(word))
}

#[cfg(test)]
mod tests {
    use crate::{Edits, Source, items, lex};

    fn without_second_item(text: &str) -> String {
        let source = Source::from(text);
        let tokens = lex(text).unwrap();
        let items = items(&tokens);
        let mut edits = Edits::default();
        edits.delete(source.with_comments(items[0].span().end, items[1].span()));
        source.edited(edits).text
    }

    #[test]
    fn an_item_takes_its_own_comments_along() {
        let text = "fn a() {} // on a\n// on b\nfn b() {} // on b\nfn c() {}";
        assert_eq!(without_second_item(text), "fn a() {} // on a\nfn c() {}");
    }

    #[test]
    fn a_licence_notice_stays() {
        let text = "fn a() {}\n// Copyright\nfn b() {}\nfn c() {}";
        assert_eq!(without_second_item(text), "fn a() {}\n// Copyright\nfn c() {}");
    }
}
