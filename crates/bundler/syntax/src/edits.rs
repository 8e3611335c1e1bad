//! Changes to a text, which are collected first and then made at once.

use crate::{Origin, Source, Span};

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

impl Source {
    /// The text with the edits made. An edit within another's span is dropped, unless it adds glue.
    pub fn edited(&self, Edits(mut edits): Edits) -> Source {
        edits.sort_by_key(|(span, _)| (span.start, !span.is_empty(), usize::MAX - span.end));
        let mut result = Source::default();
        let mut done = 0;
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

    fn append(&mut self, other: &Source, span: Span) {
        self.text.push_str(&other.text[span.clone()]);
        self.origins.extend_from_slice(&other.origins[span]);
    }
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
            let elements = Vec::from_iter((0..4).map(|it| (3 * it..3 * it + 1, is_dropped(it))));
            let mut edits = Edits::default();
            list_deletions(&elements).into_iter().for_each(|span| edits.delete(span));
            let kept = Vec::from_iter((0..4).filter(|&it| !is_dropped(it)).map(|it| names[it]));
            assert_eq!(source("a, b, c, d").edited(edits).text, kept.join(", "));
        }
    }
}
