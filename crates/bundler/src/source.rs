//! Text that remembers where each byte came from, and edits to it.
//!
//! Every stage edits text at token spans instead of printing a syntax tree, so comments, spacing
//! and literals stay as their authors wrote them.

use serde::{Deserialize, Serialize};
use std::ops::Range;

pub type Span = Range<usize>;

/// A byte of a file that was read. [`Files`](crate::files::Files) turns it into a file and line.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Origin(pub u32);

impl Origin {
    /// Text that takes the origin of the place where it is put.
    const INHERITED: Origin = Origin(u32::MAX);
    /// Text that only holds the bundle together. It may be pruned even from the solution.
    pub const GLUE: Origin = Origin(u32::MAX - 1);

    /// The same byte, once `size` bytes of other files come first.
    pub fn after(self, size: usize) -> Origin {
        if self >= Origin::GLUE { self } else { Origin(self.0 + size as u32) }
    }
}

#[derive(Clone, Default)]
pub struct Source {
    pub text: String,
    pub origins: Vec<Origin>,
}

impl<T: Into<String>> From<T> for Source {
    fn from(text: T) -> Source {
        Source::new(text.into(), Origin::INHERITED)
    }
}

impl Source {
    fn new(text: String, origin: Origin) -> Source {
        Source { origins: vec![origin; text.len()], text }
    }

    /// Text whose first byte has this origin, as a word that was copied from there.
    pub fn placed(text: String, Origin(first): Origin) -> Source {
        let origins =
            (0..text.len() as u32).map(|at| Origin(first.saturating_add(at).min(Origin::GLUE.0)));
        Source { origins: origins.collect(), text }
    }

    pub fn glue(text: impl Into<String>) -> Source {
        Source::new(text.into(), Origin::GLUE)
    }

    pub fn join(parts: impl IntoIterator<Item = Source>) -> Source {
        let mut joined = Source::default();
        parts.into_iter().for_each(|part| joined.push(part));
        joined
    }

    pub fn slice(&self, span: Span) -> Source {
        Source { text: self.text[span.clone()].into(), origins: self.origins[span].into() }
    }

    pub fn trimmed(&self) -> Source {
        let end = self.text.trim_end().len();
        self.slice(end - self.text[..end].trim_start_matches('\n').len()..end)
    }

    pub fn origin(&self, offset: usize) -> Origin {
        *self.origins.get(offset).or(self.origins.last()).unwrap_or(&Origin::GLUE)
    }

    /// The same for a place that may not be known.
    pub fn origin_of(&self, offset: Option<usize>) -> Origin {
        offset.map_or(Origin::GLUE, |offset| self.origin(offset))
    }

    /// Whether the span stands just so in one file.
    pub fn is_untouched(&self, span: Span) -> bool {
        self.origins.get(span).is_some_and(|origins| {
            origins.windows(2).all(|pair| pair[0].0.checked_add(1) == Some(pair[1].0))
        })
    }

    /// The white space that starts the line of `offset`.
    pub fn indentation(&self, offset: usize) -> &str {
        let line = &self.text[self.text[..offset].rfind('\n').map_or(0, |i| i + 1)..];
        &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
    }

    /// Widens the span of an item or statement to the lines that it fills.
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

    /// Widens it over the comments above it too, back to the token that ends at `previous_end`.
    pub fn with_comments(&self, previous_end: usize, span: Span) -> Span {
        let lines = self.with_lines(span.clone());
        let between = &self.text[previous_end..span.start];
        match between.split_once('\n') {
            Some(_) if previous_end == 0 && !is_notice(between) => 0..lines.end,
            Some((first, _))
                if lines.start < span.start && !is_in_comment(first) && !is_notice(between) =>
            {
                // A blank line above it stays, unless there is one below.
                let is_last_blank = between[first.len()..].starts_with("\n\n")
                    && !self.text[lines.end..].starts_with("\n\n");
                previous_end + first.len() + usize::from(is_last_blank)..lines.end
            }
            _ => lines,
        }
    }

    /// Widens a span over the white space after it, so that what follows takes its place.
    pub fn with_space(&self, span: Span) -> Span {
        span.start..self.text.len() - self.text[span.end..].trim_start().len()
    }

    /// The text with the edits made. An edit within another's span is dropped, unless it adds glue.
    pub fn edited(&self, Edits(mut edits): Edits) -> Source {
        edits.sort_by_key(|(span, _)| (span.start, !span.is_empty(), usize::MAX - span.end));
        let (mut result, mut done) = (Source::default(), 0);
        for (span, mut new) in edits {
            if span.start < done {
                // Deletions may overlap in the white space between them.
                done = if new.text.is_empty() { done.max(span.end) } else { done };
                if span.is_empty() && new.origins.first() == Some(&Origin::GLUE) {
                    result.push(new);
                }
                continue;
            }
            for origin in new.origins.iter_mut().filter(|origin| **origin == Origin::INHERITED) {
                *origin = self.origin(span.start);
            }
            result.append(self, done..span.start);
            result.push(new);
            done = span.end;
        }
        result.append(self, done..self.text.len());
        result
    }

    /// Puts spaces in place of all but the line breaks, so that no offset or line moves.
    pub fn blank(&mut self, span: Span) {
        let spaces =
            self.text[span.clone()].bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' });
        self.text.replace_range(span, &String::from_iter(spaces));
    }

    pub fn push(&mut self, part: impl Into<Source>) {
        let Source { text, origins } = part.into();
        self.text += &text;
        self.origins.extend(origins);
    }

    fn append(&mut self, other: &Source, span: Span) {
        self.text.push_str(&other.text[span.clone()]);
        self.origins.extend_from_slice(&other.origins[span]);
    }
}

#[derive(Clone, Default)]
pub struct Edits(Vec<(Span, Source)>);

impl Edits {
    pub fn replace(&mut self, span: Span, new: impl Into<Source>) {
        self.0.push((span, new.into()));
    }

    pub fn insert(&mut self, offset: usize, new: impl Into<Source>) {
        self.replace(offset..offset, new);
    }

    pub fn delete(&mut self, span: Span) {
        self.replace(span, Source::default());
    }

    /// A copy of the edits within a span, for that span's own text.
    pub fn within(&self, outer: &Span) -> Edits {
        let inside =
            self.0.iter().filter(|(span, _)| outer.start <= span.start && span.end <= outer.end);
        Edits(
            inside
                .map(|(span, new)| (span.start - outer.start..span.end - outer.start, new.clone()))
                .collect(),
        )
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

pub fn overlap(a: &Span, b: &Span) -> bool {
    a.start < b.end && b.start < a.end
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

/// The identifiers and numbers in any text.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

/// Where each line of a text starts.
pub fn line_starts(text: &str) -> Vec<usize> {
    std::iter::once(0).chain(text.match_indices('\n').map(|(i, _)| i + 1)).collect()
}

/// What to delete from a comma-separated list to drop the elements marked `true`, if some stay.
pub fn list_deletions(elements: &[(Span, bool)]) -> Vec<Span> {
    let last_kept = elements.iter().rposition(|(_, dropped)| !dropped).unwrap_or(0);
    let dropped = (0..elements.len()).filter(|&i| elements[i].1);
    let deletion = |i: usize| match i < last_kept {
        true => elements[i].0.start..elements[i + 1].0.start,
        false => elements[i - 1].0.end..elements[i].0.end,
    };
    dropped.map(deletion).collect()
}
