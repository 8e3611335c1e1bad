//! Changes to a text, which are collected first and then made at once.

use crate::{Origin, Source, Span};
use std::cmp::Reverse;

/// Replacements, each for a span of the text as it was before any of them.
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

    /// The edits that lie within `outer`, with their offsets counted from its start.
    pub fn within(&self, outer: &Span) -> Edits {
        let mut inside = Edits::default();
        for (span, new) in &self.0 {
            if outer.start <= span.start && span.end <= outer.end {
                inside.replace(span.start - outer.start..span.end - outer.start, new.clone());
            }
        }
        inside
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl Source {
    /// The text with the edits made. An edit that starts inside another's span is dropped, unless
    /// it only inserts text of [`Origin::GLUE`], which holds the bundle together.
    pub fn edited(&self, Edits(mut edits): Edits) -> Source {
        // At one offset, insertions come first, and then the longest span.
        edits.sort_by_key(|(span, _)| (span.start, !span.is_empty(), Reverse(span.end)));
        let mut result = Source::default();
        let mut done = 0;
        for (span, mut new) in edits {
            if span.start < done {
                // Deletions may overlap in the white space between them.
                if new.text.is_empty() {
                    done = done.max(span.end);
                }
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

    fn append(&mut self, other: &Source, span: Span) {
        self.text.push_str(&other.text[span.clone()]);
        self.origins.extend_from_slice(&other.origins[span]);
    }
}

/// One element of a comma-separated list.
pub struct ListElement {
    pub span: Span,
    pub is_dropped: bool,
}

/// The spans to delete so that the dropped elements go, with their commas. At least one must stay.
pub fn list_deletions(elements: &[ListElement]) -> Vec<Span> {
    let last_kept = elements.iter().rposition(|it| !it.is_dropped).unwrap_or(0);
    let deletion = |index: usize| {
        let span = &elements[index].span;
        if index < last_kept {
            span.start..elements[index + 1].span.start
        } else {
            elements[index - 1].span.end..span.end
        }
    };
    (0..elements.len()).filter(|&index| elements[index].is_dropped).map(deletion).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn source(text: &str) -> Source {
        Source::placed(text.into(), Origin(100))
    }

    #[test]
    fn old_bytes_keep_their_origins_and_new_ones_take_that_of_their_place() {
        let mut edits = Edits::default();
        edits.insert(3, Source::glue("!"));
        edits.replace(1..2, "XY");
        let edited = source("abc").edited(edits);
        assert_eq!(edited.text, "aXYc!");
        assert_eq!(
            edited.origins,
            [Origin(100), Origin(101), Origin(101), Origin(102), Origin::GLUE]
        );
    }

    #[test]
    fn of_the_edits_inside_another_only_glue_stays() {
        let mut edits = Edits::default();
        edits.replace(2..3, "lost");
        edits.insert(3, Source::glue("+"));
        edits.delete(1..4);
        edits.delete(3..5);
        assert_eq!(source("abcdef").edited(edits).text, "a+f");
    }

    #[test]
    fn any_elements_of_a_list_can_go_with_their_commas() {
        let names = ["a", "b", "c", "d"];
        for dropped in 0..15 {
            let is_dropped = |index: usize| dropped >> index & 1 == 1;
            let element = |it| ListElement { span: 3 * it..3 * it + 1, is_dropped: is_dropped(it) };
            let elements = Vec::from_iter((0..4).map(element));
            let mut edits = Edits::default();
            list_deletions(&elements).into_iter().for_each(|span| edits.delete(span));
            let kept = Vec::from_iter((0..4).filter(|&it| !is_dropped(it)).map(|it| names[it]));
            assert_eq!(source("a, b, c, d").edited(edits).text, kept.join(", "));
        }
    }
}
