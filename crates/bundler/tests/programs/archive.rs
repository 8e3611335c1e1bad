//! A workspace in one file, in the format of `cases/README.md`.

use std::collections::BTreeMap;
use std::fs;
use std::io::Result;
use std::path::{Path, PathBuf};

pub struct Archive {
    /// It stays between runs, so that what has not changed is built once.
    pub root: PathBuf,
    pub header: BTreeMap<String, String>,
    pub files: BTreeMap<String, String>,
}

impl Archive {
    pub fn parse(root: PathBuf, text: &str) -> Archive {
        let mut header = BTreeMap::new();
        let mut files = Vec::<(String, String)>::new();
        for line in text.split_inclusive('\n') {
            let path = line.strip_prefix("-- ").and_then(|rest| rest.strip_suffix(" --\n"));
            match (path, files.last_mut()) {
                (Some(path), _) => files.push((path.into(), String::new())),
                (None, Some((_, content))) => *content += line,
                (None, None) => {
                    let (key, value) = line.split_once(':').unwrap_or((line, ""));
                    header.insert(key.to_owned(), value.trim().to_owned());
                }
            }
        }
        let mut archive = Archive { root, header, files: files.into_iter().collect() };
        for path in archive.get("no-final-newline", "").to_owned().split_whitespace() {
            archive.files.get_mut(path).unwrap().pop();
        }
        archive.files.entry("input.in".into()).or_default();
        archive
    }

    pub fn get<'a>(&'a self, key: &str, default: &'a str) -> &'a str {
        self.header.get(key).map_or(default, String::as_str)
    }

    pub fn manifest(&self) -> PathBuf {
        self.root.join(self.get("manifest", "Cargo.toml"))
    }

    pub fn unpack(&self) -> Result<()> {
        let stamp = self.root.join("unpacked");
        let content = format!("{:?}", self.files);
        if fs::read_to_string(&stamp).is_ok_and(|old| old == content) {
            return Ok(());
        } else if self.root.exists() {
            fs::remove_dir_all(&self.root)?;
        }
        for (path, content) in &self.files {
            fs::create_dir_all(self.root.join(path).parent().unwrap_or(Path::new("")))?;
            fs::write(self.root.join(path), content)?;
        }
        fs::write(stamp, content)
    }
}
