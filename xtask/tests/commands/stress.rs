use crate::{ECHO, Sandbox};

const GENERATOR: &str =
    "fn main() { println!(\"{}\", std::env::args().nth(1).unwrap().parse::<u64>().unwrap() * 3); }";

#[test]
fn a_planted_bug_is_found_and_saved() {
    let sandbox =
        Sandbox::problem("", &ECHO.replace("unwrap()", "unwrap().replace(\"21\", \"12\")"));
    sandbox
        .run("stress P1")
        .fails()
        .says("finish examples/app_generator.rs and examples/app_reference.rs");
    sandbox.write("examples/app_generator.rs", GENERATOR);
    sandbox.write("examples/app_reference.rs", ECHO);
    sandbox.run("stress P1 --rounds 6").passes().prints("no difference in 6 rounds");
    sandbox.run("stress P1 --seed 8 --seconds 0").passes().prints("no difference in 1 round");

    sandbox.sample("stress-7", "mine\n", "mine\n");
    sandbox
        .run("stress P1")
        .fails()
        .prints("WA   seed 7")
        .prints("input:\n      21\n")
        .says("samples/stress-7-again.in");
    assert_eq!(sandbox.read("samples/stress-7.in"), "mine\n");
    assert_eq!(sandbox.read("samples/stress-7-again.out"), "21\n");
    sandbox.run("stress P1 --seed 7").fails().says("samples/stress-7-again.in");
    sandbox.run("test").fails().prints("WA   stress-7-again");
}

#[test]
fn a_reference_that_fails_is_not_the_solutions_fault() {
    let sandbox = Sandbox::problem("", ECHO);
    sandbox.write("examples/generator.rs", GENERATOR);
    sandbox.write("examples/reference.rs", "fn main() { panic!(\"too hard\") }");
    sandbox.run("stress P1").fails().says("the reference failed with seed 1").says("too hard");
    assert_eq!(sandbox.read("target/stress/P1/stress-1.in"), "3\n");
    assert!(!sandbox.path("samples").exists());
}

#[test]
fn a_checker_needs_no_reference() {
    let sandbox = Sandbox::problem("checker = \"small\"", ECHO);
    sandbox.write(
        "examples/small.rs",
        r#"fn main() {
        let output = std::fs::read_to_string(std::env::args().nth(2).unwrap()).unwrap();
        std::process::exit(if output.trim().parse::<u8>().unwrap() < 10 { 0 } else { 1 });
    }"#,
    );
    sandbox.run("stress").fails().says("had no generator: finish examples/app_generator.rs,");
    sandbox.write("examples/app_generator.rs", GENERATOR);
    sandbox.run("stress").fails().prints("WA   seed 4").says("samples/stress-4.in");
    sandbox.run("test").fails().prints("WA   stress-4");
    let broken = sandbox.run("stress --seed 100").fails().prints("input:\n      300\n");
    broken.says("the checker failed with seed 100; the input is kept as target/stress/P1/");
}

#[test]
fn the_lowest_failing_seed_is_reported_although_a_later_one_fails_sooner() {
    let slow_at_nine = r#"fn main() {
        let input = std::io::read_to_string(std::io::stdin()).unwrap();
        match input.trim().parse().unwrap() {
            ..9 => print!("{input}"),
            9 => std::thread::sleep(std::time::Duration::from_millis(500)),
            _ => {}
        }
    }"#;
    let sandbox = Sandbox::problem("", slow_at_nine);
    sandbox.write("examples/generator.rs", GENERATOR);
    sandbox.write("examples/reference.rs", ECHO);
    sandbox.run("stress").fails().says("P1 fails with seed 3;");
    let saved = Vec::from_iter(sandbox.files().into_iter().filter(|it| it.starts_with("samples/")));
    assert_eq!(saved, ["samples/stress-3.in", "samples/stress-3.out"]);
    assert_eq!(sandbox.read("samples/stress-3.in"), "9\n");
}

#[test]
#[cfg(unix)]
fn the_generator_and_the_reference_may_be_any_program() {
    let keys = "generator = \"tools/make.sh\"\nreference = \"slow.sh\"";
    let sandbox = Sandbox::problem(keys, ECHO);
    sandbox.script("tools/make.sh", "echo $(($1 * 3))");
    sandbox.run("stress").fails().says("the reference `slow.sh` is neither an example");
    sandbox.script("slow.sh", "sed s/21/12/");
    sandbox.run("stress").fails().prints("WA   seed 7").prints("expected line 1: 12");
}

#[test]
fn a_generator_that_shows_nothing_is_a_failure() {
    let sandbox = Sandbox::problem("", ECHO);
    sandbox.write("examples/reference.rs", ECHO);
    sandbox.write("examples/generator.rs", "fn main() { eprintln!(\"1\") }");
    sandbox.run("stress").fails().says("the generator printed nothing with seed 1");
    sandbox.write("examples/generator.rs", "fn main() { println!(\"1\") }");
    sandbox.run("stress --rounds 5").fails().says("`generator` prints the same for every seed");
    sandbox.write("examples/generator.rs", GENERATOR.replace("* 3", "/ 50"));
    sandbox.run("stress --rounds 5").passes().prints("no difference in 5 rounds");
}

#[test]
fn the_shortest_failure_of_the_next_hundred_seeds_is_kept() {
    // Each input is shorter than the one before it, and those of seeds such as 5 and 105 fail.
    let generator = r#"fn main() {
        let seed: usize = std::env::args().nth(1).unwrap().parse().unwrap();
        println!("{}{}", seed % 10, "x".repeat(200 - seed));
    }"#;
    let sandbox = Sandbox::problem("", &ECHO.replace("unwrap()", "unwrap().replace('5', \"\")"));
    sandbox.write("examples/generator.rs", generator);
    sandbox.write("examples/reference.rs", ECHO);
    sandbox.run("stress --rounds 10").fails().prints("WA   seed 105").says("with seed 105;");
    let saved = ["in", "out"].map(|it| sandbox.read(&format!("samples/stress-105.{it}")));
    assert_eq!(saved, [0; 2].map(|_| format!("5{}\n", "x".repeat(95))));
    sandbox.run("stress --seed 5 --rounds 1").fails().says("with seed 5;");
}
