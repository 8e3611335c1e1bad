//! Which problem a command means.

use crate::{Outcome, Sandbox, package};

fn printing(text: &str) -> String {
    format!("fn main() {{ println!(\"{text}\"); }}")
}

#[test]
fn the_folder_decides_between_namesakes() {
    let sandbox = Sandbox::empty();
    sandbox.write("Cargo.toml", "[workspace]\nresolver = \"2\"\nmembers = [\"one\", \"two\"]");
    for name in ["one", "two"] {
        sandbox.write(&format!("{name}/Cargo.toml"), package(name) + "[package.metadata.problem]");
        sandbox.write(&format!("{name}/src/bin/a.rs"), printing(name));
        sandbox.write(&format!("{name}/samples/1.in"), "");
        sandbox.write(&format!("{name}/samples/1.out"), name);
    }
    let within =
        |dir, command| Outcome::of(sandbox.command(command).current_dir(sandbox.path(dir)));
    for command in ["test a", "run a", "stress a", "bundle a"] {
        sandbox.run(command).fails().says("both one and two have the id `a`");
    }
    sandbox.run("test .").fails().says("give a problem's id");
    within("one/src", "test").passes().prints("all 2 problems passed");
    assert!(!within("one/src", "test .").passes().prints("1 of 1").stdout.contains("all 2"));
    within("two", "run").passes().prints("two");
    sandbox.run("run a --manifest-path one/Cargo.toml").passes().prints("one");
    for name in ["one", "two"] {
        within(name, "bundle --no-verify").passes();
    }
    assert!(sandbox.read("target/bundle/one/a.rs").contains("\"one\""));
    assert!(sandbox.read("target/bundle/two/a.rs").contains("\"two\""));
}

#[test]
fn each_binary_has_its_own_settings_samples_and_generator() {
    let sandbox = Sandbox::problem(
        "title = \"First\"\n[package.metadata.problem.bin.b]\nid = \"B2\"\nignore-case = true",
        &printing("first"),
    );
    sandbox.sample("1", "", "first");
    sandbox.sample("b/1", "", "SECOND");
    sandbox.write("src/bin/b.rs", printing("second"));
    sandbox.write("src/bin/c.rs", printing("first"));
    sandbox.run("list").passes().prints("P1  First").prints("B2");
    assert!(!sandbox.run("test").passes().prints("all 2 problems").stderr.contains("warning"));
    Outcome::of(sandbox.command("run").current_dir(sandbox.path("samples/b"))).prints("second");
    sandbox.run("test c").fails().says("c has no samples: put NAME.in and NAME.out in samples/c");

    sandbox.write("examples/app_generator.rs", crate::SEED_PRINTER);
    sandbox.write("examples/reference.rs", crate::ECHO);
    sandbox
        .run("stress b")
        .fails()
        .says("finish examples/b_generator.rs and examples/b_reference.rs");
    sandbox.run("stress b").fails().says("the generator failed").says("in this problem's format");
    assert_eq!(sandbox.path("samples/b").read_dir().unwrap().count(), 2);
}

#[test]
fn samples_that_could_be_any_binarys_are_nobodys() {
    let sandbox = Sandbox::empty();
    sandbox.write(
        "Cargo.toml",
        package("app")
            + "[workspace]\n[package.metadata.problem]\nid = \"X\"\nmemory-limit-mb = 99",
    );
    sandbox.write("src/bin/a.rs", printing("a"));
    sandbox.write("src/bin/b.rs", printing("b"));
    sandbox.sample("1", "", "a");
    assert_eq!(sandbox.run("list").passes().stdout.matches("99 MB").count(), 2);
    sandbox
        .run("bundle b")
        .passes()
        .says("the cases in samples are not used")
        .says("only compiled");
    assert!(!sandbox.run("run").fails().says("there are: a, b").stderr.contains("--bin"));
}

#[test]
fn a_letter_is_of_the_contest_that_was_made_or_edited_last() {
    let sandbox = Sandbox::empty();
    sandbox.write("Cargo.toml", "[workspace]\nresolver = \"2\"");
    sandbox.run("new 7A 7B 7C 8A 8B hello").passes();
    let solution = |package| format!("crates/problems/{package}/src/main.rs");
    for (package, seconds) in
        [("cf-7a", 50), ("cf-7b", 50), ("cf-7c", 50), ("cf-8a", 40), ("cf-8b", 30)]
    {
        sandbox.write(&solution(package), printing(package));
        sandbox.age(&solution(package), seconds);
    }
    sandbox.run("run a").passes().says("Taking 8A for a").prints("cf-8a");
    sandbox.run("run C").fails().says("the last contest, 8, has no problem C; it has: A, B");
    sandbox.age(&solution("cf-7c"), 20);
    sandbox.run("run A").passes().says("Taking 7A for A").prints("cf-7a");

    sandbox.run("new A").passes();
    sandbox.write(&solution("problem-a"), printing("exact"));
    assert!(!sandbox.run("run A").passes().prints("exact").stderr.contains("Taking"));
}

#[test]
fn an_unknown_id_lists_the_nearest() {
    let sandbox = Sandbox::empty();
    sandbox.write("Cargo.toml", "[workspace]\nresolver = \"2\"");
    let ids = String::from_iter((100..130).map(|number| format!(" {number}A")));
    sandbox.run(&format!("new{ids} 2050C")).passes();
    let said = sandbox.run("test 2005c").fails().says("the nearest are: 2050C, ").stderr;
    assert_eq!(said.matches(", ").count(), 7, "{said}");
    assert_eq!(sandbox.run("bundle").fails().stderr.matches(", ").count(), 7);
}

#[test]
fn an_example_with_a_table_is_a_problem_too() {
    let sandbox = Sandbox::problem("[package.metadata.problem.bin.sum]\nid = \"P2\"", crate::ECHO);
    sandbox.write("examples/sum.rs", "fn main() {}");
    sandbox.write("examples/helper.rs", "fn main() {}");
    sandbox.sample("1", "1", "1");
    sandbox.sample("sum/1", "1", "1");
    assert_eq!(
        sandbox.run("list").passes().prints("\nP1 ").prints("\nP2 ").stdout.lines().count(),
        3
    );
    sandbox.run("test").fails().prints("P1: 1 of 1").prints("P2: 0 of 1").says("1 of 2 problems");
    sandbox.run("test P2").fails().prints("P2: 0 of 1");
    sandbox.run("bundle").passes().says("target/bundle/P1.rs");
    sandbox.run("bundle P2 --no-verify -o -").passes().prints("`ninebit bundle --example sum`");
}

#[test]
fn a_solutions_source_file_is_an_id_from_any_folder() {
    let sandbox = Sandbox::empty();
    sandbox.write("cp/Cargo.toml", package("app") + "[workspace]");
    sandbox.write("cp/src/bin/a.rs", "fn main() { print!(\"a\") }");
    sandbox.write("cp/src/bin/b/main.rs", "mod part; fn main() { print!(\"b\") }");
    sandbox.write("cp/src/bin/b/part.rs", "");
    sandbox.write("cp/src/stray.rs", "");
    assert_eq!(sandbox.run("run cp/src/bin/a.rs").passes().stdout, "a");
    assert_eq!(sandbox.run("run ./cp/src/bin/b/part.rs").passes().stdout, "b");
    let mut whole_path = sandbox.command("bundle");
    whole_path.arg(sandbox.path("cp/src/bin/b/main.rs")).current_dir(sandbox.path("cp/src"));
    Outcome::of(&mut whole_path).passes().says("bundle/b.rs");
    sandbox
        .run("test cp/src/stray.rs")
        .fails()
        .says("stray.rs is no solution's file; there are: a, b");
    sandbox.run("test cp/src/gone.rs").fails().says("cannot find cp/src/gone.rs");
}
