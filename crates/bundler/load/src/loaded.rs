//! All the crates as texts.

use crate::expand::{Expansion, expand};
use crate::read::load_crate;
use crate::reading::Reading;
use crate::resolve::is_neighbour_named;
use ninebit_program::{
    CrateText, Error, Files, LoadMode, Placement, Program, ReadingFailure, Texts, Tools,
};

/// The program in one [`Reading`]. Its texts need no other file, feature or proc macro.
pub struct Loaded<'w> {
    pub program: Program<'w>,
    pub texts: Texts,
    pub files: Files,
    pub expansion: Expansion,
}

/// Reads each crate that goes into the bundle as one text, and pastes the outputs of proc macros. A
/// library that cannot be read is marked [`LoadMode::Failed`], which matters only if the solution
/// uses it.
pub fn load<'w>(
    mut program: Program<'w>,
    tools: &Tools,
    reading: &Reading,
) -> Result<Loaded<'w>, ReadingFailure> {
    let mut texts = Texts::new();
    let mut files = Files::default();
    for id in program.crates.keys() {
        let krate = &program.crates[id];
        let loaded = match &krate.mode {
            LoadMode::Failed(diagnostic) => Err(Error::Refused(diagnostic.clone())),
            _ if krate.placement != Placement::Bundled => continue,
            _ => {
                let read = load_crate(&program, tools, id, &texts)?;
                read.value
                    .map(|text| CrateText { source: files.adopt(read.files, text.source), ..text })
            }
        };
        match loaded {
            Ok(text) => _ = texts.insert(id, text),
            Err(Error::Refused(diagnostic) | Error::Limit(diagnostic))
                if program.is_inlined_library(id) =>
            {
                program.crates[id].mode = LoadMode::Failed(diagnostic);
            }
            Err(error) => return Err(ReadingFailure::Fatal(error)),
        }
    }
    let expansion = expand(&program, tools, &reading.flattened, &mut texts, &mut files)?;
    if is_neighbour_named(&program, &texts) {
        return Err(ReadingFailure::Neighbour);
    }
    Ok(Loaded { program, texts, files, expansion })
}
