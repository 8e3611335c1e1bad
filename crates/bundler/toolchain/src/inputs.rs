//! What a compilation read, from its `.d` file.

use crate::error::{Result, read};
use std::path::{Path, PathBuf};

#[derive(Default)]
pub struct Inputs {
    pub files: Vec<PathBuf>,
    /// The variables that `env!` and `option_env!` asked for, with the values of those that were set.
    pub variables: Vec<(String, Option<String>)>,
}

impl Inputs {
    pub fn read(path: &Path) -> Result<Inputs> {
        read(path).map(|text| Inputs::parse(&text))
    }

    /// Reads the `.d` file beside an `output` of cargo's. For `libname.rmeta`, that is `name.d`.
    pub fn beside(output: &Path) -> Result<Inputs> {
        let stem = output.file_stem().unwrap_or_default().to_string_lossy();
        let list = |stem: &str| Inputs::read(&output.with_file_name(format!("{stem}.d")));
        list(&stem).or_else(|_| list(stem.strip_prefix("lib").unwrap_or(&stem)))
    }

    /// Parses a `.d` file. Its first line is `OUTPUT: FILE FILE`, in which a space inside a path is
    /// escaped.
    fn parse(text: &str) -> Inputs {
        let first_line = text.lines().next().unwrap_or_default().replace("\\ ", "\0");
        let (_, files) = first_line.split_once(": ").unwrap_or_default();
        let files = files.split_terminator(' ').map(|file| file.replace('\0', " ").into());
        let mut inputs = Inputs { files: files.collect(), variables: Vec::new() };
        for line in text.lines() {
            if let Some(variable) = line.strip_prefix("# env-dep:") {
                inputs.variables.push(match variable.split_once('=') {
                    Some((name, value)) => (name.into(), Some(unescape(value))),
                    None => (variable.into(), None),
                });
            }
        }
        inputs
    }
}

fn unescape(value: &str) -> String {
    let with_line_breaks = |part: &str| part.replace("\\n", "\n").replace("\\r", "\r");
    Vec::from_iter(value.split("\\\\").map(with_line_breaks)).join("\\")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_and_values_are_unescaped() {
        let lines = [r"a.d: my\ a.rs", r"my\ a.rs:", r"# env-dep:SET=x=1\n\\n", "# env-dep:UNSET"];
        let inputs = Inputs::parse(&lines.join("\n"));
        assert_eq!(inputs.files, [Path::new("my a.rs")]);
        assert_eq!(
            inputs.variables,
            [("SET".into(), Some("x=1\n\\n".into())), ("UNSET".into(), None)]
        );
    }
}
