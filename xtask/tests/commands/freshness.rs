//! What is judged is the code that is there, whatever the times of its files are.

use crate::{Outcome, SEED_PRINTER, Sandbox, package};

fn with_library(library: &str, value: &str) -> Sandbox {
    let solution = format!("mod part; fn main() {{ println!(\"{{}}\", {value} + part::N); }}");
    let sandbox = Sandbox::problem("[dependencies]\nlibrary.path = \"library\"", &solution);
    sandbox.write("src/part.rs", "pub const N: u8 = 0;");
    sandbox.write("library/Cargo.toml", package("library"));
    sandbox.write("library/src/lib.rs", "mod inner; pub use inner::*;");
    sandbox.write("library/src/inner.rs", library);
    sandbox.sample("1", "", "1");
    sandbox
}

#[test]
fn an_older_file_takes_the_place_of_any_source() {
    let sandbox = with_library("pub const N: u8 = 1;", "library::N");
    sandbox.write("examples/app_generator.rs", SEED_PRINTER);
    sandbox.write("examples/app_reference.rs", "fn main() { println!(\"1\") }");
    let put_back = |path, text: &str| {
        sandbox.write(path, text);
        sandbox.age(path, 3600);
    };
    sandbox.run("test").passes();
    sandbox.run("bundle").passes();
    put_back("library/src/inner.rs", "pub const N: u8 = 2; pub const M: u8 = 1;");
    sandbox.run("test").fails().prints("found    line 1: 2");
    put_back("src/part.rs", "pub const N: u8 = 5;");
    assert_eq!(sandbox.run("run").passes().stdout, "7\n");
    put_back("src/main.rs", "fn main() { println!(\"{}\", library::M) }");
    sandbox.run("stress --rounds 2").passes();
    sandbox.run("bundle").passes().says("1 sample passed");
}

#[test]
fn an_edit_of_the_solution_does_not_build_its_library_again() {
    let sandbox = with_library("pub const N: u8 = 1;", "library::N");
    sandbox.run("test").passes().says("Compiling library");
    assert!(!sandbox.run("test").passes().stderr.contains("Compiling"));
    sandbox.write("src/part.rs", "pub const N: u8 = 0; // edited");
    assert!(!sandbox.run("test").passes().says("Compiling app").stderr.contains("library"));
}

#[test]
fn two_workspaces_share_a_target_folder() {
    let right = with_library("pub const N: u8 = 1;", "library::N");
    let wrong = with_library("pub const M: u8 = 2;", "library::M");
    let run = |sandbox: &Sandbox, command| {
        Outcome::of(sandbox.command(command).env("CARGO_TARGET_DIR", right.path("target")))
    };
    for _ in 0..2 {
        run(&right, "test").passes();
        run(&wrong, "test").fails().prints("found    line 1: 2");
        run(&right, "bundle").passes();
        run(&wrong, "bundle").fails().says("found    line 1: 2");
    }
}

/// A solution that prints what its build script has read from `input`, plus the script's own constant.
fn with_script(declaration: &str, input: &str) -> Sandbox {
    let sandbox = Sandbox::problem("[dependencies]\nlibrary.path = \"library\"", "");
    sandbox.write("src/main.rs", "fn main() { println!(\"{}\", library::N) }");
    sandbox.write("library/Cargo.toml", package("library"));
    sandbox.write("library/src/lib.rs", "pub const N: &str = env!(\"N\");");
    let script = format!(
        "#[path = \"../part.rs\"] mod part;
        fn main() {{
            println!(\"{declaration}\");
            println!(\"cargo:rustc-env=N={{}}{{}}\", std::fs::read_to_string({input:?}).unwrap(), part::N);
        }}"
    );
    sandbox.write("library/build.rs", script);
    sandbox.write("part.rs", "pub const N: char = 'a';");
    sandbox.write(&format!("library/{input}"), "1");
    sandbox
}

#[test]
fn an_older_file_takes_the_place_of_any_input_of_a_build_script() {
    for (declaration, input) in [
        ("cargo:rerun-if-changed=../n.txt", "../n.txt"),
        ("cargo::rerun-if-changed=data", "data/deep/n.txt"),
        ("", "n.txt"),
    ] {
        let sandbox = with_script(declaration, input);
        let input = format!("library/{input}");
        let gives = |value: &str| {
            assert_eq!(sandbox.run("run").passes().stdout.trim(), value);
            sandbox.run("bundle --no-verify -o -").passes().prints(&format!("\"{value}\""));
        };
        gives("1a");
        assert!(!sandbox.run("run").passes().stderr.contains("Compiling"));
        sandbox.write(&input, "2");
        gives("2a");
        sandbox.write(&input, "3");
        sandbox.age(&input, 3600);
        gives("3a");
        sandbox.write("part.rs", "pub const N: char = 'b';");
        sandbox.age("part.rs", 3600);
        gives("3b");
    }
}

/// The compiler itself moves the file in, right after it has read the old one. It may then end the
/// whole build, as a watcher does.
#[test]
#[cfg(unix)]
fn a_file_that_is_moved_in_during_a_build_does_not_count_as_built() {
    use std::os::unix::process::CommandExt;
    for (source, ending) in [
        ("library/src/inner.rs", ""),
        ("far.txt", ""),
        ("far.txt", "kill -9 0"),
        ("library/src/inner.rs", "kill -9 0"),
    ] {
        let sandbox = with_library("", "library::N");
        let value = |n| format!("pub const N: u8 = {n};");
        sandbox.write("library/src/inner.rs", "include!(\"../../far.txt\");");
        sandbox.write(source, value(1));
        sandbox.write("wrong", value(2));
        sandbox.age("wrong", 3600);
        let swap =
            format!("case \"$*\" in *src/main.rs*) mv wrong {source} && {{ :; {ending}\n}};; esac");
        sandbox.script("wrapper", &format!("{swap} 2>/dev/null\nexec \"$@\""));
        let test = || {
            let mut command = sandbox.command("test");
            command.env("RUSTC_WRAPPER", sandbox.path("wrapper")).process_group(0);
            command
        };
        test().output().unwrap();
        assert!(!sandbox.path("wrong").exists());
        Outcome::of(&mut test()).fails().prints("found    line 1: 2");
    }
}

/// The first run's cargo has let go of its lock, and is slow to end. Meanwhile a second run builds.
#[test]
#[cfg(unix)]
fn two_runs_at_once_each_get_their_own_program() {
    let sandbox = Sandbox::empty();
    sandbox.write("Cargo.toml", "[workspace]\nresolver = \"2\"\nmembers = [\"one\", \"two\"]");
    for name in ["one", "two"] {
        sandbox.write(&format!("{name}/Cargo.toml"), package(name));
        let solution = format!("fn main() {{ print!(\"{name} {{}}\", cfg!(debug_assertions)) }}");
        sandbox.write(&format!("{name}/src/bin/a.rs"), solution);
    }
    let linger = "touch built; for _ in $(seq 30); do [ -e second ] || sleep 0.1; done";
    sandbox.script(
        "slow",
        &format!("'{}' \"$@\" || exit\n[ $1 != rustc ] || {{ {linger}; }}", env!("CARGO")),
    );
    for (second, printed) in
        [("two/Cargo.toml", "two false"), ("one/Cargo.toml --debug", "one true")]
    {
        let run = |arguments: &str| sandbox.command(&format!("run a --manifest-path {arguments}"));
        Outcome::of(&mut run(second)).passes();
        std::thread::scope(|scope| {
            let first = scope
                .spawn(|| Outcome::of(run("one/Cargo.toml").env("CARGO", sandbox.path("slow"))));
            sandbox.await_file("built");
            assert_eq!(Outcome::of(&mut run(second)).passes().stdout, printed);
            sandbox.write("second", "");
            assert_eq!(first.join().unwrap().passes().stdout, "one false");
        });
        ["built", "second"].iter().for_each(|it| std::fs::remove_file(sandbox.path(it)).unwrap());
    }
}

/// The stand-in for cargo keeps a build script's output where no cargo has it.
#[test]
#[cfg(unix)]
fn a_build_script_whose_inputs_cannot_be_told_is_run_again() {
    let sandbox = with_script("cargo:rerun-if-changed=../n.txt", "../n.txt");
    sandbox.script(
        "bin/elsewhere",
        &format!(
            r#"move() {{ find target -type f -name $1 -execdir mv $1 $2 ';' 2>/dev/null; }}
            move hidden output; '{}' "$@"; status=$?; move output hidden; exit $status"#,
            env!("CARGO")
        ),
    );
    for value in ["1", "2"] {
        sandbox.write("n.txt", value);
        sandbox.age("n.txt", 3600);
        let mut bundle = sandbox.command("bundle --no-verify -o -");
        bundle.env("CARGO", sandbox.path("bin/elsewhere"));
        crate::Outcome::of(&mut bundle).passes().prints(&format!("\"{value}a\""));
    }
}
