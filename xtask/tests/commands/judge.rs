use crate::{ECHO, Sandbox};

/// A solution whose first line of input says how to behave.
const OBEDIENT: &str = r#"
fn main() {
    let mut line = String::new();
    std::io::stdin().read_line(&mut line).unwrap();
    let (order, argument) = line.trim().split_once(' ').unwrap_or((line.trim(), ""));
    match order {
        "panic" => panic!("on purpose"),
        "abort" => std::process::abort(),
        "loop" => loop { std::thread::park() },
        "flood" => loop { println!("{}", "x".repeat(1 << 16)) },
        "hoard" => drop(std::hint::black_box(vec![1u8; 200 << 20])),
        "chatter" => eprintln!("{}", "noise\n".repeat(1 << 18)),
        "fork" => {
            let mut child = std::process::Command::new("sleep");
            std::fs::write(argument, child.arg("1000").spawn().unwrap().id().to_string()).unwrap();
            loop { std::thread::park() }
        }
        _ => {}
    }
    println!("ok");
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
fn wrong_answer_shows_the_input_and_the_first_line_that_differs() {
    let sandbox = Sandbox::problem("", ECHO);
    sandbox.sample("differs", "1 2\n3 4\n5\n", "1\n2\n3 5\n6\n");
    sandbox.sample("short", "1\n", "1\n2\n");
    sandbox.sample("surplus", "1\n2\n", "1\n");
    sandbox.sample("wide", &("7 ".repeat(5000) + "8"), &("7 ".repeat(5000) + "9"));
    let outcome = sandbox.run("test").fails().prints("WA   differs").prints("0 of 4 passed");
    outcome
        .prints("input:\n      1 2\n      3 4\n      5\n    expected line 3: 3 5\n    found    line 2: 3 4\n")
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
        .prints("RE   2");
}

#[test]
fn a_loop_is_stopped() {
    obedient("time-limit-seconds = 0.2", "loop").run("test").fails().prints("TLE  1");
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
#[cfg(unix)]
fn the_memory_limit_counts_the_solution_and_not_the_judge() {
    let sandbox = obedient("memory-limit-mb = 16\ntime-limit-seconds = 60", "hoard");
    sandbox.sample("2", &format!("idle\n{}", "x".repeat(50 << 20)), "ok");
    sandbox.run("test").fails().prints("MLE  1").prints("AC   2");
}

#[test]
#[cfg(target_os = "linux")]
fn no_process_is_left_after_the_time_limit_or_ctrl_c() {
    use std::os::unix::process::CommandExt;
    let eventually = |condition: &dyn Fn() -> bool| {
        let pause = || std::thread::sleep(std::time::Duration::from_millis(10));
        assert!((0..6000).any(|_| (condition(), pause()).0));
    };
    for (seconds, is_interrupted) in [(1, false), (1000, true)] {
        let sandbox = obedient(&format!("time-limit-seconds = {seconds}"), "");
        sandbox.sample("1", &format!("fork {}", sandbox.path("pid").display()), "ok");
        let mut command = sandbox.command("test");
        let mut judge = command
            .process_group(0)
            .stdout(std::process::Stdio::null())
            .stderr(std::process::Stdio::null())
            .spawn()
            .unwrap();
        eventually(&|| std::fs::read(sandbox.path("pid")).is_ok_and(|pid| !pid.is_empty()));
        if is_interrupted {
            // SAFETY: the group is the one made above.
            unsafe { libc::killpg(judge.id() as i32, libc::SIGINT) };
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
        .prints("1 of 3 passed");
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
    sandbox.run("test P1 --cases more").passes().prints("2 of 2 passed");
}

#[test]
fn the_float_tolerance_is_absolute_or_relative() {
    let sandbox = Sandbox::problem("float-tolerance = 1e-6", ECHO);
    sandbox.sample("close", "0.0000005 1000000.5 yes", "0 1e6 yes");
    sandbox.sample("far", "1.000002", "1");
    sandbox.sample("nan", "NaN", "1");
    sandbox.run("test").fails().prints("AC   close").prints("WA   far").prints("WA   nan");
}

#[test]
fn a_checker_decides_between_several_answers() {
    let sandbox = Sandbox::problem("checker = \"parity\"", ECHO);
    sandbox.sample("same", "3", "5");
    sandbox.sample("other", "3", "4");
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
fn broken_metadata_names_the_file_and_the_key() {
    for (line, cause) in [
        ("time-limit-seconds = \"1s\"", "time-limit-seconds: invalid type"),
        ("time-limit-seconds = -1", "time-limit-seconds: expected"),
        ("time-limit = 1", "unknown field `time-limit`"),
    ] {
        let sandbox = Sandbox::problem(line, ECHO);
        for command in ["list", "test", "bundle P1"] {
            sandbox.run(command).fails().says("Cargo.toml: [package.metadata.problem]").says(cause);
        }
    }
}
