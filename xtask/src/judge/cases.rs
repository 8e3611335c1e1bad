//! Test cases on disk: `NAME.in` with `NAME.out`.

use crate::terminal;
use anyhow::{Context, Result};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

#[derive(Default)]
pub struct Case {
    pub name: String,
    pub input: Option<PathBuf>,
    pub answer: Option<PathBuf>,
}

/// The half of a case that has no file.
#[derive(Clone, Copy)]
pub enum Missing {
    Input,
    Answer,
}

type InputAndAnswer = (Vec<u8>, Vec<u8>);

impl Case {
    /// The cases in a folder, with `2` before `10`. A folder that does not exist has none.
    pub fn all_in(dir: &Path) -> Result<Vec<Case>> {
        let mut cases = BTreeMap::<_, Case>::new();
        let entries = dir
            .exists()
            .then(|| dir.read_dir())
            .transpose()
            .with_context(|| terminal::path(dir))?;
        for entry in entries.into_iter().flatten() {
            let path = entry?.path();
            let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
            let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
            if name.starts_with('.') || (extension != "in" && extension != "out") {
                continue;
            }
            let order = (
                name.trim_end_matches(|c: char| c.is_ascii_digit()).to_owned(),
                name.len(),
                name.clone(),
            );
            let case = cases.entry(order).or_insert(Case { name, ..Case::default() });
            *if extension == "in" { &mut case.input } else { &mut case.answer } = Some(path);
        }
        Ok(cases.into_values().collect())
    }

    pub fn read(&self) -> Result<Result<InputAndAnswer, Missing>> {
        let read = |path: &Path| {
            std::fs::read(path).map(as_a_judge_has_it).with_context(|| terminal::path(path))
        };
        Ok(match (&self.input, &self.answer) {
            (Some(input), Some(answer)) => Ok((read(input)?, read(answer)?)),
            (None, _) => Err(Missing::Input),
            (_, None) => Err(Missing::Answer),
        })
    }
}

/// Undoes what editors and PowerShell do to a file: UTF-16, a byte order mark, CRLF, no last newline.
fn as_a_judge_has_it(bytes: Vec<u8>) -> Vec<u8> {
    let utf16 = |rest: &[u8], unit: fn([u8; 2]) -> u16| {
        String::from_utf16_lossy(&Vec::from_iter(
            rest.chunks_exact(2).map(|pair| unit([pair[0], pair[1]])),
        ))
        .into_bytes()
    };
    let bytes = match &bytes[..] {
        [0xFF, 0xFE, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xFE, 0xFF, rest @ ..] => utf16(rest, u16::from_be_bytes),
        [0xEF, 0xBB, 0xBF, rest @ ..] => rest.into(),
        _ => bytes,
    };
    let lines = bytes.split_inclusive(|&byte| byte == b'\n');
    let lines =
        lines.map(|line| line.strip_suffix(b"\r\n").or(line.strip_suffix(b"\n")).unwrap_or(line));
    lines.flat_map(|line| [line, b"\n"]).collect::<Vec<_>>().concat()
}
