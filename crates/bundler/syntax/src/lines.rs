//! Offsets and line numbers. Lines and columns count from 1, as in rustc's messages.

use crate::Span;

/// Where each line of a text starts.
pub struct Lines {
    pub(crate) starts: Vec<usize>,
    end: usize,
}

impl Lines {
    pub fn of(text: &str) -> Lines {
        let after_breaks = text.match_indices('\n').map(|(offset, _)| offset + 1);
        Lines { starts: [0].into_iter().chain(after_breaks).collect(), end: text.len() }
    }

    /// The span of a line, with its line break.
    pub fn span(&self, line: usize) -> Option<Span> {
        let start = *self.starts.get(line.checked_sub(1)?)?;
        Some(start..*self.starts.get(line).unwrap_or(&self.end))
    }

    pub fn number_at(&self, offset: usize) -> usize {
        self.starts.partition_point(|&start| start <= offset)
    }

    /// The byte offset of a line and column. `text` must be the one that these lines were made of.
    pub fn offset(&self, text: &str, line: usize, column: usize) -> Option<usize> {
        let start = self.span(line)?.start;
        let (in_line, _) = text[start..].char_indices().nth(column.checked_sub(1)?)?;
        Some(start + in_line)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_column_counts_characters() {
        let text = "a\néb\nc";
        let lines = Lines::of(text);
        assert_eq!(lines.offset(text, 2, 2), text.find('b'));
        assert_eq!([0, 2, 3, 4].map(|it| lines.span(it)), [None, Some(2..6), Some(6..7), None]);
        assert_eq!([1, 2, 6].map(|it| lines.number_at(it)), [1, 2, 3]);
    }
}
