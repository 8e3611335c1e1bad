//! The table of judges, and what naming one changes.

use crate::{ECHO, Outcome, Sandbox};

#[test]
fn the_header_has_the_edition_of_the_key_or_of_the_flag() {
    let sandbox = Sandbox::problem("judge = \"atcoder\"", ECHO);
    let bundle = |flags: &str| sandbox.run(&format!("bundle --no-verify -o -{flags}"));
    bundle("").passes().prints("`ninebit bundle P1` for edition 2024.");
    bundle(" --judge Codeforces").passes().prints("P1 --judge codeforces` for edition 2021.");
    bundle(" --judge topcoder").fails().says("no judge is called `topcoder`; there are: atcoder,");
}

#[test]
fn a_workspace_corrects_and_adds_judges() {
    let judges = "[workspace.metadata.ninebit.judges]
        cses.source-limit-bytes = 100
        club = { editions = [\"2024\"], source-limit-bytes = 50 }";
    let sandbox = Sandbox::problem(&format!("judge = \"club\"\n{judges}"), ECHO);
    let added = sandbox.run("bundle --no-verify --force -o -").passes();
    added.prints("edition 2024").says("is 50 bytes");
    let corrected = sandbox.run("bundle --no-verify --force -o - --judge cses").passes();
    corrected.prints("edition 2021").says("limit is 100 bytes");
}

#[test]
fn a_mistake_about_a_judge_is_placed() {
    let table = "[workspace.metadata.ninebit.judges.cses]\n";
    for (lines, message) in [
        ("judge = \"cf\"".into(), "[package.metadata.problem]: judge: no judge is called `cf`"),
        (format!("{table}rust = \"new\""), "ninebit]: judges.cses: rust: expected a version"),
        (format!("{table}stack = 1"), "judges.cses: stack: unknown field"),
        (format!("{table}cfgs = [\"a b\"]"), "judges.cses: cfgs: `a b` is not NAME"),
        (format!("{table}system = \"linux\""), "judges.cses: system: there is no system `linux`"),
        (format!("{table}editions = [\"2027\"]"), "editions[0]: there is no edition `2027`"),
        (format!("{table}variables.\"a=b\" = \"\""), "variables: `a=b` can be no environment"),
        (format!("{table}crates.x = \"*\""), "judges.cses: crates.x: expected a version"),
    ] {
        Sandbox::problem(&lines, ECHO).run("list").fails().says("Cargo.toml: ").says(message);
    }
}

#[test]
fn the_judges_cfgs_reach_the_solution_and_its_libraries() {
    let sandbox = Sandbox::problem(
        "judge = \"codeforces\"\n[dependencies]\nalgo = { path = \"algo\" }",
        "fn main() { println!(\"{} {}\", cfg!(ONLINE_JUDGE), algo::ONLINE); }",
    );
    sandbox.write("algo/Cargo.toml", crate::package("algo"));
    sandbox.write("algo/src/lib.rs", "pub const ONLINE: bool = cfg!(ONLINE_JUDGE);");
    sandbox.sample("1", "", "true true");
    assert!(!sandbox.run("test").passes().stderr.contains("warning"));
    sandbox.run("test --judge kattis").fails().prints("line 1: false false");
}

#[test]
fn a_bundle_is_judged_only_as_its_judge_builds_it() {
    let solution = r#"fn main() {
        #[cfg(not(ONLINE_JUDGE))]
        print!("{}", std::fs::read_to_string("input.txt").unwrap());
        #[cfg(atcoder)]
        let _: u8 = "not checked at home";
        println!("online");
    }"#;
    let sandbox = Sandbox::problem("judge = \"codeforces\"", solution);
    sandbox.sample("1", "", "online");
    sandbox.run("bundle").passes().says("1 sample passed");
    sandbox.run("bundle --judge kattis").fails().says("RE   1");
    sandbox.run("bundle --judge atcoder").fails().says("mismatched types");
}

#[test]
fn a_crate_that_the_judge_has_is_left_out() {
    // The command itself depends on strsim, so it is at hand without a network.
    let sandbox = Sandbox::problem(
        "judge = \"cses\"\n[dependencies]\nstrsim = \"0.11\"\n",
        "fn main() { println!(\"{}\", strsim::levenshtein(\"\", \"seventh\")); }",
    );
    let manifest = sandbox.read("Cargo.toml").replace("cses", "club");
    sandbox.run("list --offline").passes();
    let lock = sandbox.read("Cargo.lock");
    let version =
        lock.split("name = \"strsim\"\nversion = ").nth(1).unwrap().lines().next().unwrap();
    sandbox.sample("1", "", "7");
    let bundle_with = |version: &str| {
        let judge = format!("[workspace.metadata.ninebit.judges.club]\ncrates.strsim = {version}");
        sandbox.write("Cargo.toml", manifest.clone() + &judge);
        sandbox.run("bundle --offline -o -").passes().says("1 sample passed")
    };
    assert!(!bundle_with(version).stdout.contains("fn levenshtein"));
    bundle_with("\"0.10.0\"").prints("fn levenshtein").says("note: ").says("0.10.0");
}

#[test]
fn past_the_limit_the_refusal_says_what_takes_the_room() {
    let sandbox = Sandbox::problem(
        "source-limit-kb = 512\n[dependencies]\nalgo = { path = \"algo\" }",
        "fn main() { println!(\"{}{}\", algo::large::TEXT, algo::small::TEXT); }",
    );
    sandbox.write("algo/Cargo.toml", crate::package("algo"));
    let module =
        |name, size| format!("pub mod {name} {{ pub const TEXT: &str = {:?}; }}", "x".repeat(size));
    sandbox.write("algo/src/lib.rs", module("small", 3000) + &module("large", 70_000));
    assert!(!sandbox.run("bundle --no-verify").passes().stderr.contains("warning"));
    let refused = sandbox.run("bundle --no-verify --judge codeforces -o out.rs").fails();
    refused.says("source limit is 64 KB").says("bytes: algo (large 70").says(", small 30");
    assert!(!sandbox.path("out.rs").exists());
    sandbox.run("bundle --no-verify --judge codeforces -o out.rs --force").passes();
    sandbox.write("Cargo.toml", sandbox.read("Cargo.toml").replace("source-limit-kb = 512", ""));
    sandbox.run("bundle --no-verify").passes().says("warning: ").says("usual source limit is 64");
}

#[test]
fn a_refusal_for_size_says_what_would_help() {
    let settings = "judge = \"club\"\n[workspace.metadata.ninebit.judges.club]\n\
                    source-limit-bytes = 1000\ncrates.strsim = \"0.10.0\"\n";
    let sandbox = Sandbox::problem(
        &format!("{settings}[dependencies]\nalgo.path = \"algo\""),
        "mod own;\nfn main() { println!(\"{}\", algo::distance()); }",
    );
    sandbox.write("src/own.rs", "");
    // The command itself depends on strsim, so it is at hand without a network.
    sandbox
        .write("algo/Cargo.toml", crate::package("algo") + "\n[dependencies]\nstrsim = \"0.11\"");
    sandbox.write(
        "algo/src/lib.rs",
        "pub fn distance() -> usize { strsim::levenshtein(\"a\", \"b\") }",
    );
    let refused = sandbox.run("bundle --offline --no-verify").fails();
    let refused = refused.says("pin it in the Cargo.toml of `algo`: strsim = \"=0.10.0\"");
    assert!(!refused.stderr.contains("make a crate"), "{}", refused.stderr);

    sandbox.write("src/own.rs", format!("pub const TEXT: &str = \"{}\";", "x".repeat(2000)));
    sandbox.write("src/main.rs", "mod own;\nfn main() {}");
    sandbox
        .run("bundle --offline --no-verify")
        .fails()
        .says("`mod own` has 20")
        .says("make a crate");
}

#[test]
fn no_judge_has_the_variables_of_this_machine() {
    let solution = r#"fn main() {
        println!("{:?} {:?} {}", option_env!("LOCAL"), option_env!("HERE"), env!("MEANT"));
    }"#;
    let sandbox = Sandbox::problem("judge = \"kattis\"", solution);
    sandbox.write(".cargo/config.toml", "[env]\nHERE = \"1\"\nMEANT = \"3\"");
    sandbox.sample("1", "", "None None 3");
    let run = |arguments| Outcome::of(sandbox.command(arguments).env("LOCAL", "2"));
    run("test --judge none").fails().prints(r#"Some("2") Some("1") 3"#);
    run("test").passes();
    run("bundle").passes().says("1 sample passed");
}

#[test]
fn a_judge_does_not_have_the_users_profile() {
    let profile = "[profile.release]\ndebug-assertions = true\noverflow-checks = true\n";
    let solution = "fn main() {
        println!(\"{} {}\", cfg!(debug_assertions), std::hint::black_box(u8::MAX) + 1);
    }";
    let sandbox = Sandbox::problem(profile, solution);
    sandbox.sample("1", "", "false 0");
    sandbox.run("test --judge kattis").passes();
    sandbox.run("test --judge kattis --debug").fails().prints("overflow");
    sandbox.run("test").fails().prints("overflow");
}

#[test]
fn nor_has_it_the_users_way_to_panic_or_their_profile_for_one_package() {
    let profile = "[profile.release]\npanic = \"abort\"\n[profile.release.package.app]\n";
    let solution = "fn main() {
        println!(\"{}\", std::panic::catch_unwind(|| panic!()).is_err());
        println!(\"{} {}\", cfg!(debug_assertions), std::hint::black_box(u8::MAX) + 1);
    }";
    let checks = |is_on| format!("{profile}debug-assertions = {is_on}\noverflow-checks = {is_on}");
    let sandbox = Sandbox::problem(&checks(true), solution);
    sandbox.sample("1", "", "true false 0");
    sandbox.run("test --judge kattis").passes();
    sandbox.run("test").fails().prints("RE   1");
    sandbox.write("Cargo.toml", sandbox.read("Cargo.toml").replace(&checks(true), &checks(false)));
    sandbox.run("test --judge kattis --debug").fails().prints("add with overflow");
}

#[test]
fn luogu_sets_its_variable() {
    let solution = r#"fn main() {
        let built = option_env!("ONLINE_JUDGE").unwrap_or("unset");
        println!("{built} {:?} {}", std::env::var("ONLINE_JUDGE").ok(), cfg!(ONLINE_JUDGE));
    }"#;
    let sandbox = Sandbox::problem("judge = \"luogu\"", solution);
    sandbox.sample("1", "", "luogu Some(\"luogu\") false");
    sandbox.run("test").passes();
    sandbox.run("bundle -o -").passes().says("1 sample passed").prints("option_env!");
    sandbox.run("test --judge none").fails().prints("line 1: unset None false");
}

#[test]
fn no_judge_builds_as_at_home_and_compares_as_the_problems_own() {
    let solution =
        "fn main() { #[cfg(not(ONLINE_JUDGE))] eprintln!(\"at home\"); println!(\"yes\") }";
    let settings = "[workspace.metadata.ninebit.judges]\ncodeforces.ignore-case = true";
    let sandbox = Sandbox::problem(&format!("judge = \"codeforces\"\n{settings}"), solution);
    sandbox.sample("1", "", "YES");
    assert!(!sandbox.run("test --debug").passes().stdout.contains("at home"));
    sandbox.run("test --judge none").passes().prints("stderr:\n      at home");
    sandbox.run("run --judge none").passes().says("\nat home\n");
    sandbox.run("bundle --judge none -o -").passes().prints("bundle P1 --judge none`");
}

#[test]
fn dmoj_and_luogu_mind_their_own_white_space() {
    let sandbox = Sandbox::problem("", ECHO);
    for (name, output) in [
        ("blank", "\n1 2\n\n3"),
        ("broken", "1\n2\n3"),
        ("ends", "1 2 \n3\n\n"),
        ("inner", "1  2\n3"),
        ("leading", "1 2\n 3"),
    ] {
        sandbox.sample(name, output, "1 2\n3");
    }
    let accepted = |judge| {
        let printed = sandbox.run(&format!("test --judge {judge}")).fails().stdout;
        let names =
            printed.lines().filter_map(|line| line.strip_prefix("AC   ")?.split(' ').next());
        Vec::from_iter(names).join(" ")
    };
    assert_eq!([accepted("dmoj"), accepted("luogu")], ["blank ends inner leading", "ends"]);
    sandbox.write("Cargo.toml", sandbox.read("Cargo.toml") + "strict-lines = true");
    assert_eq!([accepted("dmoj"), accepted("luogu")], ["ends inner leading", "ends"]);
}

#[test]
fn judge_io_is_bundled_for_cses_in_either_edition() {
    let solution = r#"fn main() {
        judge_io::Io::run(|io| {
            let judge_io::Usize1(index) = io.read()?;
            writeln!(io, "{}", index)
        })
    }"#;
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../crates/judge-io");
    let dependency = format!("judge = \"cses\"\n[dependencies]\njudge-io.path = {path:?}");
    let sandbox = Sandbox::problem(&dependency, solution);
    sandbox.sample("1", "3", "2");
    sandbox.run("bundle -o -").passes().prints("for edition 2021.");
    sandbox.write("Cargo.toml", sandbox.read("Cargo.toml").replace("2021", "2018"));
    sandbox.run("bundle -o -").passes().prints("for edition 2018.").says("1 sample passed");
}

#[test]
fn no_judge_has_the_users_rustflags() {
    let sandbox = Sandbox::problem("", "fn main() { println!(\"{}\", cfg!(local)); }");
    sandbox.write(".cargo/config.toml", "build.rustflags = [\"--cfg\", \"local\"]");
    sandbox.sample("1", "", "false");
    sandbox.run("test --judge kattis").passes();
    sandbox.run("test").fails().prints("line 1: true");
}

#[test]
fn a_judge_compares_in_its_own_way_unless_the_problem_says_otherwise() {
    let sandbox = Sandbox::problem("", ECHO);
    sandbox.sample("case", "Yes", "YES");
    sandbox.sample("lines", "1\n2", "1 2");
    sandbox.run("test --judge kattis").passes();
    sandbox.run("test --judge luogu").fails().prints("WA   case").prints("WA   lines");
    sandbox.write(
        "Cargo.toml",
        sandbox.read("Cargo.toml") + "ignore-case = false\nstrict-lines = false",
    );
    for command in ["test --judge kattis", "test --judge luogu"] {
        sandbox.run(command).fails().prints("WA   case").prints("AC   lines");
    }
}

#[test]
fn a_new_problem_has_what_is_known_of_its_judge() {
    let sandbox = Sandbox::problem("", ECHO);
    let urls = "cses.fi/problemset/task/1068 luogu.com.cn/problem/P1001 dmoj.ca/problem/aplusb \
                yukicoder.me/problems/no/9001";
    sandbox.run(&format!("new {urls}")).passes();
    for (judge, id, edition) in [
        ("cses", "1068", 2021),
        ("luogu", "p1001", 2024),
        ("dmoj", "aplusb", 2021),
        ("yukicoder", "9001", 2024),
    ] {
        let manifest = sandbox.read(&format!("crates/problems/{judge}-{id}/Cargo.toml"));
        let lines = [format!("edition = \"{edition}\""), format!("judge = \"{judge}\"")];
        assert!(lines.iter().all(|line| manifest.contains(line)), "{manifest}");
    }
}

#[test]
fn a_solution_runs_with_its_judges_variables_and_none_of_the_users() {
    let solution =
        "fn main() { print!(\"{:?}\", [\"LOCAL\", \"ONLINE_JUDGE\"].map(std::env::var_os)) }";
    let sandbox = Sandbox::problem("judge = \"luogu\"", solution);
    let expected = "[None, Some(\"luogu\")]";
    sandbox.sample("1", "", expected);
    let run = |command| Outcome::of(sandbox.command(command).env("LOCAL", "1")).passes();
    assert_eq!(run("run").stdout, expected);
    run("test");
    run("bundle").says("1 sample passed");
    assert_eq!(run("run --judge none").stdout, "[Some(\"1\"), None]");
}

#[test]
#[cfg(target_arch = "x86_64")]
fn only_a_judge_that_builds_for_its_own_processor_is_tested_so() {
    let solution = "fn main() { print!(\"{}\", cfg!(target_feature = \"sse4.2\")) }";
    let sandbox = Sandbox::problem("", solution);
    let native = is_x86_feature_detected!("sse4.2");
    let usual = cfg!(target_os = "macos") && cfg!(target_feature = "sse4.2");
    for (judge, has_it) in [("kattis", native), ("library-checker", native), ("cses", usual)] {
        sandbox.sample("1", "", &has_it.to_string());
        for command in ["test", "bundle"] {
            let mut command = sandbox.command(&format!("{command} --judge {judge}"));
            Outcome::of(command.env("RUSTFLAGS", "-Ctarget-cpu=native")).passes();
        }
    }
}

#[test]
fn a_judge_may_mind_spaces_and_ignore_blank_lines() {
    let keys = "strict-lines = true\nstrict-spaces = true\nignore-blank-lines = true";
    let manifest = format!("judge = \"club\"\n[workspace.metadata.ninebit.judges.club]\n{keys}");
    let sandbox = Sandbox::problem(&manifest, ECHO);
    sandbox.sample("blank", "1 2\n\n3\n", "1 2\n3\n");
    sandbox.sample("space", "1  2\n3\n", "1 2\n3\n");
    sandbox.run("test").fails().prints("AC   blank").prints("WA   space");
}
