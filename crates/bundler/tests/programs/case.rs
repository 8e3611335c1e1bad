//! The check of one workspace's bundle.

use crate::archive::Archive;
use libtest_mimic::Failed;
use ninebit_bundler::{Binary, Bundler, Diagnostic, Error, Output, Step, Target, Workspace};
use std::fs;
use std::path::Path;
use std::process::Command;
use std::sync::Mutex;

const KEYS: &str = "manifest example edition flags prune size-limit typed-in no-final-newline \
    judge-cfg judge-crate judge-edition judge-system judge-rust absent present never-has max-bytes \
    max-compilations warnings refuses advises forced may-refuse warns notes announces";

/// The keys that say something about the bundle, of which a refusal leaves none.
const BUNDLE_KEYS: &str =
    "absent present never-has max-bytes max-compilations warnings typed-in warns notes announces";

pub struct Case(Archive);

impl Case {
    pub fn parse(name: &str, text: &str) -> Case {
        Case(Archive::parse(
            Path::new(env!("CARGO_TARGET_TMPDIR")).join("programs").join(name),
            text,
        ))
    }

    pub fn check(&self) -> Result<(), Failed> {
        let Case(archive) = self;
        for key in archive.header.keys() {
            assert!(KEYS.split_whitespace().any(|known| known == key), "unknown key `{key}`");
        }
        if archive.header.contains_key("refuses") {
            for key in BUNDLE_KEYS.split(' ') {
                if archive.header.contains_key(key) {
                    return Err(format!("`{key}` cannot fail beside `refuses`").into());
                }
            }
        }
        archive.unpack()?;
        let expected = self.expected()?;
        let workspace = Workspace::open(Some(&archive.manifest()), false)?;
        let package = workspace.metadata.root_package();
        let binary = match package.zip(archive.header.get("example")) {
            Some((package, name)) => Binary {
                package,
                target: package.targets.iter().find(|it| it.name == *name).unwrap(),
            },
            None => workspace.binary(package, None)?,
        };
        let mut bundler = Bundler::new(&workspace, binary)
            .prune(archive.get("prune", "") != "no")
            .size_limit(archive.get("size-limit", "65536").parse()?);
        if let Some(target) = self.target()? {
            bundler = bundler.target(target);
        }
        let steps = Mutex::new(Vec::new());
        let progress = |step: Step| steps.lock().unwrap().push(format!("{step:?}"));
        if archive.header.contains_key("announces") {
            // What is in the cache is not announced again.
            let _ = fs::remove_dir_all(workspace.own_dir().join("cache"));
            bundler = bundler.progress(&progress);
        }
        let refusal = archive.header.get("refuses");
        match (bundler.run(), refusal.or(archive.header.get("may-refuse"))) {
            (Err(Error::Refused(error) | Error::Doubt(error)), Some(cause)) => {
                assert!(error.to_string().contains(cause), "{error}");
                assert!(error.to_string().contains(archive.get("advises", "")), "{error}");
                if refusal.is_none() || archive.header.contains_key("forced") {
                    self.check_forced(bundler.force(true).run(), expected.ok())?;
                }
            }
            (Ok(bundle), _) if refusal.is_some() => panic!("not refused:\n{}", bundle.text),
            (bundle, _) => {
                let bundle = bundle?;
                let expected = expected.expect("the program does not run");
                assert_eq!(bundle.edition.as_str(), self.edition());
                for flags in self.flags() {
                    assert_eq!(self.run(&bundle.text, flags)?, expected, "{}", bundle.text);
                }
                self.check_text(&bundle);
                self.check_absent_words(&bundle)?;
                self.check_typed_in(&bundle.text);
                if let Some(text) = archive.header.get("announces") {
                    let steps = steps.lock().unwrap();
                    assert!(steps[0].contains(text), "{steps:?}");
                }
            }
        }
        Ok(())
    }

    /// A forced file compiles, and shows that the refusal had a cause, unless it is to print the same.
    fn check_forced(
        &self,
        forced: Result<Output, Error>,
        expected: Option<String>,
    ) -> Result<(), Failed> {
        if self.0.get("forced", "") == "refused" {
            assert!(matches!(forced, Err(Error::Refused(_))));
            return Ok(());
        }
        let Output { text, doubts, .. } = forced?;
        assert!(!doubts.is_empty());
        let is_same = Some(self.run(&text, "-O")?) == expected;
        assert_eq!(is_same, self.0.get("forced", "") == "same", "{text}");
        Ok(())
    }

    /// A statement that reaches a stub must not compile.
    fn check_typed_in(&self, text: &str) {
        let Some(statement) = self.0.header.get("typed-in") else { return };
        let edited = text.replace("fn main() {", &format!("fn main() {{ {statement}"));
        for flags in self.flags() {
            let failure = self.run(&edited, flags).unwrap_err();
            let message = failure.message().unwrap();
            assert!(
                message.contains("error[E0080]") && message.contains("was left out"),
                "{message}"
            );
        }
    }

    fn edition(&self) -> &str {
        self.0.get("edition", self.0.get("judge-edition", "2021"))
    }

    fn flags(&self) -> Vec<&str> {
        self.0.header.get("flags").map_or(vec!["-O", "-Copt-level=0"], |flags| vec![flags])
    }

    fn target(&self) -> Result<Option<Target>, Failed> {
        let mut target = None;
        for (key, value) in self.0.header.iter().filter(|(key, _)| key.starts_with("judge-")) {
            let old: Target = target.unwrap_or_default();
            target = Some(match key.as_str() {
                "judge-cfg" => old.cfg(value),
                "judge-edition" => {
                    let editions =
                        value.split(' ').map(|it| serde_json::from_value(it.into()).unwrap());
                    editions.fold(old, Target::edition)
                }
                "judge-crate" => {
                    let (name, version) = value.split_once(' ').unwrap();
                    old.provide(name, version.parse()?, &[])
                }
                "judge-system" => old.system(value),
                _ => old.rust(value.parse()?),
            });
        }
        Ok(target)
    }

    fn judges_flags(&self) -> Vec<&str> {
        self.0.header.get("judge-cfg").into_iter().flat_map(|cfg| ["--cfg", cfg]).collect()
    }

    fn output_of(&self, command: &mut Command) -> Result<String, Failed> {
        let output = command.stdin(fs::File::open(self.0.root.join("input.in"))?).output()?;
        match output.status.success() {
            true => Ok(String::from_utf8(output.stdout)?),
            false => Err(String::from_utf8_lossy(&output.stderr).into()),
        }
    }

    /// What `cargo run` prints under the judge's `cfg`, which `expected.out` must agree with.
    fn expected(&self) -> Result<Result<String, Failed>, Failed> {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.arg("run").arg("--manifest-path").arg(self.0.manifest()).current_dir(&self.0.root);
        cargo.args(self.0.header.get("flags").map(|_| "--release"));
        cargo.args(self.0.header.get("example").map(|name| format!("--example={name}")));
        cargo
            .env("RUSTFLAGS", self.judges_flags().join(" "))
            .env("CARGO_PROFILE_DEV_DEBUG", "false");
        let printed =
            self.output_of(cargo.envs(self.0.header.get("judge-cfg").map(|cfg| (cfg, "1"))));
        if let Ok(recorded) = fs::read_to_string(self.0.root.join("expected.out")) {
            assert_eq!(printed.clone()?, recorded, "`cargo run` does not print expected.out");
        }
        Ok(printed)
    }

    /// What the text prints, compiled by bare rustc.
    fn run(&self, text: &str, flags: &str) -> Result<String, Failed> {
        let judge = tempfile::tempdir()?;
        fs::write(judge.path().join("main.rs"), text)?;
        let mut rustc = Command::new("rustc");
        rustc.args(["main.rs", flags, "--edition", self.edition()]).args(self.judges_flags());
        rustc.args((self.0.get("warnings", "") == "none").then_some("-Dwarnings"));
        rustc.envs(self.0.header.get("judge-cfg").map(|cfg| (cfg, "1")));
        self.output_of(rustc.current_dir(judge.path()))?;
        self.output_of(&mut Command::new(judge.path().join("main")))
    }

    /// The sources are the case's own files, and those of the published crates that it uses.
    fn check_absent_words(&self, Output { text, sources, .. }: &Output) -> Result<(), Failed> {
        for word in self.0.get("absent", "").split_whitespace() {
            let has_word = |text: &str| {
                text.split(|c: char| !c.is_alphanumeric() && c != '_').any(|it| it == word)
            };
            let mut read = sources.iter().flat_map(fs::read_to_string);
            if !self.0.files.values().any(|own| has_word(own))
                && !read.any(|source| has_word(&source))
            {
                return Err(
                    format!("`absent: {word}` cannot fail, as no source has that word").into()
                );
            }
            assert!(!has_word(text), "`{word}` is in the bundle:\n{text}");
        }
        Ok(())
    }

    fn check_text(&self, Output { text, warnings, notes, compilations, .. }: &Output) {
        let Case(archive) = self;
        for (key, diagnostics) in [("warns", warnings), ("notes", notes)] {
            let said: String = diagnostics.iter().map(Diagnostic::to_string).collect();
            assert_eq!(said.is_empty(), !archive.header.contains_key(key), "{key}: {said}");
            assert!(said.contains(archive.get(key, "")), "{said}");
        }
        let text_of =
            |key| archive.header.get(key).map(|it| it.replace("\\n", "\n").replace("\\t", "\t"));
        assert!(text_of("present").is_none_or(|it| text.contains(&it)), "{text}");
        assert!(text_of("never-has").is_none_or(|it| !text.contains(&it)), "{text}");
        assert!(!text.contains(archive.root.to_str().unwrap()), "{text}");
        assert!(
            text.len() <= archive.get("max-bytes", "65536").parse().unwrap(),
            "{} bytes",
            text.len()
        );
        let most = archive.header.get("max-compilations").map(|most| most.parse().unwrap());
        assert!(most.is_none_or(|most| *compilations <= most), "{compilations} compilations");
    }
}

/// The runner's own test: a case that asserts what cannot fail is rejected.
pub fn idle_assertions_are_rejected() -> Result<(), Failed> {
    let workspace = "-- Cargo.toml --\n[package]\nname = \"app\"\nedition = \"2021\"\n[workspace]\n\
                     -- src/main.rs --\nfn main() {}\n#[cfg(test)]\nfn long_name() {}\n";
    let check =
        |header: &str| Case::parse("idle-assertions", &format!("{header}\n{workspace}")).check();
    check("absent: long_name")?;
    for header in ["absent: long", "refuses: anything\nmax-bytes: 1"] {
        let rejection = check(header).unwrap_err();
        assert!(rejection.message().unwrap().contains("cannot fail"), "{rejection:?}");
    }
    Ok(())
}
