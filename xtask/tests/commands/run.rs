//! `run`, and what else helps while debugging.

use crate::{ECHO, Outcome, Sandbox};
use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

#[test]
fn the_streams_and_the_exit_code_are_the_solutions() {
    let solution = r#"fn main() {
        let mut line = String::new();
        std::io::stdin().read_line(&mut line).unwrap();
        println!("{line:?}");
        eprintln!("aside");
        std::process::exit(if std::io::stdin().lines().count() == 0 { 0 } else { 7 });
    }"#;
    let sandbox = Sandbox::problem("", solution);
    sandbox.write("samples/b.in", "\u{feff}saved\r\n");
    assert_eq!(sandbox.run("run --case b").passes().says("aside").stdout, "\"saved/n\"\n");
    sandbox.run("run --case c").fails().says("no case is called `c`; there are: b");

    let mut command = sandbox.command("run P1");
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut child = command.spawn().unwrap();
    let mut stdin = child.stdin.take().unwrap();
    stdin.write_all(b"typed\r\n").unwrap();
    // The reply comes while the input is still open.
    let reply = BufReader::new(child.stdout.take().unwrap()).lines().next();
    assert_eq!(reply.unwrap().unwrap(), r#""typed\r\n""#);
    stdin.write_all(b"more\n").unwrap();
    drop(stdin);
    assert_eq!(child.wait().unwrap().code(), Some(7));
}

#[test]
fn debug_checks_overflow_and_shows_standard_error() {
    let solution = r#"fn main() {
        let n: u8 = std::io::stdin().lines().next().unwrap().unwrap().parse().unwrap();
        eprintln!("assertions: {}", cfg!(debug_assertions));
        println!("{}", n + 100);
    }"#;
    let sandbox = Sandbox::problem("", solution);
    sandbox.sample("1", "1", "101");
    sandbox.sample("2", "200", "44");
    assert!(!sandbox.run("test").passes().stdout.contains("assertions"));
    sandbox.run("test --debug --case 1").passes().prints("assertions: true").prints("1 of 1");
    sandbox.run("test --debug").fails().prints("add with overflow").prints("stack backtrace:");
    let run = sandbox.command("run --debug --case 2.in").output().unwrap();
    assert!(String::from_utf8_lossy(&run.stderr).contains("add with overflow"));
    sandbox.write("examples/app_generator.rs", crate::SEED_PRINTER);
    sandbox.write("examples/app_reference.rs", ECHO);
    sandbox.run("stress --debug --seed 156").fails().prints("add with overflow");
}

#[test]
fn bundle_warns_of_a_real_dbg() {
    let solution = "// dbg!(1)\nfn main() {\n    println!(\"dbg!(2)\");\n    dbg!(3);\n}";
    let outcome = Sandbox::problem("", solution).run("bundle --no-verify").passes();
    assert_eq!(
        outcome.says("warning: src/main.rs:4: a `dbg!`").stderr.matches("a `dbg!`").count(),
        1
    );
}

#[test]
fn bundle_warns_of_an_eprintln_unless_it_is_under_a_cfg_or_in_a_library() {
    let solution = r#"fn main() {
        #[cfg(debug_assertions)]
        eprintln!("a");
        if cfg!(debug_assertions) { for _ in 0..2 { eprintln!("b") } }
        eprintln!("c");
        algo::complain();
    }
    #[cfg(debug_assertions)]
    pub fn show() { eprintln!("d"); }"#;
    let sandbox = Sandbox::problem("[dependencies]\nalgo.path = \"algo\"", solution);
    sandbox.write("algo/Cargo.toml", crate::package("algo"));
    sandbox.write("algo/src/lib.rs", "pub fn complain() { eprintln!(\"e\") }");
    let outcome = sandbox.run("bundle --no-verify").passes().says("src/main.rs:5: an `eprintln!`");
    assert_eq!(outcome.stderr.matches("is left in").count(), 1, "{}", outcome.stderr);
}

#[test]
fn bundle_warns_only_of_what_a_run_can_reach() {
    let unreached = r#"const DEBUG: bool = false;
        macro_rules! never { () => { eprintln!("a") } }
        fn unused() { dbg!(1); }
        fn main() { if DEBUG { eprintln!("b") } }"#;
    let sandbox = Sandbox::problem("", unreached);
    assert!(!sandbox.run("bundle --no-verify").passes().stderr.contains("is left in"));

    sandbox.write("src/log.rs", "macro_rules! log { () => { eprint!(\"c\") } }");
    sandbox.write("src/main.rs", "#[macro_use] mod log;\nfn main() { log!() }");
    sandbox
        .run("bundle --no-verify")
        .passes()
        .says("src/main.rs:2: `log!`, which writes to standard error");
}

#[test]
fn named_files_stand_in_for_the_streams() {
    let solution = "fn main() { std::fs::copy(\"cows.in\", \"cows.out\").unwrap(); }";
    let sandbox =
        Sandbox::problem("input-file = \"cows.in\"\noutput-file = \"cows.out\"", solution);
    sandbox.sample("1", "moo", "moo");
    sandbox.run("test").passes();
    sandbox.run("bundle").passes().says("1 sample passed");
    let piped = std::fs::File::open(sandbox.path("samples/1.in")).unwrap();
    assert_eq!(Outcome::of(sandbox.command("run").stdin(piped)).passes().stdout, "moo\n");
    sandbox.write("src/main.rs", "fn main() { println!(\"moo\"); }");
    sandbox.run("test").fails().prints("did not write cows.out");
}

#[test]
fn a_long_step_shows_that_it_is_alive() {
    let solution = r#"fn main() {
        let signal = std::io::stdin().lines().next().unwrap().unwrap();
        while !std::path::Path::new(&signal).exists() {
            std::thread::sleep(std::time::Duration::from_millis(10));
        }
    }"#;
    let sandbox = Sandbox::problem("time-limit-seconds = 600", solution);
    sandbox.sample("slow", sandbox.path("go on").to_str().unwrap(), "");
    let mut running = crate::Running::start(sandbox.command("test"));
    running.until("still running slow");
    sandbox.write("go on", "");
    running.until("1 of 1 passed");
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_an_error_and_no_panic() {
    let sandbox = Sandbox::problem("", crate::ECHO);
    sandbox.sample("1", "1", "1");
    for command in ["list", "test"] {
        let full = std::fs::File::options().write(true).open("/dev/full").unwrap();
        let outcome = crate::Outcome::of(sandbox.command(command).stdout(full));
        outcome.fails().says("cannot write standard output");
    }
}

#[test]
fn a_failed_sample_is_run_again_with_checks() {
    let solution = r#"fn main() {
        let n: u8 = std::io::stdin().lines().next().unwrap().unwrap().parse().unwrap();
        debug_assert!(n != 3, "three");
        assert!(n != 4, "four");
        let sum: u8 = [n, 50].iter().sum();
        println!("{}", sum + 50);
    }"#;
    let sandbox = Sandbox::problem("judge = \"kattis\"", solution);
    sandbox.sample("1", "200", "44");
    sandbox.run("test").passes();
    let builds = |it: &&String| it.contains("/release/deps/app-") && it.ends_with(".d");
    assert_eq!(sandbox.files().iter().filter(builds).count(), 1);

    for input in ["200", "250", "3", "4", "5"] {
        sandbox.sample(&format!("n{input}"), input, "0");
    }
    let findings =
        [":6: attempt to add with overflow", ":5: attempt to add with overflow", ":3: three"]
            .map(|it| format!("\n    with the checks of `--debug` it panics at src/main.rs{it}\n"));
    let tested =
        sandbox.run("test").fails().prints("WA   n200").prints("WA   n3").prints("RE   n4");
    for said in [tested.stdout, sandbox.run("bundle").fails().stderr] {
        assert!(findings.iter().all(|it| said.contains(it)), "{said}");
        assert_eq!(said.matches("with the checks").count(), 3, "{said}");
    }
}
