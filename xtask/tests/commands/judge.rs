use crate::{ECHO, Sandbox};

/// A solution whose first line of input says how to behave.
const OBEDIENT: &str = r#"
fn main() {
    let mut line = String::new();
    std::io::stdin().read_line(&mut line).unwrap();
    let (order, argument) = line.trim().split_once(' ').unwrap_or((line.trim(), ""));
    match order {
        "panic" => { println!("so far"); panic!("on purpose") }
        "abort" => std::process::abort(),
        "loop" => loop { std::hint::black_box(()) },
        "wait" => { println!("so far"); loop { std::thread::park() } }
        "nap" => std::thread::sleep(std::time::Duration::from_millis(400)),
        "dive" => drop(dive(argument.parse().unwrap())),
        "spawn" => drop(std::thread::spawn(|| dive(10_000)).join()),
        "name" => drop(std::thread::Builder::new().name("deep".into()).spawn(|| dive(10_000)).unwrap().join()),
        "wrap" => drop(std::hint::black_box(argument.parse::<u8>().unwrap() * 2)),
        "flood" => loop { println!("{}", "x".repeat(1 << 16)) },
        "hoard" => drop(std::hint::black_box(vec![1u8; 200 << 20])),
        "chatter" => eprintln!("{}", "noise\n".repeat(1 << 18)),
        "fork" => {
            let mut child = std::process::Command::new("sleep");
            #[cfg(unix)]
            std::os::unix::process::CommandExt::process_group(&mut child, 0);
            std::fs::write(argument, child.arg("1000").spawn().unwrap().id().to_string()).unwrap();
            loop { std::thread::park() }
        }
        _ => {}
    }
    println!("ok");
}

/// Takes a little over a kilobyte of stack for each level.
fn dive(depth: u32) -> u8 {
    let mut frame = [0; 1024];
    std::hint::black_box(&mut frame);
    if depth == 0 { 0 } else { dive(depth - 1) ^ std::hint::black_box(&frame)[0] }
}
"#;

fn obedient(manifest: &str, input: &str) -> Sandbox {
    let sandbox = Sandbox::problem(manifest, OBEDIENT);
    sandbox.sample("1", input, "ok\n");
    sandbox
}

#[test]
fn accepted_despite_stderr_and_unread_input() {
    let sandbox = obedient("", "chatter\n");
    sandbox.sample("10", &"unread\n".repeat(1 << 20), "ok");
    sandbox.sample("2", "", "\u{feff}  ok \r\n\r\n");
    let outcome = sandbox.run("test p1").passes().prints("P1: 3 of 3 passed");
    let lines: Vec<&str> = outcome.stdout.lines().map(|line| line[..7].trim_end()).collect();
    assert_eq!(lines[..3], ["AC   1", "AC   2", "AC   10"]);
}

#[test]
fn wrong_answer_shows_what_is_small_and_the_first_line_that_differs() {
    let sandbox = Sandbox::problem("", ECHO);
    sandbox.sample("differs", "1 2\n3 4\n5\n", "1\n2\n3 5\n6\n");
    sandbox.sample("long", &("7\n".repeat(30) + "8"), &("7\n".repeat(30) + "9"));
    sandbox.sample("short", "1\n", "1\n2\n");
    sandbox.sample("surplus", "1\n2\n", "1\n");
    sandbox.sample("wide", &("7 ".repeat(5000) + "8"), &("7 ".repeat(5000) + "9"));
    let outcome = sandbox.run("test").fails().prints("WA   differs").prints("0 of 5 passed");
    outcome
        .prints("input:\n      1 2\n      3 4\n      5\n    answer:\n      1\n      2\n    > 3 5\n    > 6\n")
        .prints("output:\n      1 2\n    > 3 4\n    > 5\n    expected line 3: 3 5\n    found    line 2: 3 4\n")
        .prints("bytes, not shown\n    expected line 31: 9\n")
        .prints("expected line 2: 2\n    found    the end of the output\n")
        .prints("expected the end of the output\n    found    line 2: 2\n")
        .prints("bytes, not shown\n    expected line 1: (from token 5001) 9\n");
}

#[test]
fn runtime_error_shows_how_it_ended() {
    let sandbox = obedient("", "panic");
    sandbox.sample("2", "abort", "");
    sandbox
        .run("test")
        .fails()
        .prints("RE   1")
        .prints("101")
        .prints("on purpose")
        .prints("output:\n      so far")
        .prints("RE   2");
}

#[test]
fn the_time_limit_is_on_processor_time_and_looser_on_waiting() {
    let sandbox = obedient("time-limit-seconds = 0.2", "loop");
    sandbox.sample("2", "nap", "ok");
    sandbox.sample("3", "wait", "ok");
    let outcome = sandbox.run("test").fails().prints("TLE  1").prints("AC   2").prints("TLE  3");
    outcome.prints("waiting for 1.4 s\n    output:\n      so far");
}

#[test]
fn the_stack_is_the_problems_or_the_judges_or_as_large_as_the_memory() {
    let judge = "[workspace.metadata.ninebit.judges.club]\nstack-mb = 4";
    let limits = "memory-limit-mb = 64\ntime-limit-seconds = 60";
    let sandbox = obedient(&format!("{limits}\n{judge}"), "dive 30000");
    for command in ["test", "run --case 1", "bundle"] {
        sandbox.run(command).passes();
    }
    sandbox.run("test --judge club").fails().prints("stack overflow: the main thread has 4 MB");
    sandbox.sample("2", "dive 4000000000", "ok");
    sandbox.run("test").fails().prints("RE   2").prints("the main thread has 64 MB");
    if cfg!(target_os = "linux") {
        sandbox.run("test --judge atcoder").fails().prints("MLE  2").prints("most of it is stack");
    }
    sandbox.write("Cargo.toml", sandbox.read("Cargo.toml").replace(limits, "stack-mb = 2"));
    sandbox.run("test --judge club --case 1").fails().prints("the main thread has 2 MB");
}

#[test]
fn a_spawned_threads_stack_is_its_own_whatever_the_user_has_set() {
    let sandbox = obedient("[workspace.metadata.ninebit.judges.club]", "spawn");
    sandbox.sample("2", "name", "ok");
    let run =
        |command| crate::Outcome::of(sandbox.command(command).env("RUST_MIN_STACK", "99999999"));
    for command in ["test", "test --judge club"] {
        (run(command).fails().prints("0 of 2"))
            .prints("overflow in a spawned thread: its stack is set by `std::thread::Builder::stack_size`")
            .prints("stack overflow in the thread `deep`");
    }
    run("bundle --judge club").fails().says("passes only 0 of 2");
    run("run --case 1 --judge club").fails();
}

#[test]
fn an_input_with_no_answer_must_not_crash_and_its_overflow_is_named() {
    let sandbox = obedient("time-limit-seconds = 0.5\nmemory-limit-mb = 64", "");
    for (order, verdict) in [("panic", "RE   big"), ("loop", "TLE  big"), ("hoard", "  big")] {
        sandbox.write("samples/big.in", order);
        sandbox.run("bundle").fails().says(verdict).says("passes only 1 of 2");
    }
    sandbox.write("samples/big.in", "wrap 200");
    sandbox.run("test").fails().prints("attempt to multiply with overflow");
    sandbox.run("bundle").passes().says("1 sample passed, 1 not judged");
}

#[test]
fn with_any_answer_the_samples_are_run_and_shown_but_not_judged() {
    let sandbox = obedient("any-answer = true", "");
    sandbox.sample("2", "", "another");
    let shown = "one answer:\n      another\n    output:\n      ok\n";
    let tested = sandbox.run("test").passes().prints(shown).prints("2 of 2 ran to a good end");
    assert!(!tested.stdout.contains("AC") && !tested.stdout.contains("passed"));
    let bundled = sandbox.run("bundle").passes().says(shown).says("2 samples run, none judged");
    assert!(!bundled.stderr.contains("passed") && sandbox.path("target/bundle/P1.rs").exists());
    sandbox.write("examples/generator.rs", crate::SEED_PRINTER);
    sandbox.run("stress --rounds 2").passes().prints("no crash in 2 rounds");

    sandbox.sample("3", "panic", "ok");
    sandbox.run("test").fails().prints("RE   3");
    sandbox.run("bundle").fails().says("the bundle fails on 1 sample");
}

#[test]
fn cases_are_also_in_the_folders_of_other_tools() {
    let sandbox = Sandbox::problem("", ECHO);
    for file in ["tests/own.rs", "tests/common/mod.rs", "tests/data.out"] {
        sandbox.write(file, "");
    }
    for file in ["test/sample-1.in", "test/sample-1.out"] {
        sandbox.write(file, "1");
    }
    assert!(!sandbox.run("test").passes().prints("1 of 1").stderr.contains("warning"));

    std::fs::remove_file(sandbox.path("tests/data.out")).unwrap();
    sandbox.write("tests/1.in", "1");
    sandbox.write("tests/1.out", "2");
    assert!(!sandbox.run("test --case 1").fails().prints("WA   1").stderr.contains("warning"));
    sandbox.sample("1", "1", "1");
    sandbox.run("bundle").fails().says("WA   tests/1").says("passes only 2 of 3");
    sandbox.run("list").passes().prints(" 3\n");
}

#[test]
fn an_empty_folder_of_cases_is_refused_before_any_build() {
    let sandbox = Sandbox::problem("", "broken");
    std::fs::create_dir(sandbox.path("none")).unwrap();
    for command in ["test --cases none", "bundle --cases none"] {
        let refused = sandbox.run(command).fails().says("none has no cases");
        assert!(!refused.stderr.contains("app v0.1.0"), "{}", refused.stderr);
    }
}

#[test]
fn a_wrong_answer_names_the_key_that_would_mend_it() {
    let cases =
        [("case", "Yes", "YES"), ("float", "0.33333", "0.333333333"), ("lines", "1\n2", "1 2")];
    let sandbox = Sandbox::problem("strict-lines = true", ECHO);
    cases.iter().for_each(|(name, output, answer)| sandbox.sample(name, output, answer));
    sandbox.sample("space", "1 2", "1\u{a0}2");
    (sandbox.run("test").fails().prints("0 of 4"))
        .prints("would pass with `ignore-case = true`")
        .prints("would pass with `float-tolerance = 1e-4`")
        .prints("would pass with `strict-lines = false`")
        .prints("exactly, expected \"1/u{a0}2\" and found \"1\"");
    let keys = "ignore-case = true\nfloat-tolerance = 6";
    sandbox.write("Cargo.toml", sandbox.read("Cargo.toml").replace("strict-lines = true", keys));
    sandbox.run("test").fails().prints("3 of 4").says("float-tolerance = 6 accepts nearly any");
}

#[test]
fn a_flood_is_stopped() {
    obedient("time-limit-seconds = 60", "flood")
        .run("test")
        .fails()
        .prints("WA   1")
        .prints("stopped after 64 MB");
}

#[test]
fn the_memory_limit_counts_the_solution_and_not_the_judge() {
    let sandbox = obedient("memory-limit-mb = 16\ntime-limit-seconds = 60", "hoard");
    sandbox.sample("2", &format!("idle\n{}", "x".repeat(50 << 20)), "ok");
    sandbox.run("test").fails().prints("MLE  1").prints("AC   2");
}

#[test]
#[cfg(target_os = "linux")]
fn no_process_is_left_after_the_time_limit_or_a_signal() {
    use std::os::unix::process::CommandExt;
    let eventually = |condition: &dyn Fn() -> bool| {
        let pause = || std::thread::sleep(std::time::Duration::from_millis(10));
        assert!((0..6000).any(|_| (condition(), pause()).0));
    };
    for (seconds, signal) in [(0.1, None), (1e3, Some(libc::SIGINT)), (1e3, Some(libc::SIGKILL))] {
        let sandbox = obedient(&format!("time-limit-seconds = {seconds}"), "");
        sandbox.sample("1", &format!("fork {}", sandbox.path("pid").display()), "ok");
        let mut command = sandbox.command("test");
        // SAFETY: `signal` may be called after a fork.
        unsafe {
            // A shell makes its background jobs, which may run this test, ignore Ctrl-C.
            command.pre_exec(|| {
                libc::signal(libc::SIGINT, libc::SIG_DFL);
                Ok(())
            })
        };
        let mut judge = command
            .process_group(0)
            .stdout(std::process::Stdio::null())
            .stderr(std::process::Stdio::null())
            .spawn()
            .unwrap();
        eventually(&|| std::fs::read(sandbox.path("pid")).is_ok_and(|pid| !pid.is_empty()));
        if let Some(signal) = signal {
            // SAFETY: the group is the one made above.
            unsafe { libc::killpg(judge.id() as i32, signal) };
        }
        assert!(!judge.wait().unwrap().success());
        let status = format!("/proc/{}/status", sandbox.read("pid"));
        eventually(&|| {
            !std::fs::read_to_string(&status).is_ok_and(|status| !status.contains("zombie"))
        });
    }
}

#[test]
fn missing_files_are_no_pass() {
    let sandbox = Sandbox::problem("", ECHO);
    sandbox.run("test").fails().says("P1 has no samples");
    sandbox.sample("1", "1", "1");
    sandbox.write("samples/2.in", "2");
    sandbox.write("samples/3.out", "3");
    sandbox
        .run("test")
        .fails()
        .prints("there is no 2.out")
        .prints("there is no 3.in")
        .prints("output:\n      2\n")
        .prints("1 of 3 passed");
    sandbox.run("bundle").fails().says("there is no 3.in");
    std::fs::remove_file(sandbox.path("samples/3.out")).unwrap();
    sandbox.run("test").fails().says("P1 has no answer for 1 test");
    sandbox.run("bundle").passes().says("1 sample passed, 1 not judged");
}

#[test]
fn cases_come_from_another_folder_however_they_were_saved() {
    let sandbox = Sandbox::problem(
        "",
        "fn main() { println!(\"{:?}\", std::io::read_to_string(std::io::stdin()).unwrap()); }",
    );
    let utf16: Vec<u8> = "\u{feff}é\r\n2\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (name, input) in [("bom", "\u{feff}é\r\n2".as_bytes()), ("utf16", &utf16)] {
        sandbox.write(&format!("more/{name}.in"), input);
        sandbox.write(&format!("more/{name}.out"), r#""é\n2\n""#);
    }
    for (input, answer) in [("a.in.txt", "a.out.txt"), ("b.in", "b.ans"), ("in/c.txt", "out/c.txt")]
    {
        sandbox.write(&format!("more/{input}"), "");
        sandbox.write(&format!("more/{answer}"), "\"\"");
    }
    sandbox.write("more/input9.txt", "");
    sandbox.run("test P1 --cases more").passes().prints("5 of 5 passed").says("more/input9.txt");
    sandbox.run("bundle --cases more").passes().says("5 samples passed");
    sandbox.run("bundle --cases less").fails().says("there is no folder less");
}

#[test]
fn the_float_tolerance_is_absolute_or_relative() {
    let sandbox = Sandbox::problem("float-tolerance = 1e-6", ECHO);
    sandbox.sample("close", "0.0000005 1000000.5 yes", "0 1e6 yes");
    sandbox.sample("edge", "0.500001", "0.500000");
    sandbox.sample("far", "1.000002", "1");
    sandbox.sample("nan", "NaN", "1");
    sandbox.sample("whole", "1000000119", "1000000000");
    sandbox
        .run("test")
        .fails()
        .prints("AC   close")
        .prints("AC   edge")
        .prints("WA   far")
        .prints("WA   nan")
        .prints("WA   whole");
}

#[test]
fn a_checker_decides_between_several_answers() {
    let sandbox = Sandbox::problem("checker = \"parity\"", ECHO);
    sandbox.sample("same", "3", "5");
    sandbox.sample("other", "3", "4");
    sandbox.write("parity.cpp", "");
    sandbox.run("test").fails().says("the checker `parity` is neither");
    sandbox.write("examples/parity.rs", r#"fn main() {
        let number = |i| std::fs::read_to_string(std::env::args().nth(i).unwrap()).unwrap().trim().parse::<u8>().unwrap();
        if number(2) % 2 != number(3) % 2 { eprintln!("{} is off", number(2)); std::process::exit(1) }
    }"#);
    sandbox.run("test").fails().prints("AC   same").prints("WA   other").prints("3 is off");
    sandbox.run("bundle").fails().says("3 is off");
    sandbox.sample("crash", "x", "1");
    sandbox.run("test").fails().says("the checker failed");
}

#[test]
fn a_wrong_answer_leads_to_a_checker_and_a_start_for_it() {
    let sandbox = Sandbox::problem("", ECHO);
    sandbox.sample("numbers", "1 3\n0.5", "1 4\n0.7");
    let hint = "add `any-answer = true`, or `checker = \"app_checker\"`, to \
                [package.metadata.problem] in Cargo.toml\n";
    sandbox.run("bundle").fails().says(hint);
    sandbox.sample("empty", "", "1");
    sandbox.sample("order", "1 2", "2 1");
    assert_eq!(sandbox.run("test").fails().stdout.matches(hint).count(), 1);

    sandbox.write("Cargo.toml", sandbox.read("Cargo.toml") + "checker = \"app_checker\"");
    sandbox.run("test").fails().says("had no checker: finish examples/app_checker.rs");
    sandbox.sample("same", "1", "1");
    assert!(!sandbox.run("test --case same").passes().stderr.contains("warning"));
    sandbox.run("test --case empty").fails().prints("WA   empty").prints("there is no output");
    sandbox.run("test --case order").fails().prints("FAIL order").prints("remove this line");
}

#[test]
fn a_checker_needs_no_answer_and_its_message_is_shown() {
    let sandbox = Sandbox::problem("checker = \"scorer\"", ECHO);
    let scorer = r#"fn main() {
        let said = std::fs::read_to_string(std::env::args().nth(2).unwrap()).unwrap();
        assert_ne!(said, "crash\n");
        eprint!("{said}");
    }"#;
    sandbox.write("examples/scorer.rs", scorer);
    sandbox.write("samples/1.in", "Score = 42");
    sandbox.run("test").passes().prints("MB  Score = 42\n");
    sandbox.write("samples/2.in", "crash");
    sandbox.run("test").fails().prints("??   2").prints("the checker's ANSWER is empty");
    sandbox.run("bundle").passes().says("1 sample passed, 1 not judged");
    sandbox.write("samples/2.in", "partially correct (0) nearly");
    sandbox.run("test").fails().prints("WA   2").prints("nearly");
    sandbox.run("bundle").fails().says("passes only 1 of 2");
}

#[test]
fn broken_metadata_names_the_file_and_the_key() {
    for (line, cause) in [
        ("time-limit-seconds = \"1s\"", "time-limit-seconds: invalid type"),
        ("time-limit-seconds = -1", "time-limit-seconds: expected"),
        ("input-file = \"../x\"", "input-file: `../x` is no plain file name"),
        ("checker = \"c\"\nignore-case = true", "a checker leaves no use for ignore-case"),
        ("checker = \"c\"\nany-answer = true", "a checker leaves no use for any-answer"),
        ("bin.ap.title = \"\"", "bin.ap: the package has no such binary"),
        ("time-limit = 1", "unknown field `time-limit`"),
    ] {
        let sandbox = Sandbox::problem(line, ECHO);
        for command in ["list", "test", "bundle P1"] {
            sandbox.run(command).fails().says("Cargo.toml: [package.metadata.problem]").says(cause);
        }
    }
}
