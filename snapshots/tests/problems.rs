//! Each shipped problem's bundle, and what it prints for the samples and for bad input.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

const SIZE_LIMIT: usize = 6000;

fn workspace() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

fn succeed(command: &mut Command) -> Output {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    output
}

struct Submission {
    dir: tempfile::TempDir,
}

impl Submission {
    /// Compiles the text without a warning in each edition that judges use.
    fn compile(text: &str) -> Submission {
        let dir = tempfile::tempdir().unwrap();
        fs::write(dir.path().join("main.rs"), text).unwrap();
        for edition in ["2018", "2024", "2021"] {
            succeed(
                Command::new("rustc")
                    .args(["-O", "-Dwarnings", "--edition", edition, "main.rs"])
                    .current_dir(&dir),
            );
        }
        Submission { dir }
    }

    fn transcript(&self, input: &[u8]) -> String {
        let file = self.dir.path().join("input");
        fs::write(&file, input).unwrap();
        let output = Command::new(self.dir.path().join("main"))
            .stdin(fs::File::open(file).unwrap())
            .output()
            .unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        let code = output.status.code().unwrap();
        format!(
            "\"{}\"\n    exit {code}, stdout {stdout:?}, stderr {stderr:?}\n",
            input.escape_ascii()
        )
    }
}

fn record(id: &str, folder: &str, bad_inputs: &[&[u8]]) {
    let mut xtask = Command::new(env!("CARGO"));
    xtask.args(["xtask", "bundle", id, "-o", "-"]).current_dir(workspace());
    let bundle = String::from_utf8(succeed(&mut xtask).stdout).unwrap();
    assert!(bundle.len() <= SIZE_LIMIT, "{} bytes", bundle.len());
    let submission = Submission::compile(&bundle);
    insta::assert_snapshot!(format!("{folder}_bundle"), bundle);

    // A case that `stress` saved is no reason for a snapshot to change.
    let is_sample = |path: &PathBuf| {
        path.extension().is_some_and(|extension| extension == "in")
            && !path.file_name().unwrap().to_str().unwrap().starts_with("stress-")
    };
    let samples = workspace().join("crates/problems").join(folder).join("samples");
    let mut samples: Vec<PathBuf> =
        samples.read_dir().unwrap().map(|entry| entry.unwrap().path()).filter(is_sample).collect();
    samples.sort();
    let runs: String =
        samples.iter().map(|path| submission.transcript(&fs::read(path).unwrap())).collect();
    insta::assert_snapshot!(format!("{folder}_samples"), runs);

    let errors: String = bad_inputs.iter().map(|input| submission.transcript(input)).collect();
    insta::assert_snapshot!(format!("{folder}_errors"), errors);
}

#[test]
fn rudolph_and_tic_tac_toe() {
    record(
        "1846B",
        "cf-1846b",
        &[
            b"",
            b"one\n",
            b"-1\n",
            b"99999999999999999999\n",
            b"2\nXXX\n...\n...\n",
            b"1\nXXX\n.0.\n...\n",
            b"1\nXX\n...\n...\n",
            b"1\nXO.\nXO.\nXO.\n",
            b"1\nXXX\n...\n...\n...\n",
        ],
    );
}

#[test]
fn easy_as_abc() {
    record(
        "1906a",
        "cf-1906a",
        &[
            b"",
            b"ABC\nABC\n",
            b"ABC\nABD\nABC\n",
            b"ABCA\nABC\nABC\n",
            b"ABC\nABC\nABC\nABC\n",
            b"ABC\nA\xFFC\nABC\n",
        ],
    );
}

#[test]
fn tic_tac_toe() {
    record(
        "CF10269053",
        "gym-053",
        &[b"", b"Z\n", b"X\nX0X\n", b"X\nXOXO\n", b"X\nX O X O\n", b"X\n\n\n\nXX\n"],
    );
}
