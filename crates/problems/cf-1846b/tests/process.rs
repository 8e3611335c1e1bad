//! `judge_io::run`, seen from outside a real solution.

use std::io::{Read, Write};
use std::process::{Command, Output, Stdio};

fn run(mut input: impl Read, stdout: Stdio, close_stdout: bool) -> Output {
    let mut solution = Command::new(env!("CARGO_BIN_EXE_cf-1846b"));
    solution.stdin(Stdio::piped()).stdout(stdout).stderr(Stdio::piped());
    let mut child = solution.spawn().unwrap();
    if close_stdout {
        child.stdout = None;
    }
    let mut stdin = child.stdin.take().unwrap();
    // The solution may stop reading early.
    let _ = std::io::copy(&mut input, &mut stdin).and_then(|_| stdin.flush());
    drop(stdin);
    child.wait_with_output().unwrap()
}

const WON: &[u8] = b"1\nXXX\n...\n...\n";

#[test]
fn bad_input_after_good_boards_prints_no_answer() {
    let output = run(&b"2\nXXX\n...\n...\nXX"[..], Stdio::piped(), false);
    assert_eq!((output.status.code(), &output.stdout[..]), (Some(1), &b""[..]));
    assert_eq!(output.stderr, b"error: line 5, column 3: expected one of `XO+.`\n");
}

#[test]
fn endless_input_is_refused() {
    let output = run(std::io::repeat(b'\n'), Stdio::piped(), false);
    assert_eq!(output.status.code(), Some(1));
    assert_eq!(output.stderr, b"error: line 67108865, column 1: expected at most 64 MiB\n");
}

#[test]
fn a_closed_pipe_is_no_failure() {
    assert_eq!(run(WON, Stdio::piped(), false).stdout, b"X\n");
    let output = run(WON, Stdio::piped(), true);
    assert!(output.status.success() && output.stderr.is_empty());
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_a_failure() {
    let full = std::fs::File::create("/dev/full").unwrap();
    assert_eq!(run(WON, full.into(), false).status.code(), Some(1));
}
