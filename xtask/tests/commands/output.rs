//! What a solution prints comes in order and is never lost, or else its bundle is refused.

use crate::{Outcome, Running, Sandbox};
use std::io::Write;
use std::process::Stdio;

const SOLUTION: &str = "crates/problems/cf-4a/src/main.rs";
const LIBRARY: &str = "crates/library/src/lib.rs";
const MANIFEST: &str = "crates/problems/cf-4a/Cargo.toml";
const SAMPLES: &str = "crates/problems/cf-4a/samples";
const LOST: &str = "this `exit` can lose what the program has printed";
const UNSENT: &str = "this reads std's standard input";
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

    /// With the judge-io and the template of an `init` whose `Io` had a buffer of its own.
    fn stored() -> Contest {
        let sandbox = Contest::with_judge_io("tests/stored-judge-io").sandbox;
        Contest { sandbox, macros: "use judge_io::{Io, Result};\n".into() }
    }

    /// With the first judge-io that had a shared buffer, and a library that has no macros.
    fn stored_with_shared_buffer() -> Contest {
        Contest::with_judge_io("tests/stored-judge-io-shared")
    }

    fn with_judge_io(sources: &str) -> Contest {
        let contest = Contest::new();
        std::fs::remove_dir_all(contest.sandbox.path("crates/judge-io/src")).unwrap();
        contest.sandbox.copy(sources, "crates/judge-io/src");
        contest.sandbox.write("crates/library/Cargo.toml", crate::package("library"));
        contest.sandbox.write(LIBRARY, "pub fn loud() { println!() }");
        contest
    }

    fn append(&self, file: &str, text: &str) {
        self.sandbox.write(file, self.sandbox.read(file) + text);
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
        // A library that prints goes first, out of the reach of the solution's macros.
        let is_solution_first = bundled.stdout.find("fn solve") < bundled.stdout.find("mod stream");
        assert!(is_solution_first || body.contains("library::"));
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
    refused.says(&format!("main.rs:20: {LOST}"));
    let pointer =
        "io.print(1)?; let task: fn() = || std::process::exit(0); std::thread::spawn(task); Ok(())";
    contest.bundle(pointer, "").fails().says("main.rs:20: this `exit`");
    let boxed =
        "io.print(1)?; let task: Box<dyn FnOnce() + Send> = Box::new(|| std::process::exit(0));";
    let on_another = format!("{boxed} std::thread::spawn(move || task()).join().unwrap(); Ok(())");
    contest.bundle(&on_another, "").fails().says(&format!("main.rs:20: {LOST}"));
    contest.prints(&format!("{boxed} task(); Ok(())"), on_thread, "1\n");
    let sometimes = worker("if std::env::args().count() > 5 { println!() } std::process::exit(0)");
    contest.bundle(&sometimes, "").fails().says(LOST);
    let beside_a_worker =
        "std::thread::spawn(|| 1).join().unwrap(); io.print(1)?; std::process::exit(0)";
    contest.prints(beside_a_worker, "", "1\n");
    let scoped = "fn main() { std::thread::scope(|s| drop(s.spawn(|| Io::run(solve)))); std::process::exit(0) }";
    contest.prints("io.print(1)", scoped, "1\n");
    let main = |wait| {
        format!(
            "fn main() {{ std::thread::spawn(|| Io::run(solve)){wait}; std::process::exit(0) }}"
        )
    };
    contest.bundle("io.print(1)", &main("")).fails().says("main.rs:21: this `exit`");
    contest.prints("io.print(1)", &main(".join().unwrap()"), "1\n");
    contest.prints(&worker("print!(\"\"); std::process::exit(0)"), "", "1\n");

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
}

const BOT: &str = "for line in std::io::stdin().lines() { println!(\"{}\", line?); } Ok(())";

#[test]
fn stds_input_after_a_print_is_refused_unless_a_sample_shows_that_nothing_replies() {
    for contest in [Contest::new(), Contest::stored_with_shared_buffer()] {
        contest.bundle(BOT, "").fails().says(&format!("main.rs:20: {UNSENT}")).says("a sample");
        let read_first = "let text = std::io::read_to_string(std::io::stdin())?; io.print(text)";
        contest.bundle(read_first, "").passes();
        contest.prints(BOT, "", "1 -5 3\n");
        contest.sandbox.run("bundle --no-verify --judge codingame").fails().says(UNSENT);

        contest.append(MANIFEST, "interactive = true");
        contest.bundle(&format!("io.flush()?; {BOT}"), "").fails().says(UNSENT);
        contest.bundle(&BOT.replace("println!(\"{}\", line?)", "io.print(line?)?"), "").fails();
        let flushing = |call: &str| BOT.replace("; }", &format!("; {call}?; }}"));
        contest.bundle(&flushing("std::io::Write::flush(&mut std::io::stdout())"), "").fails();
        contest.bundle(&flushing("io.flush()"), "").passes();
        let from_main = format!("fn main() -> Result<()> {{ {BOT} }}");
        contest.bundle("Ok(())", &from_main).passes();
        let by_io =
            "println!(); std::io::Write::flush(&mut std::io::stdout())?; io.line().map(drop)";
        contest.bundle(by_io, "").passes();
    }
}

#[test]
fn the_library_and_judge_io_print_into_the_buffer_too() {
    let contest = Contest::new();
    contest.append(
        LIBRARY,
        "pub mod say { pub fn no() -> ! { println!(\"NO\"); std::process::exit(0) } }",
    );
    let method = "impl Io<'_> { pub fn yes(&mut self) { println!(\"YES\") } }";
    contest.append("crates/judge-io/src/stream.rs", method);
    let body = "io.print(1)?; io.yes(); io.print(2)?; std::thread::spawn(library::say::no).join().unwrap()";
    contest.prints(body, "", "1\nYES\n2\nNO\n");
}

#[test]
fn an_edited_or_renamed_judge_io_is_guarded_too() {
    for contest in [Contest::new(), Contest::stored_with_shared_buffer()] {
        let stream = "crates/judge-io/src/stream.rs";
        let line = contest.sandbox.read(stream).lines().count() + 1;
        let method =
            "impl Io<'_> { pub fn yes(&mut self) -> Result<()> { writeln!(io::stdout()) } }";
        contest.append(stream, method);
        contest
            .bundle("io.print(1)?; io.yes()", "")
            .fails()
            .says(&format!("stream.rs:{line}: {MIX}"));

        contest.append("crates/judge-io/Cargo.toml", "[lib]\nname = \"fast\"");
        contest.sandbox.write(LIBRARY, "");
        let contest = Contest { macros: contest.macros.replace("judge_io", "fast"), ..contest };
        contest.prints(RARE_BRANCH, "", "1\n-1\n3\n");
        let mixed = RARE_BRANCH.replace("println!", "std::println!");
        contest.bundle(&mixed, "").fails().says(&format!("main.rs:20: {MIX}"));
    }
}

#[test]
fn a_stored_workspace_with_the_shared_buffer_bundles() {
    let contest = Contest::stored_with_shared_buffer();
    contest.prints(RARE_BRANCH, "", "1\n-1\n3\n");
    contest.prints("io.print(1)?; std::process::exit(0)", "", "1\n");
    contest.prints("io.read::<u8>()?; library::loud(); Ok(())", "", "\n");
    let worker =
        "std::thread::spawn(|| { println!(\"2\"); std::process::exit(0) }).join().unwrap()";
    contest.prints(&format!("io.print(1)?; {worker}"), "", "1\n2\n");
    contest.bundle("io.print(1)?; library::loud(); Ok(())", "").fails().says(MIX);
}

#[test]
fn an_exit_that_nothing_flushes_for_is_refused() {
    let contest = Contest::stored();
    contest.bundle("io.print(1)?; std::process::exit(0)", "").fails().says(LOST);
    contest.prints("io.print(1)?; io.flush()?; std::process::exit(0)", "", "1\n");
}

#[test]
fn with_debug_a_stack_overflow_loses_nothing() {
    let contest = Contest::new();
    let dive = "fn dive(n: u64) -> u64 { std::hint::black_box(dive(n + 1)) + n }";
    for last in ["print!(\"2\")", "write!(io, \"2\")?"] {
        contest.write(&format!("io.print(1)?; {last}; io.print(dive(0))"), dive);
        assert_eq!(contest.sandbox.run("run --debug").fails().stdout, "1\n2");
    }
}

#[test]
fn a_long_text_is_not_copied() {
    let contest = Contest::new();
    contest.write("let text = \"x\".repeat(50 << 20); print!(\"a {text} b\"); Ok(())", "");
    let manifest =
        contest.sandbox.read(MANIFEST).replace("= 256", "= 75").replace("= 2\n", "= 60\n");
    contest.sandbox.write(MANIFEST, manifest);
    contest.sandbox.write(&format!("{SAMPLES}/1.in"), "");
    contest.sandbox.write(&format!("{SAMPLES}/1.out"), format!("a {} b", "x".repeat(50 << 20)));
    contest.sandbox.run("test").passes();
}

#[test]
fn the_templates_result_takes_any_error() {
    let body = "let at: Result<usize, usize> = [1, 3].binary_search(&io.read()?);
        io.print(format!(\"{at:?}\"))";
    Contest::new().prints(body, "", "Ok(0)\n");
}

#[test]
fn a_write_around_the_buffer_is_refused_at_its_place() {
    let contest = Contest::new();
    let library = "pub fn quiet() {}\npub fn loud() {\n    println!(\"x\")\n}\n\
                   pub fn to(out: &mut dyn std::io::Write) { writeln!(out).unwrap() }\n\
                   pub trait Shape { fn size(&self) -> u8; fn show(&self) { println!() } }\n\
                   impl Shape for u8 { fn size(&self) -> u8 { *self } }";
    contest.sandbox.write(LIBRARY, library);
    let refused = contest.bundle("println!(); library::loud(); Ok(())", "").fails();
    refused.says(&format!("lib.rs:3: {MIX}")).says("below the two macros").says("`--force`");
    contest.sandbox.run("bundle --force").passes().says(MIX);
    for around in [
        "std::println!()",
        "use std::io::{Write, stdout as out}; out().lock().write_all(b\"x\")?",
        "use std::io::Write; writeln!(std::io::BufWriter::new(std::io::stdout()))?",
        "library::to(&mut std::io::stdout())",
        "#[cfg(windows)] std::println!()",
    ] {
        let refused = contest.bundle(&format!("io.print(1)?; {around}; Ok(())"), "").fails();
        refused.says(&format!("main.rs:20: {MIX}")).says("write `io.print(..)?`");
    }
    for harmless in [
        "library::quiet(); eprintln!(\"println!\"); library::to(&mut Vec::new())",
        "#[cfg(not(ONLINE_JUDGE))] library::loud()",
        "const LOUD: bool = false; if LOUD || cfg!(debug_assertions) { std::println!(); library::loud() }",
        "(&1u8 as &dyn library::Shape).size()",
        "io.flush()?; library::loud()",
    ] {
        contest.bundle(&format!("io.print(1)?; {harmless}; Ok(())"), "").passes();
    }
    contest.bundle("io.read::<u8>()?; library::loud(); io.print(1)", "").passes();
    let later = "let say: &dyn Fn() = &|| println!(); io.flush()?; say(); library::loud(); Ok(())";
    contest.bundle(later, "").fails().says(MIX);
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
    let size = sandbox.run("bundle -o -").passes().stdout.len();
    assert!(size <= 8000, "{size}");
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
