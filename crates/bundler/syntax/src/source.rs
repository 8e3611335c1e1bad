//! Text that remembers where each byte came from.

use serde::{Deserialize, Serialize};
use std::ops::Range;

pub type Span = Range<usize>;

/// The place of a byte among all the files that were read, laid end to end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Origin(pub u32);

impl Origin {
    /// The origin of new text until it is put into a [`Source`]. It then gets the origin of that
    /// place.
    pub(crate) const INHERITED: Origin = Origin(u32::MAX);
    /// The origin of text that the bundler adds to hold the bundle together, such as a `use` of a
    /// library. Such text may be pruned even from the solution.
    pub const GLUE: Origin = Origin(u32::MAX - 1);

    /// This origin after files of `size` bytes in all have been put before its own.
    pub fn after(self, size: usize) -> Origin {
        if self >= Origin::GLUE { self } else { Origin(self.0 + size as u32) }
    }
}

/// Text, with the origin of each of its bytes.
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

    /// Text that was copied from one place, where its first byte has this origin.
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

    /// The text without its leading line breaks and its trailing white space.
    pub fn trimmed(&self) -> Source {
        let end = self.text.trim_end().len();
        let length = self.text[..end].trim_start_matches('\n').len();
        self.slice(end - length..end)
    }

    pub fn origin(&self, offset: usize) -> Origin {
        *self.origins.get(offset).or(self.origins.last()).unwrap_or(&Origin::GLUE)
    }

    /// The origin of the byte at `offset`. With no offset, it is [`Origin::GLUE`], which is in no
    /// file.
    pub fn origin_of(&self, offset: Option<usize>) -> Origin {
        offset.map_or(Origin::GLUE, |offset| self.origin(offset))
    }

    /// Whether the span's bytes came from one file in one piece, with no edit among them.
    pub fn is_untouched(&self, span: Span) -> bool {
        self.origins.get(span).is_some_and(|origins| {
            origins.windows(2).all(|pair| pair[0].0.checked_add(1) == Some(pair[1].0))
        })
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
}

pub fn overlap(a: &Span, b: &Span) -> bool {
    a.start < b.end && b.start < a.end
}

/// The span of `old` between the start and the end that it shares with `new`, and the text that
/// `new` has there.
pub fn changed_part<'a>(old: &str, new: &'a str) -> (Span, &'a str) {
    let common = |pairs: &mut dyn Iterator<Item = (char, char)>| -> usize {
        pairs.take_while(|(one, other)| one == other).map(|(one, _)| one.len_utf8()).sum()
    };
    let end = common(&mut old.chars().rev().zip(new.chars().rev()));
    let old = &old[..old.len() - end];
    let new = &new[..new.len() - end];
    let start = common(&mut old.chars().zip(new.chars()));
    (start..old.len(), &new[start..])
}
