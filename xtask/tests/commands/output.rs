//! What a solution prints comes in order and is never lost, or else its bundle is refused.

use crate::{Outcome, Running, Sandbox};
use std::io::Write;
use std::process::Stdio;

const SOLUTION: &str = "crates/problems/cf-4a/src/main.rs";
const LIBRARY: &str = "crates/library/src/lib.rs";
const MIX: &str = "this writes to std's standard output";

/// A workspace from `init`, with the problem 4A.
struct Contest {
    sandbox: Sandbox,
    /// The template, up to its `solve`.
    macros: String,
}

impl Contest {
    fn new() -> Contest {
        let sandbox = Sandbox::empty();
        sandbox.run("init").passes();
        sandbox.run("new 4A --offline").passes();
        let macros = sandbox.read(SOLUTION).split_once("fn solve").unwrap().0.into();
        Contest { sandbox, macros }
    }

    /// With the judge-io and the template that `init` wrote at format version 3.
    fn stored() -> Contest {
        let sandbox = Contest::new().sandbox;
        std::fs::remove_dir_all(sandbox.path("crates/judge-io/src")).unwrap();
        sandbox.copy("tests/stored-judge-io", "crates/judge-io/src");
        Contest { sandbox, macros: "use judge_io::{Io, Result};\n".into() }
    }

    /// `body` is in line 20, and `rest` in line 21.
    fn write(&self, body: &str, rest: &str) {
        let gap = "\n".repeat(19 - self.macros.matches('\n').count());
        let solve = format!("fn solve(io: &mut Io) -> Result<()> {{ {body} }}");
        let main = if rest.contains("fn main") { "" } else { "fn main() { Io::run(solve) }" };
        self.sandbox.write(SOLUTION, format!("{}{gap}{solve}\n{rest}\n{main}\n", self.macros));
    }

    fn bundle(&self, body: &str, rest: &str) -> Outcome {
        self.write(body, rest);
        self.sandbox.run("bundle --no-verify")
    }

    /// What the solution prints for `1 -5 3`. Its bundle must print the same.
    fn prints(&self, body: &str, rest: &str, expected: &str) {
        self.write(body, rest);
        self.sandbox.write("crates/problems/cf-4a/samples/1.in", "1 -5 3");
        self.sandbox.write("crates/problems/cf-4a/samples/1.out", expected);
        assert_eq!(self.sandbox.run("run --case 1").passes().stdout, expected);
        let bundled = self.sandbox.run("bundle -o -").passes().says("1 sample passed");
        assert!(!bundled.stderr.contains(": the file has edition"), "{}", bundled.stderr);
        assert!(bundled.stdout.find("fn solve") < bundled.stdout.find("mod judge_io"));
    }
}

const RARE_BRANCH: &str =
    "for n in io.vec::<i32>(3)? { if n < 0 { println!(\"-1\") } else { io.print(n)? } } Ok(())";

#[test]
fn every_way_to_print_shares_one_buffer() {
    let contest = Contest::new();
    contest.prints(RARE_BRANCH, "", "1\n-1\n3\n");
    let body = r#"let cell = std::cell::RefCell::new(5);
        for _ in 0..io.read()? {
            print!("a"); writeln!(io, "b")?; inner::deeper::c(); io.print_list([Loud, Loud])?;
        }
        println!(); println!("{Loud}{}", cell.borrow(),);
        Ok(())"#;
    let rest = r#"mod inner { use super::*; pub mod deeper { use super::*; pub fn c() { println!("{Loud}") } } }
        struct Loud;
        impl std::fmt::Display for Loud {
            fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
                f.write_str("<")?; print!("!"); f.write_str(">")
            }
        }
        fn main() { println!("first"); Io::run(solve); println!("last") }"#;
    contest.prints(body, rest, "first\nab\n<!>\n<!> <!>\n\n<!>5\nlast\n");
}

#[test]
fn the_buffer_is_sent_at_an_exit_and_at_a_panic() {
    let contest = Contest::new();
    let on_thread = "fn main() { std::thread::spawn(|| Io::run(solve)).join().unwrap() }";
    for rest in ["", on_thread] {
        contest.prints("io.print(1)?; std::process::exit(0)", rest, "1\n");
    }
    let worker =
        |code: &str| format!("io.print(1)?; std::thread::spawn(|| {{ {code} }}).join().unwrap()");
    contest.prints(&worker("println!(\"2\"); std::process::exit(0)"), "", "1\n2\n");
    let refused = contest.bundle(&worker("std::process::exit(0)"), "").fails();
    refused.says("main.rs:20: this `exit` may be on a thread that has not printed");
    let pointer =
        "io.print(1)?; let task: fn() = || std::process::exit(0); std::thread::spawn(task); Ok(())";
    contest.bundle(pointer, "").fails().says("main.rs:20: this `exit`");
    let main = |wait| {
        format!(
            "fn main() {{ std::thread::spawn(|| Io::run(solve)){wait}; std::process::exit(0) }}"
        )
    };
    contest.bundle("io.print(1)", &main("")).fails().says("main.rs:21: this `exit`");
    contest.prints("io.print(1)", &main(".join().unwrap()"), "1\n");
    contest.prints(&worker("write!(judge_io::IoBuffer, \"\"); std::process::exit(0)"), "", "1\n");

    contest.write("io.print(1)?; print!(\"2\"); panic!()", "");
    assert_eq!(contest.sandbox.command("run --case 1").output().unwrap().stdout, b"1\n2");
}

#[test]
fn the_lines_of_two_threads_stay_whole() {
    let contest = Contest::new();
    let print = "move || (0..20_000).for_each(|_| println!(\"{n}{n}{n}\"))";
    contest.write(
        &format!("std::thread::scope(|s| for n in 0..2 {{ s.spawn({print}); }}); Ok(())"),
        "",
    );
    let printed = contest.sandbox.run("run").passes().stdout;
    assert_eq!(printed.lines().filter(|line| ["000", "111"].contains(line)).count(), 40_000);
}

#[test]
fn a_question_is_sent_before_its_reply_is_awaited() {
    let contest = Contest::new();
    let ask = "println!(\"ask\"); let n: u8 = io.read()?; println!(\"got {n}\"); Ok(())";
    let by_std = "println!(\"ask\"); println!(\"got {}\", std::io::stdin().lines().next().unwrap().unwrap());";
    for rest in [String::new(), format!("fn main() {{ Io::run(|_| Ok(())); {by_std} }}")] {
        contest.write(ask, &rest);
        let mut command = contest.sandbox.command("run");
        command.stdin(Stdio::piped());
        let mut running = Running::start(command);
        while running.until("\n") != "ask\n" {}
        running.child.stdin.as_ref().unwrap().write_all(b"7\n").unwrap();
        running.until("got 7");
    }

    let around_io = format!("{by_std} Ok(())");
    contest.bundle(&around_io, "").passes();
    let manifest = "crates/problems/cf-4a/Cargo.toml";
    contest.sandbox.write(manifest, contest.sandbox.read(manifest) + "interactive = true");
    contest.bundle(&around_io, "").fails().says("main.rs:20: this reads std's standard input");
    contest
        .bundle(
            &around_io.replace("println!(\"ask\")", "io.print(0)?").replace("println", "eprintln"),
            "",
        )
        .fails()
        .says("this reads");
    contest.bundle(&around_io.replacen(';', "; io.flush()?;", 1), "").passes();
    contest.bundle(ask, &format!("fn main() {{ {by_std} }}")).passes();
    let flushing = ask.replacen(';', "; std::io::Write::flush(&mut std::io::stdout())?;", 1);
    contest.bundle(&flushing, "").passes();
}

#[test]
fn a_write_around_the_buffer_is_refused_at_its_place() {
    let contest = Contest::new();
    let library = "pub fn quiet() {}\npub fn loud() {\n    println!(\"x\")\n}\n\
                   pub fn to(out: &mut dyn std::io::Write) { writeln!(out).unwrap() }\n\
                   pub trait Shape { fn size(&self) -> u8; fn show(&self) { println!() } }\n\
                   impl Shape for u8 { fn size(&self) -> u8 { *self } }";
    contest.sandbox.write(LIBRARY, library);
    let refused = contest.bundle("library::loud(); println!(); Ok(())", "").fails();
    refused.says(&format!("lib.rs:3: {MIX}")).says("return the text").says("`--force`");
    contest.sandbox.run("bundle --force").passes().says(MIX);
    for around in [
        "std::println!()",
        "use std::io::{Write, stdout as out}; out().lock().write_all(b\"x\")?",
        "use std::io::Write; writeln!(std::io::BufWriter::new(std::io::stdout()))?",
        "library::to(&mut std::io::stdout())",
        "#[cfg(windows)] std::println!()",
    ] {
        let refused = contest.bundle(&format!("{around}; io.print(1)"), "").fails();
        refused.says(&format!("main.rs:20: {MIX}")).says("write `io.print(..)?`");
    }
    for harmless in [
        "library::quiet(); eprintln!(\"println!\"); library::to(&mut Vec::new())",
        "#[cfg(not(ONLINE_JUDGE))] library::loud()",
        "const LOUD: bool = false; if LOUD || cfg!(debug_assertions) { std::println!(); library::loud() }",
        "(&1u8 as &dyn library::Shape).size()",
    ] {
        contest.bundle(&format!("{harmless}; io.print(1)"), "").passes();
    }
    contest.bundle("io.read::<u8>()?; library::loud(); Ok(())", "").passes();
}

#[test]
fn without_the_macros_only_a_real_mix_is_refused_in_any_judge_io() {
    let without_macros = Contest { macros: "use judge_io::*;\n".into(), ..Contest::new() };
    for contest in [without_macros, Contest::stored()] {
        contest.bundle(RARE_BRANCH, "").fails().says(&format!("main.rs:20: {MIX}"));
        contest.prints(&RARE_BRANCH.replace("io.print(n)?", "println!(\"{n}\")"), "", "1\n-1\n3\n");
        contest.prints(&RARE_BRANCH.replace("println!(\"-1\")", "io.print(-1)?"), "", "1\n-1\n3\n");
        let on = |output| {
            format!(
                "fn main() {{ solve(&mut Io::new(&mut std::io::stdin(), &mut {output})).unwrap() }}"
            )
        };
        contest.bundle("io.print(1)", &on("std::io::stdout()")).passes();
        let either =
            on("std::io::stdout()").replace("{ solve", "{ Io::run(solve); println!(); solve");
        contest.bundle("io.print(1)", &either).passes();
        contest.bundle(RARE_BRANCH, &on("std::io::stdout().lock()")).fails().says(MIX);
        contest.bundle(RARE_BRANCH, &on("std::fs::File::create(\"a.out\").unwrap()")).passes();
    }
    let boxed = "fn main() {
        let output: Box<dyn std::io::Write + Send> = Box::new(std::io::stdout());
        Io::run_on(std::io::stdin(), output, solve)
    }";
    Contest::new().prints(RARE_BRANCH, boxed, "1\n-1\n3\n");
    let own_stream =
        "fn main() { solve(&mut Io::new(&mut std::io::stdin(), &mut std::io::stdout())).unwrap() }";
    Contest::new().bundle(RARE_BRANCH, own_stream).fails().says(&format!("main.rs:20: {MIX}"));
}

#[test]
fn the_template_suits_every_judge_and_its_loop_over_test_cases_compiles() {
    let Contest { sandbox, .. } = Contest::new();
    let template = sandbox.read(SOLUTION).replace("// Test cases: ", "");
    sandbox.write(SOLUTION, template.replace("{ .. }", "{ println!(\"case\") }"));
    sandbox.write("crates/problems/cf-4a/samples/1.in", "2 7");
    sandbox.write("crates/problems/cf-4a/samples/1.out", "case case 7");
    for judge in ["codeforces", "atcoder", "cses"] {
        let bundled = sandbox.run(&format!("bundle --judge {judge}")).passes();
        assert!(!bundled.stderr.contains("warning"), "{}", bundled.stderr);
    }
}

#[test]
fn only_a_judge_io_that_init_has_written_gets_its_template() {
    let Contest { sandbox, .. } = Contest::stored();
    std::fs::remove_file(sandbox.path("template.rs")).unwrap();
    sandbox.run("init").passes();
    assert!(!sandbox.read("template.rs").contains("judge_io"));
    sandbox.write("Cargo.toml", sandbox.read("Cargo.toml").replace("template =", "# template ="));
    sandbox.run("new 4B --offline").passes();
    assert_eq!(sandbox.read("crates/problems/cf-4b/src/main.rs"), sandbox.read("template.rs"));
}
