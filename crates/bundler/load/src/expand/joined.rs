//! The texts of several crates end to end, so that a token's span also tells its crate.

use ninebit_program::CrateText;
use ninebit_syntax::{CrateId, Lines, Token, shift};
use std::collections::BTreeMap;

pub struct JoinedText {
    pub text: String,
    lines: Lines,
    parts: BTreeMap<CrateId, Part>,
}

/// One crate's share of the text.
struct Part {
    start: usize,
    /// The crate's tokens, with their spans in the joined text.
    tokens: Vec<Token>,
}

impl JoinedText {
    pub fn new<'a>(texts: impl IntoIterator<Item = (&'a CrateId, &'a CrateText)>) -> JoinedText {
        let mut text = String::new();
        let mut parts = BTreeMap::new();
        for (&krate, part) in texts {
            let mut tokens = part.tokens();
            shift(&mut tokens, text.len());
            parts.insert(krate, Part { start: text.len(), tokens });
            text.extend([&part.source.text, "\n"]);
        }
        JoinedText { lines: Lines::of(&text), text, parts }
    }

    pub fn crates(&self) -> impl Iterator<Item = (CrateId, &[Token])> {
        self.parts.iter().map(|(&krate, part)| (krate, &part.tokens[..]))
    }

    /// A crate's tokens. There are none for a crate that is not in this text.
    pub fn tokens(&self, krate: CrateId) -> &[Token] {
        self.parts.get(&krate).map_or(&[], |part| &part.tokens)
    }

    /// The crate that an offset is in, and the offset in that crate's text.
    pub fn locate(&self, offset: usize) -> Option<(CrateId, usize)> {
        let (&krate, _) = self.parts.iter().rfind(|(_, part)| part.start <= offset)?;
        (offset < self.text.len()).then(|| (krate, self.local(krate, offset)))
    }

    /// Turns an offset in the joined text into one in the crate's own text.
    pub fn local(&self, krate: CrateId, offset: usize) -> usize {
        offset.saturating_sub(self.parts[&krate].start)
    }

    /// The offset in the joined text of a line and a column of one crate.
    pub fn offset(&self, krate: CrateId, line: usize, column: usize) -> Option<usize> {
        let first_line = self.lines.number_at(self.parts.get(&krate)?.start);
        self.lines.offset(&self.text, first_line + line.checked_sub(1)?, column)
    }
}
