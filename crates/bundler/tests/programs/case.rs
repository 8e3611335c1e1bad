//! One workspace in the format of `cases/README.md`, and the check of its bundle.

use libtest_mimic::Failed;
use ninebit_bundler::{Options, Workspace, bundle};
use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

pub struct Case {
    /// It stays between runs, so that registry crates are built once.
    root: PathBuf,
    header: HashMap<String, String>,
    files: Vec<(String, String)>,
}

impl Case {
    pub fn parse(name: &str, archive: &str) -> Case {
        let (mut header, mut files) = (HashMap::new(), Vec::<(String, String)>::new());
        for line in archive.split_inclusive('\n') {
            match (
                line.strip_prefix("-- ").and_then(|rest| rest.strip_suffix(" --\n")),
                files.last_mut(),
            ) {
                (Some(path), _) => files.push((path.into(), String::new())),
                (None, Some((_, content))) => *content += line,
                (None, None) => header.extend(
                    line.split_once(':').map(|(key, value)| (key.into(), value.trim().into())),
                ),
            }
        }
        Case {
            root: Path::new(env!("CARGO_TARGET_TMPDIR")).join("programs").join(name),
            header,
            files,
        }
    }

    fn get<'a>(&'a self, key: &str, default: &'a str) -> &'a str {
        self.header.get(key).map_or(default, String::as_str)
    }

    pub fn check(&self) -> Result<(), Failed> {
        self.unpack()?;
        let workspace =
            Workspace::open(Some(&self.root.join(self.get("manifest", "Cargo.toml"))), false)?;
        let binary = workspace.binary(workspace.metadata.root_package(), None)?;
        let options = Options { header: &[], prune: true, build: false, progress: &|_| {} };
        match (bundle(&workspace, binary, &options), self.header.get("refuses")) {
            (Err(error), Some(cause)) => assert!(error.to_string().contains(cause), "{error}"),
            (Ok(bundle), Some(_)) => panic!("not refused:\n{}", bundle.text),
            (bundle, None) => {
                let bundle = bundle?;
                let warnings: String = bundle.warnings.iter().map(ToString::to_string).collect();
                assert_eq!(warnings.is_empty(), !self.header.contains_key("warns"), "{warnings}");
                assert!(warnings.contains(self.get("warns", "")), "{warnings}");
                self.check_behaviour(&bundle.text)?;
                self.check_text(&bundle.text);
            }
        }
        Ok(())
    }

    fn unpack(&self) -> Result<(), Failed> {
        fs::create_dir_all(&self.root)?;
        for entry in self.root.read_dir()? {
            let path = entry?.path();
            if !path.ends_with("target") && !path.ends_with("Cargo.lock") {
                fs::remove_dir_all(&path).or_else(|_| fs::remove_file(&path))?;
            }
        }
        fs::write(self.root.join("input.in"), "")?;
        for (path, content) in &self.files {
            let is_cut = self.get("no-final-newline", "").split(' ').any(|cut| cut == path);
            fs::create_dir_all(self.root.join(path).parent().unwrap())?;
            fs::write(self.root.join(path), &content[..content.len() - usize::from(is_cut)])?;
        }
        Ok(())
    }

    fn output_of(&self, command: &mut Command) -> Result<String, Failed> {
        let output = command.stdin(fs::File::open(self.root.join("input.in"))?).output()?;
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        Ok(String::from_utf8(output.stdout)?)
    }

    fn check_behaviour(&self, text: &str) -> Result<(), Failed> {
        let expected = match fs::read_to_string(self.root.join("expected.out")) {
            Ok(expected) => expected,
            Err(_) => {
                self.output_of(Command::new(env!("CARGO")).arg("run").current_dir(&self.root))?
            }
        };
        let judge = tempfile::tempdir()?;
        fs::write(judge.path().join("main.rs"), text)?;
        for level in ["-O", "-Copt-level=0"] {
            let mut rustc = Command::new("rustc");
            rustc.args(["main.rs", level, "--edition", self.get("edition", "2021")]);
            rustc.args((self.get("warnings", "") == "none").then_some("-Dwarnings"));
            self.output_of(rustc.current_dir(judge.path()).stdout(Stdio::null()))?;
            assert_eq!(
                self.output_of(&mut Command::new(judge.path().join("main")))?,
                expected,
                "{text}"
            );
        }
        Ok(())
    }

    fn check_text(&self, text: &str) {
        let words: Vec<&str> = text.split(|c: char| !c.is_alphanumeric() && c != '_').collect();
        for unused in self.get("absent", "").split_whitespace() {
            assert!(!words.contains(&unused), "`{unused}` is in the bundle:\n{text}");
        }
        assert!(text.contains(self.get("present", "")), "{text}");
        assert!(!text.contains(self.root.to_str().unwrap()), "{text}");
        assert!(
            text.len() <= self.get("max-bytes", "65536").parse().unwrap(),
            "{} bytes",
            text.len()
        );
    }
}
