//! The texts of several crates end to end, so that a token's span also tells its crate.

use ninebit_program::CrateText;
use ninebit_syntax::{CrateId, Lines, Token, shift};
use std::collections::BTreeMap;

pub struct JoinedText {
    pub text: String,
    lines: Lines,
    /// Where each crate starts, and its tokens with their spans in the whole.
    parts: BTreeMap<CrateId, (usize, Vec<Token>)>,
}

impl JoinedText {
    pub fn new<'a>(texts: impl IntoIterator<Item = (&'a CrateId, &'a CrateText)>) -> JoinedText {
        let mut text = String::new();
        let mut parts = BTreeMap::new();
        for (&krate, part) in texts {
            let mut tokens = part.tokens();
            shift(&mut tokens, text.len());
            parts.insert(krate, (text.len(), tokens));
            text.extend([&part.source.text, "\n"]);
        }
        JoinedText { lines: Lines::of(&text), text, parts }
    }

    pub fn crates(&self) -> impl Iterator<Item = (CrateId, &[Token])> {
        self.parts.iter().map(|(&krate, (_, tokens))| (krate, &tokens[..]))
    }

    /// A crate that is not here has none.
    pub fn tokens(&self, krate: CrateId) -> &[Token] {
        self.parts.get(&krate).map_or(&[], |(_, tokens)| tokens)
    }

    /// The crate that an offset is in, and the offset in that crate's text.
    pub fn locate(&self, offset: usize) -> Option<(CrateId, usize)> {
        let (&krate, _) = self.parts.iter().rfind(|(_, (start, _))| *start <= offset)?;
        (offset < self.text.len()).then(|| (krate, self.local(krate, offset)))
    }

    pub fn local(&self, krate: CrateId, offset: usize) -> usize {
        offset.saturating_sub(self.parts[&krate].0)
    }

    /// The offset of a line and a column in a crate's own text.
    pub fn offset(&self, krate: CrateId, line: usize, column: usize) -> Option<usize> {
        let first_line = self.lines.number_at(self.parts.get(&krate)?.0);
        self.lines.offset(&self.text, first_line + line.checked_sub(1)?, column)
    }
}
