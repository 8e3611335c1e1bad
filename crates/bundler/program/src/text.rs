//! A crate as one text.

use crate::error::Result;
use crate::files::Files;
use ninebit_syntax::{CrateId, Source, Token, Vocabulary, lex};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// The crates that were loaded. Any other is compiled from its own files, and is not in the bundle.
pub type Texts = BTreeMap<CrateId, CrateText>;

/// A crate as one text, which is known to be made of tokens.
#[derive(Clone, Serialize, Deserialize)]
pub struct CrateText {
    pub source: Source,
    pub vocabulary: Vocabulary,
}

impl CrateText {
    pub fn new(source: Source, files: &Files) -> Result<CrateText> {
        Ok(CrateText { vocabulary: Vocabulary::of(&files.lex(&source)?), source })
    }

    /// Lexes the text again. The tokens are not stored, since most crates are only compiled and
    /// never looked into.
    pub fn tokens(&self) -> Vec<Token> {
        lex(&self.source.text).expect("`CrateText::new` has lexed this text")
    }
}
