use crate::{ECHO, Outcome, Running, Sandbox, package};
use std::process::Command;

const BUNDLE: &str = "target/bundle/P1.rs";

/// A solution that prints a library's constant, which a proc macro makes.
fn layered() -> Sandbox {
    let sandbox = Sandbox::problem(
        "[dependencies]\nalgo = { path = \"algo\" }",
        "fn main() { println!(\"{}\", algo::N); }",
    );
    sandbox.write(
        "algo/Cargo.toml",
        package("algo") + "[dependencies]\nmaker = { path = \"../maker\" }",
    );
    sandbox.write("algo/src/lib.rs", "mod part;\npub use part::N;\npub fn spare() {}");
    sandbox.write("algo/src/part.rs", "pub const N: u8 = maker::number!();");
    sandbox.write(
        "maker/Cargo.toml",
        package("maker")
            + "[lib]\nproc-macro = true\n[dependencies]\nhelp = { path = \"../help\" }",
    );
    sandbox.write("maker/src/lib.rs", macro_returning("help::TEXT"));
    sandbox.write("help/Cargo.toml", package("help"));
    sandbox.write("help/src/lib.rs", "pub const TEXT: &str = \"11\";");
    sandbox
}

fn macro_returning(text: &str) -> String {
    format!(
        "#[proc_macro]\npub fn number(_: proc_macro::TokenStream) -> proc_macro::TokenStream {{ str::parse({text}).unwrap() }}"
    )
}

#[test]
fn the_same_sources_give_the_same_bytes_from_anywhere() {
    let sandbox = layered();
    let twin = layered();
    sandbox.sample("1", "", "11");
    Outcome::of(sandbox.command("bundle p1").current_dir(sandbox.path("algo/src")))
        .passes()
        .says("1 sample passed");
    let elsewhere = Outcome::of(
        twin.command("bundle --offline --no-verify -o -")
            .env("CARGO_TARGET_DIR", twin.path("other target")),
    );
    assert_eq!(elsewhere.passes().says("not verified").stdout, sandbox.read(BUNDLE));
    assert!(!twin.path("target").exists() && !sandbox.read(BUNDLE).contains("spare"));
    sandbox.run("bundle --no-prune -o -").passes().prints("pub fn spare()");
    sandbox.run("bundle P2").fails().says("there are: P1");
}

#[test]
fn the_log_tells_each_run_and_draft_and_keeps_their_files() {
    let sandbox = layered();
    sandbox.write(
        "algo/src/part.rs",
        "#[derive(Hash)] pub struct Number; pub const N: Number = Number;",
    );
    sandbox.write("src/main.rs", "fn take(_: impl std::hash::Hash) {} fn main() { take(algo::N) }");
    let log = Outcome::of(sandbox.command("bundle").env("NINEBIT_LOG", "1")).passes();
    let log = log.says(" s] rustc-1: `").says("`algo` to study it with").says("the draft, with -O");
    log.says("the plan fails: MissingImpls").says("`Hash for Number` at");

    let logged = sandbox.read(BUNDLE);
    assert!(!sandbox.run("bundle").passes().stderr.contains(" s] "));
    assert_eq!(sandbox.read(BUNDLE), logged);
    let kept = |name: &str| sandbox.files().iter().filter(|path| path.contains(name)).count();
    // Each of the two drafts, and its libraries alone.
    assert_eq!((kept("/draft-"), kept("/rustc-1.txt")), (4, 1));
}

#[test]
fn every_edit_reaches_the_next_bundle() {
    let sandbox = layered();
    sandbox.run("bundle -o -").passes().prints("= 11;");
    sandbox.write("help/src/lib.rs", "pub const TEXT: &str = \"22\";");
    sandbox.run("bundle -o -").passes().prints("= 22;");
    sandbox.write("maker/src/lib.rs", macro_returning("\"33\""));
    sandbox.run("bundle -o -").passes().prints("= 33;");
    sandbox.write("algo/src/part.rs", "pub const N: u8 = 44;");
    sandbox.run("bundle -o -").passes().prints("= 44;");
}

#[test]
fn so_does_an_edit_to_a_file_that_only_a_proc_macro_reads() {
    let sandbox = layered();
    let path = r#"std::env::var("CARGO_MANIFEST_DIR").unwrap() + "/number.txt""#;
    let reading = macro_returning(&format!("&std::fs::read_to_string({path}).unwrap()"));
    sandbox.write("maker/src/lib.rs", reading);
    sandbox
        .write("algo/build.rs", r#"fn main() { println!("cargo:rerun-if-changed=number.txt"); }"#);
    for number in ["11", "22"] {
        sandbox.write("algo/number.txt", number);
        sandbox.run("bundle -o -").passes().prints(&format!("= {number};"));
    }
}

#[test]
fn so_does_an_edit_to_a_file_that_only_the_judge_reads() {
    let sandbox = layered();
    let judged = "#[cfg(ONLINE_JUDGE)] mod part;\n#[cfg(ONLINE_JUDGE)] pub use part::N;";
    sandbox.write(
        "algo/src/lib.rs",
        format!("{judged}\n#[cfg(not(ONLINE_JUDGE))] pub const N: u8 = 0;"),
    );
    for number in ["11", "22"] {
        sandbox.write("algo/src/part.rs", format!("pub static N: u8 = {number};"));
        sandbox.run("bundle --judge codeforces -o -").passes().prints(&format!("= {number};"));
    }
}

#[test]
fn a_variable_of_this_machine_goes_into_the_bundle_only_by_force() {
    let sandbox =
        Sandbox::problem("", r#"fn main() { println!("{:?}", option_env!("AT_HOME")); }"#);
    sandbox.run("bundle -o -").passes().prints(r#"option_env!("AT_HOME")"#);
    let at_home = |arguments| Outcome::of(sandbox.command(arguments).env("AT_HOME", "1"));
    at_home("bundle -o -").fails().says("main.rs:1: `AT_HOME` is set here");
    at_home("bundle -o - --force").passes().prints(r#"Some("1")"#);
}

#[test]
fn after_a_failure_the_old_file_is_untouched_and_called_stale() {
    let sandbox = layered();
    sandbox.run("bundle").passes();
    let old = sandbox.read(BUNDLE);
    let fails_with = |cause: &str| {
        sandbox.run("bundle").fails().says(cause).says("stale");
        assert_eq!(sandbox.read(BUNDLE), old);
    };
    sandbox.write("help/src/lib.rs", "pub const TEXT: &str = \"22\";");
    sandbox.sample("1", "", "11");
    fails_with("WA   1");
    sandbox.write("src/main.rs", "fn main() {\n    let _: u8 = \"\";\n}");
    fails_with("--> src/main.rs:2:17");
    sandbox.write("maker/src/lib.rs", macro_returning("panic!(\"no luck\")"));
    fails_with("no luck");
}

#[test]
fn samples_also_run_as_the_judge_compiles() {
    let sandbox = Sandbox::problem("", "fn main() { println!(\"{}\", cfg!(ONLINE_JUDGE)); }");
    sandbox.sample("1", "", "false");
    sandbox.run("bundle").fails().says("0 of 1 sample with `--cfg ONLINE_JUDGE`");
    // For a judge there is one build, so the flag would tell nothing.
    sandbox.run("bundle --judge codeforces").fails().says("0 of 1 sample\n");
}

#[test]
fn two_bundles_at_once_both_succeed() {
    let sandbox = layered();
    std::thread::scope(|scope| {
        for _ in 0..2 {
            scope.spawn(|| sandbox.run("bundle").passes());
        }
    });
    assert_eq!(sandbox.run("bundle -o -").stdout, sandbox.read(BUNDLE));
    assert_eq!(sandbox.path("target/bundle").read_dir().unwrap().count(), 1);
}

#[test]
fn the_output_replaces_only_a_bundle_or_a_file_outside_any_package() {
    let sandbox = Sandbox::problem("", ECHO);
    let outside = tempfile::tempdir().unwrap();
    sandbox.sample("1", "", "");
    sandbox.write("src/tests.rs", "// unused");
    sandbox.write("other/Cargo.toml", package("other"));
    sandbox.write("other/src/gated.rs", "// gated");
    for path in ["src/main.rs", "src/tests.rs", "other/src/gated.rs", "Cargo.toml", "samples/1.out"]
    {
        let before = sandbox.read(path);
        for detour in ["", "src/../", "absent/../"] {
            sandbox.run(&format!("bundle -o {detour}{path}")).fails().says("no earlier bundle");
        }
        assert_eq!(sandbox.read(path), before);
    }
    sandbox.run("bundle --no-verify -o src").fails().says("cannot write src");
    sandbox.run("bundle --no-verify -o src/main.rs/x").fails().says("cannot write");

    sandbox.write("old.rs", "// P1\r\n// Made by `ninebit bundle P1` for edition 2021.\r\n");
    sandbox.run("bundle --no-verify -o old.rs").passes();
    let file = outside.path().join("any.rs");
    std::fs::write(&file, "fn part() {}").unwrap();
    let write_outside = || Outcome::of(sandbox.command("bundle --no-verify -o").arg(&file));
    sandbox.write("src/main.rs", format!("#[path = {file:?}] mod part;\n{ECHO}"));
    write_outside().fails().says("one of the program's own files");
    sandbox.write("src/main.rs", ECHO);
    write_outside().passes();
    assert_eq!(std::fs::read_to_string(&file).unwrap(), sandbox.read("old.rs"));
}

#[test]
fn cycles_are_named() {
    let sandbox = Sandbox::problem("", "#[path = \"main.rs\"] mod again;\nfn main() {}");
    sandbox.run("bundle").fails().says("circular modules");
    sandbox
        .write("src/main.rs", "#[cfg(target_os = \"haiku\")] include!(\"loop.rs\");\nfn main() {}");
    sandbox.write("src/loop.rs", "include!(\"../src/loop.rs\");");
    sandbox.run("bundle").fails().says("loop.rs:1: this file brings itself in");
}

#[test]
fn sources_past_the_limits_are_refused_before_cargo_builds() {
    let sandbox = Sandbox::problem("", "");
    for (expression, cause) in [
        ("(".repeat(100_000) + &")".repeat(100_000), "main.rs:1: this passes the nesting limit"),
        ("!".repeat(100_000) + "true", "main.rs:1: this passes the nesting limit"),
        (format!("\"{}\"", "x".repeat(8 << 20)), "the limit of 8 MiB"),
    ] {
        sandbox.write("src/main.rs", format!("fn main() {{ let _ = {expression}; }}"));
        assert!(!sandbox.run("bundle").fails().says(cause).stderr.contains("Checking"));
    }
    let deepest = "(".repeat(250) + &"!".repeat(500) + "true" + &")".repeat(250);
    sandbox.write(
        "src/main.rs",
        format!("#![allow(warnings)] fn main() {{ #[cfg(test)] let _ = 1; let _ = {deepest}; }}"),
    );
    sandbox.run("bundle").passes();
}

#[test]
fn any_package_works_with_a_git_dependency_and_its_own_features() {
    let sandbox = Sandbox::empty();
    let library = tempfile::tempdir().unwrap();
    std::fs::write(
        library.path().join("Cargo.toml"),
        package("far") + "license = \"ISC\"\n[lib]\npath = \"lib.rs\"\n[features]\nloud = []",
    )
    .unwrap();
    std::fs::write(
        library.path().join("lib.rs"),
        "pub const LOUD: bool = cfg!(feature = \"loud\");",
    )
    .unwrap();
    for arguments in [
        "init",
        "add .",
        "-c user.name=test -c user.email=test@example.org -c commit.gpgsign=false commit -m far",
    ] {
        Outcome::of(Command::new("git").args(arguments.split(' ')).current_dir(library.path()))
            .passes();
    }
    let url = format!(
        "file:///{}",
        library.path().to_str().unwrap().replace('\\', "/").trim_start_matches('/')
    );
    let depending = |features| {
        format!("[dependencies]\nfar = {{ git = \"{url}\", features = [{features}] }}\n")
    };
    sandbox.write("Cargo.toml", "[workspace]\nresolver = \"2\"\nmembers = [\"quiet\", \"noisy\"]");
    sandbox.write("noisy/Cargo.toml", package("noisy") + &depending("\"loud\""));
    sandbox.write("noisy/src/main.rs", ECHO);
    sandbox.write("quiet/Cargo.toml", package("quiet") + &depending(""));
    sandbox.write("quiet/src/bin/a.rs", ECHO);
    sandbox.write("quiet/src/bin/b.rs", "fn main() { println!(\"{}\", far::LOUD); }");
    sandbox.write("quiet/samples/b/1.in", "");
    sandbox.write("quiet/samples/b/1.out", "false");

    let run = |arguments| {
        Outcome::of(sandbox.command(arguments).env("CARGO_HOME", sandbox.path("cargo home")))
    };
    run("bundle --manifest-path quiet/Cargo.toml")
        .fails()
        .says("give a problem's id; there are: a, b");
    run("bundle --manifest-path quiet/Cargo.toml --bin b -o -")
        .passes()
        .says("1 sample passed")
        .prints("// far 0.1.0 (ISC)");
    run("test b --offline").passes();
}

#[test]
#[cfg(target_os = "linux")]
fn copy_hands_the_file_to_the_clipboard_tool_or_says_why_not() {
    let sandbox = Sandbox::problem("", ECHO);
    let mut command = sandbox.command("bundle --copy");
    command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").env_remove("WSL_DISTRO_NAME");
    Outcome::of(&mut command)
        .fails()
        .says("written, but not on the clipboard: there is no display");

    sandbox.mock_clipboard(&mut command);
    Outcome::of(&mut command).passes().says("Copied P1, to the clipboard");
    assert_eq!(sandbox.read("copied"), sandbox.read(BUNDLE));

    std::fs::copy(sandbox.path("bin/wl-copy"), sandbox.path("bin/xclip")).unwrap();
    sandbox.write("bin/wl-copy", "#!/bin/sh\necho no compositor >&2; exit 1\n");
    Outcome::of(&mut command).fails().says("wl-copy failed").says("no compositor");
    sandbox.write("copied", "");
    Outcome::of(command.env("DISPLAY", "mock")).passes();
    assert_eq!(sandbox.read("copied"), sandbox.read(BUNDLE));
}

#[test]
fn the_cache_may_lose_an_entry_that_others_were_built_on() {
    let sandbox = layered();
    let first = sandbox.run("bundle -o -").passes().stdout;
    let entries = sandbox.path("target/ninebit/cache").read_dir().unwrap();
    let mut entries: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    entries.retain(|entry| {
        let mut files = entry.read_dir().into_iter().flatten().flatten();
        files.any(|file| file.file_name().to_string_lossy().contains("maker-"))
    });
    assert_eq!(entries.len(), 1);
    std::fs::remove_dir_all(&entries[0]).unwrap();
    assert_eq!(sandbox.run("bundle -o -").passes().stdout, first);
}

#[test]
fn a_damaged_cache_is_made_again() {
    let sandbox = layered();
    let first = sandbox.run("bundle -o -").passes().stdout;
    for ending in [".rmeta", ".ll", "text", "errors"] {
        let files = sandbox.files().into_iter();
        let files =
            Vec::from_iter(files.filter(|it| it.contains("/cache/") && it.ends_with(ending)));
        assert!(!files.is_empty());
        for file in files {
            let content = std::fs::read(sandbox.path(&file)).unwrap();
            sandbox.write(&file, &content[..content.len().saturating_sub(1)]);
        }
        assert_eq!(sandbox.run("bundle -o -").passes().stdout, first);
    }
}

#[test]
fn what_a_killed_run_left_is_swept_and_a_live_runs_files_are_not() {
    let solution = r#"fn main() { println!("started"); std::io::stdin().lines().count(); }"#;
    let sandbox = Sandbox::problem("", solution);
    let is_temporary = |path: &String| path.starts_with("target/ninebit/.tmp");
    let temporary = || Vec::from_iter(sandbox.files().into_iter().filter(is_temporary));
    let mut command = sandbox.command("run");
    command.stdin(std::process::Stdio::piped());
    let mut running = Running::start(command);
    running.until("started");
    let live = temporary();
    sandbox.run("bundle --no-verify").passes();
    drop(running);
    assert!(!live.is_empty() && temporary() == live);
    sandbox.run("bundle --no-verify").passes();
    assert_eq!(temporary(), [""; 0]);
}

#[test]
fn a_panic_in_a_sample_names_the_users_file() {
    let sandbox = layered();
    sandbox.write("src/main.rs", "fn main() {\n    algo::fail();\n}");
    sandbox.write("algo/src/lib.rs", "mod part;\npub use part::fail;");
    sandbox.write("algo/src/part.rs", "/// Docs.\npub fn fail() {\n    panic!(\"no\")\n}");
    sandbox.sample("1", "", "");
    sandbox.run("bundle").fails().says("panicked at algo/src/part.rs:3:\n");
}

#[test]
fn an_example_is_bundled_tested_and_run() {
    let sandbox = Sandbox::empty();
    let settings = "[workspace]\n[package.metadata.problem]\njudge = \"atcoder\"";
    sandbox.write("Cargo.toml", package("app") + settings);
    sandbox.write("src/lib.rs", "pub const N: u8 = 7;");
    sandbox.write("examples/seven.rs", "fn main() { println!(\"{} {}\", app::N, cfg!(atcoder)); }");
    sandbox.sample("seven/1", "", "7 true");
    sandbox.run("run --example seven").passes().prints("7 true");
    sandbox.run("test --example seven").passes().prints("1 of 1");
    sandbox.run("bundle --example seven").passes().says("1 sample passed");
    assert!(sandbox.read("target/bundle/seven.rs").contains("`ninebit bundle --example seven`"));
    sandbox
        .run("bundle --example six")
        .fails()
        .says("no example is called `six`; there are: seven");
}

#[test]
fn after_a_small_edit_the_file_is_built_before_it_is_drafted() {
    let sandbox = layered();
    sandbox.sample("1", "", "11");
    sandbox.run("bundle").passes();
    sandbox.write("src/main.rs", sandbox.read("src/main.rs").replace("algo::N", "algo::N + 1"));
    sandbox.sample("1", "", "12");
    let log = Outcome::of(sandbox.command("bundle").env("NINEBIT_LOG", "1")).passes();
    let log = log.says("the likely file, with -O").says("1 sample passed");
    assert!(!log.stderr.contains("the draft, with -O"), "{}", log.stderr);
}

#[test]
fn a_library_is_studied_once_for_both_editions() {
    let solution = "fn main() { kit::order(); }";
    let sandbox =
        Sandbox::problem("judge = \"codeforces\"\n[dependencies]\nkit.path = \"kit\"", solution);
    sandbox.write("Cargo.toml", sandbox.read("Cargo.toml").replace("2021", "2024"));
    sandbox.write("kit/Cargo.toml", crate::package("kit"));
    let library = "struct Loud(u8);
        impl Drop for Loud { fn drop(&mut self) { println!(\"{}\", self.0) } }
        pub fn order() -> u8 { let gen = Loud(1); Loud(2).0 + gen.0 }";
    sandbox.write("kit/src/lib.rs", library);
    let outcome = crate::Outcome::of(sandbox.command("bundle -o -").env("NINEBIT_LOG", "1"));
    let outcome = outcome.passes().says("the file has edition 2021").prints("let gen =");
    assert_eq!(outcome.stderr.matches("`kit` to study it").count(), 1, "{}", outcome.stderr);
}
