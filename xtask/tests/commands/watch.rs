use crate::{Running, Sandbox, package};

/// A solution that prints a library's constant.
fn with_library() -> Sandbox {
    let sandbox = Sandbox::problem(
        "[dependencies]\nalgo = { path = \"algo\" }",
        "fn main() { println!(\"{}\", algo::N); }",
    );
    sandbox.write("algo/Cargo.toml", package("algo"));
    sandbox.write("algo/src/lib.rs", "pub const N: &str = \"a\";");
    sandbox.sample("1", "", "a");
    sandbox
}

#[test]
fn test_follows_the_solution_a_library_the_manifest_and_the_samples() {
    let sandbox = with_library();
    let mut running = Running::start(sandbox.command("test --watch"));
    assert!(running.until("Watching").contains("1 of 1 passed"));
    let manifest = sandbox.read("Cargo.toml");
    for (path, text, result) in [
        ("algo/src/lib.rs", "pub const N: &str = \"A\"; // edited", "0 of 1 passed"),
        ("Cargo.toml", "[broken", "cannot read the workspace"),
        ("Cargo.toml", &manifest.replace("[dep", "ignore-case = true\n[dep"), "1 of 1 passed"),
        ("samples/2.in", "", "1 of 2 passed"),
        ("src/main.rs", "fn main() {", "does not compile"),
        ("src/main.rs", "fn main() { println!(\"a\") }", "1 of 2 passed"),
    ] {
        sandbox.write(path, text);
        let said = running.until("Watching");
        assert!(said.contains(&format!("Changed {path}")) && said.contains(result), "{said}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn the_clipboard_has_the_latest_bundle_that_passed() {
    let sandbox = with_library();
    sandbox.write("src/main.rs", "fn main() { print!(include_str!(\"../note.txt\")) }");
    sandbox.write("note.txt", "a");
    let mut command = sandbox.command("bundle --watch --copy -o out.rs");
    sandbox.mock_clipboard(&mut command);
    let mut running = Running::start(command);
    assert!(running.until("Watching").contains("Copied"));
    let first = sandbox.read("copied");

    sandbox.write("note.txt", "wrong");
    let said = running.until("Watching");
    assert!(said.contains("Changed note.txt") && said.contains("stale: do not paste"), "{said}");
    assert_eq!(sandbox.read("copied"), first);

    sandbox.write("samples/1.out", "wrong");
    let said = running.until("Watching");
    assert!(said.contains("Changed samples/1.out") && said.contains("Copied"), "{said}");
    assert!(sandbox.read("copied").contains("wrong"));
}

#[test]
fn a_save_ends_the_round_and_all_that_it_has_started() {
    let never_ends = "fn main() { std::fs::write(concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/begun\"), \"\").unwrap(); \
                      loop { std::thread::park() } }";
    // A build script holds cargo's lock, which the next round needs.
    for (command, path, ending) in [
        ("bundle --watch", "build.rs", "1 sample passed"),
        ("test --watch", "src/main.rs", "1 of 1 passed"),
    ] {
        let sandbox = Sandbox::problem("time-limit-seconds = 600", "fn main() {}");
        sandbox.sample("1", "", "");
        sandbox.write(path, never_ends);
        let mut running = Running::start(sandbox.command(command));
        sandbox.await_file("begun");
        sandbox.write(path, "fn main() {}");
        let said = running.until("Watching");
        assert!(said.contains(&format!("Changed {path}")) && said.contains(ending), "{said}");
    }
}

#[test]
fn no_round_outlives_the_command() {
    let sandbox = with_library();
    let mut running = Running::start(sandbox.command("test --watch"));
    running.until("Watching");
    running.child.kill().unwrap();
    // The output ends when the last process that has it is gone.
    let end = running.lines.recv_timeout(std::time::Duration::from_secs(300));
    assert_eq!(end, Err(std::sync::mpsc::RecvTimeoutError::Disconnected));
}

#[test]
fn with_nothing_to_watch_it_fails() {
    with_library().run("test P2 --watch").fails().says("no problem has the id `P2`");
}

#[test]
#[cfg(target_os = "linux")]
fn one_watcher_serves_a_whole_round() {
    let sandbox = Sandbox::empty();
    sandbox.run("init").passes();
    let mut command = sandbox.command("bundle --watch --copy");
    sandbox.mock_clipboard(&mut command);
    let mut running = Running::start(command);
    running.until("Watching");
    let mut solve = |package: &str, id: &str, text: &str| {
        let solution = format!("fn main() {{ println!(\"{text}\") }}");
        sandbox.write(&format!("crates/problems/{package}/src/main.rs"), solution);
        let said = running.until(&format!("Copied {id}, to the clipboard"));
        assert_eq!(said.matches("Copied").count(), 1, "{said}");
        assert!(sandbox.read("copied").contains(text));
        running.until("Watching");
    };
    sandbox.run("new 7A 7B").passes();
    solve("cf-7b", "7B", "second");
    solve("cf-7a", "7A", "first");
    solve("cf-7b", "7B", "mended");

    // A problem that is only made does not take the clipboard.
    sandbox.run("new 7C").passes();
    assert!(running.until("Copied").contains("Copied 7B"));
    sandbox.write("crates/problems/cf-7c/src/main.rs", "fn main() {}");
    running.until("Copied 7C");
}

#[test]
fn a_bare_test_runs_all_problems_and_then_the_one_that_is_saved() {
    let sandbox = Sandbox::empty();
    sandbox.write("Cargo.toml", package("app"));
    sandbox.write("src/main.rs", crate::ECHO);
    sandbox.run("new 7A 7B").passes();
    for path in
        ["cf-7a/samples/1.in", "cf-7a/samples/1.out", "cf-7b/samples/1.in", "cf-7b/samples/1.out"]
    {
        sandbox.write(&format!("crates/problems/{path}"), "1");
    }
    let mut running = Running::start(sandbox.command("test --watch"));
    assert!(running.until("Watching").contains("all 2 problems passed"));
    sandbox.write("crates/problems/cf-7a/src/main.rs", "fn main() {}");
    let said = running.until("Watching");
    assert!(said.contains("7A: 0 of 1 passed") && !said.contains("7B"), "{said}");
}

/// A workspace from `init`, with the problems 7A, 7B and 7C.
fn contest() -> Sandbox {
    let sandbox = Sandbox::empty();
    sandbox.run("init").passes();
    sandbox.run("new 7A 7B 7C").passes();
    sandbox
}

fn solve(sandbox: &Sandbox, letter: char, value: &str) {
    let solution = format!("fn main() {{ println!(\"{{}}\", {value}) }}");
    sandbox.write(&format!("crates/problems/cf-7{letter}/src/main.rs"), solution);
}

/// Waits for the end of a round after which each of these files has its text.
fn until_bundled(running: &mut Running, sandbox: &Sandbox, bundles: &[(&str, &str)]) {
    let has = |(path, text): &(&str, &str)| {
        std::fs::read_to_string(sandbox.path(path)).is_ok_and(|it| it.contains(text))
    };
    while (running.until("Watching"), !bundles.iter().all(has)).1 {}
}

#[test]
#[cfg(target_os = "linux")]
fn every_saved_solution_is_bundled_and_the_last_is_copied() {
    let sandbox = contest();
    let mut command = sandbox.command("bundle --watch --copy");
    sandbox.mock_clipboard(&mut command);
    let mut running = Running::start(command);
    running.until("Watching");
    let [a, b] = ["target/bundle/7A.rs", "target/bundle/7B.rs"];

    solve(&sandbox, 'b', "2001");
    sandbox.age("crates/problems/cf-7b/src/main.rs", 1);
    solve(&sandbox, 'a', "1001");
    until_bundled(&mut running, &sandbox, &[(a, "1001"), (b, "2001"), ("copied", "1001")]);

    solve(&sandbox, 'a', "1002");
    running.until("Taking 7A");
    solve(&sandbox, 'b', "2002");
    until_bundled(&mut running, &sandbox, &[(a, "1002"), (b, "2002"), ("copied", "2002")]);
}

#[test]
#[cfg(target_os = "linux")]
fn the_problem_whose_file_was_saved_is_handed_over() {
    let sandbox = contest();
    let path = |name: &str| format!("crates/problems/cf-7a/{name}");
    sandbox.write(&path("src/main.rs"), "mod part; fn main() { println!(\"1\") }");
    sandbox.write(&path("src/part.rs"), "");
    let mut command = sandbox.command("bundle --watch --copy");
    sandbox.mock_clipboard(&mut command);
    let mut running = Running::start(command);
    running.until("Watching");
    let manifest = sandbox.read(&path("Cargo.toml")) + "# Saved.";
    for (file, text) in [("Cargo.toml", &*manifest), ("samples/1.in", ""), ("src/part.rs", "\n")] {
        solve(&sandbox, 'b', "2");
        running.until("Copied 7B");
        running.until("Watching");
        sandbox.write(&path(file), text);
        assert!(running.until("Copied").contains("Copied 7A"), "{file}");
        running.until("Watching");
    }

    // The samples of a new problem come after its crate.
    sandbox.run("new 7D").passes();
    while !running.until("Watching").contains("Copied") {}
    sandbox.write("crates/problems/cf-7d/samples/1.in", "");
    running.until("cf-7d/samples/1.in");
    assert!(running.until("Copied").contains("Copied 7A"));
}

#[test]
fn a_build_script_that_rewrites_a_module_starts_no_round() {
    let same = r#"fn main() { std::fs::write("src/made.rs", "pub const N: u8 = 1;").unwrap() }"#;
    let changing = r#"fn main() {
        let text = format!("pub const N: u8 = 1; // {}", std::process::id());
        std::fs::write("src/made.rs", text).unwrap()
    }"#;
    for (command, script) in
        [("bundle", same), ("test", same), ("bundle", changing), ("test", changing)]
    {
        let sandbox =
            Sandbox::problem("", "mod made; mod own; fn main() { println!(\"{}\", own::N) }");
        sandbox.write("build.rs", script);
        sandbox.write("src/made.rs", "");
        sandbox.write("src/own.rs", "pub use crate::made::N;");
        sandbox.sample("1", "", "1");
        let mut running = Running::start(sandbox.command(&format!("{command} --watch")));
        assert!(!running.until("Watching").contains("Changed"));
        for value in [2, 1] {
            sandbox.write("src/own.rs", format!("pub const N: u8 = {value} * crate::made::N;"));
            let said = running.until("Watching");
            assert_eq!(said.matches("Changed").count(), 1, "{said}");
            assert!(
                said.contains("Changed src/own.rs") && said.contains("WA") == (value == 2),
                "{said}"
            );
        }
    }
}

#[test]
fn no_bundle_keeps_an_old_library() {
    for command in ["bundle --watch", "bundle 7A --watch"] {
        let sandbox = contest();
        let library = |text: &str| sandbox.write("crates/library/src/lib.rs", text);
        library("pub const N: u16 = 1001;");
        sandbox.write("crates/problems/cf-7c/Cargo.toml", package("cf-7c"));
        solve(&sandbox, 'c', "3");
        solve(&sandbox, 'b', "library::N");
        sandbox.run("bundle cf-7c").passes();
        sandbox.run("bundle 7B").passes();
        solve(&sandbox, 'a', "library::N");
        sandbox.write("target/bundle/unknown.rs", sandbox.read("target/bundle/7B.rs"));
        sandbox.write("target/bundle/notes.txt", "mine");
        let shelved = || {
            let files = sandbox.files().into_iter();
            Vec::from_iter(
                files.filter_map(|it| it.strip_prefix("target/bundle/").map(String::from)),
            )
        };
        let mut running = Running::start(sandbox.command(command));
        running.until("Watching");
        assert_eq!(shelved(), ["7A.rs", "7B.rs", "cf-7c.rs", "notes.txt"]);

        library("pub const N: u16 = 1002;");
        until_bundled(&mut running, &sandbox, &[("target/bundle/7A.rs", "1002")]);
        assert_eq!(shelved(), ["7A.rs", "cf-7c.rs", "notes.txt"]);
        assert!(sandbox.read("target/stale/7B.rs").contains("1001"));

        library("pub const N: u16 = broken;");
        running.until("does not compile");
        running.until("Watching");
        assert_eq!(shelved(), ["cf-7c.rs", "notes.txt"]);

        // The workspace's manifest can choose another library, or other features.
        sandbox.write("Cargo.toml", sandbox.read("Cargo.toml") + "[workspace.dependencies]");
        running.until("cf-7c.rs: Cargo.toml has changed");
    }
}

#[test]
fn a_build_scripts_input_cargos_settings_and_a_far_module_are_followed() {
    let script = r#"fn main() {
        println!("cargo:rustc-env=A={}", std::fs::read_to_string("a.txt").unwrap());
    }"#;
    let declaring = script.replace("{\n", "{ println!(\"cargo:rerun-if-changed=a.txt\");");
    for (command, script) in [("test", script), ("bundle", &declaring)] {
        let sandbox = Sandbox::empty();
        sandbox.write("app/Cargo.toml", package("app") + "[workspace]");
        sandbox.write("app/build.rs", script);
        let solution = "#[path = \"../../far.rs\"] mod far;
            fn main() { println!(\"{}{}{}\", env!(\"A\"), env!(\"B\"), far::C) }";
        sandbox.write("app/src/main.rs", solution);
        sandbox.write("app/samples/1.in", "");
        sandbox.write("app/samples/1.out", "never");
        sandbox.write(".cargo/config.toml", "env.B = \"b\"");
        sandbox.write("app/a.txt", "a");
        sandbox.write("far.rs", "pub const C: char = (");
        let arguments = format!("{command} --watch --manifest-path app/Cargo.toml");
        let mut running = Running::start(sandbox.command(&arguments));
        assert!(running.until("Watching").contains("does not compile"));
        for (path, text, printed) in [
            ("far.rs", "pub const C: char = 'c';", "abc"),
            ("app/a.txt", "A", "Abc"),
            (".cargo/config.toml", "env.B = \"B\"", "ABc"),
        ] {
            sandbox.write(path, text);
            running.until(&format!("found    line 1: {printed}"));
            running.until("Watching");
        }
    }
}

/// Cargo itself saves the manifest, right after it has read it for the first time.
#[test]
#[cfg(unix)]
fn a_save_during_the_first_round_is_seen() {
    let sandbox = Sandbox::problem("", crate::ECHO);
    sandbox.sample("1", "yes", "YES");
    let save =
        "[ -e saved ] || { sleep 0.1; touch saved; echo 'ignore-case = true' >> Cargo.toml; }";
    sandbox.script("cargo", &format!("'{}' \"$@\" || exit\n{save}", env!("CARGO")));
    let mut command = sandbox.command("test --watch");
    command.env("CARGO", sandbox.path("cargo"));
    assert!(Running::start(command).until("Watching").contains("1 of 1 passed"));
}
