use crate::{ECHO, Outcome, Sandbox, package};

fn workspace(members: &str) -> Sandbox {
    let sandbox = Sandbox::empty();
    sandbox.write(
        "Cargo.toml",
        format!("[workspace]\nresolver = \"2\"\nmembers = [\"judge-io\", {members}]\n"),
    );
    sandbox.write("judge-io/Cargo.toml", package("judge-io"));
    sandbox.copy("../crates/judge-io/src", "judge-io/src");
    sandbox.write("crates/problems/.keep", "");
    sandbox
}

#[test]
fn a_new_problem_is_listed_and_bundles_as_it_is() {
    let sandbox = workspace("\"crates/problems/*\"");
    sandbox.run("new 4a --title Watermelon").passes().says("ninebit test 4A");
    sandbox.run("list").passes().prints("4A  Watermelon   2 s  256 MB        0");
    sandbox.run("bundle 4A").passes().says("only compiled");
    assert!(
        sandbox
            .read("target/bundle/4A.rs")
            .contains("// https://codeforces.com/problemset/problem/4/A\n")
    );

    sandbox.write("crates/problems/cf-4a/src/main.rs", "// mine");
    sandbox.run("new https://codeforces.com/contest/4/problem/A").fails().says("already");
    assert_eq!(sandbox.read("crates/problems/cf-4a/src/main.rs"), "// mine");
    sandbox.run("new ../4B").fails().says("no safe id");
}

#[test]
fn a_title_and_a_url_stay_text() {
    let sandbox = workspace("\"crates/problems/*\"");
    sandbox.write("judge-io/Cargo.toml", package("other-io"));
    let title = "a \"b\" */ ''' \u{202e}\r\n[evil]\ncompile_error!(\"\");";
    let url = "https://example.org/p/one?q=\"*/\nfn main() {}";
    Outcome::of(sandbox.command("new --title").args([title, url])).passes();
    sandbox.run("bundle one").passes();
    let bundle = sandbox.read("target/bundle/one.rs");
    let header = "// one: a \"b\" */ '''    [evil] compile_error!(\"\");\n// https://example.org/p/one?q=\"*/ fn main() {}\n";
    assert!(bundle.starts_with(header), "{bundle}");
}

#[test]
fn it_adds_its_own_member_in_any_package_or_workspace() {
    let members = |list: &str| format!("[workspace]\nresolver = \"2\"\nmembers = [{list}]\n");
    for (manifest, other_file, dir) in [
        (package("app") + "# Mine.\n", "src/main.rs", "crates/problems/cf-4a"),
        (members(""), "README.md", "crates/problems/cf-4a"),
        (members(""), "crates/problems/notes/old.md", "crates/problems/cf-4a"),
        (members("\"crates/problems/*\""), "README.md", "crates/problems/cf-4a"),
        (members("\"crates/*\""), "crates/README.md", "crates/cf-4a"),
    ] {
        let sandbox = Sandbox::empty();
        sandbox.write("Cargo.toml", &manifest);
        sandbox.write(other_file, ECHO);
        sandbox.run("new 4A 4B 4a").passes().says(&format!("4A in {dir}\n"));
        sandbox.run("list").passes().prints("4A").prints("4B");
        assert_eq!(sandbox.read("Cargo.toml").contains("# Mine."), manifest.contains("# Mine."));
    }
}

#[test]
fn a_failure_leaves_nothing_behind() {
    let sandbox = Sandbox::empty();
    sandbox.write("src/main.rs", ECHO);
    let settings = "[workspace.metadata.ninebit]\n";
    let absent = "dependencies = [\"absent\"]\n";
    for (more, ids, cause) in [
        ("[workspace]\nexclude = [\"crates\"]".into(), "4A", "`exclude` hides crates/problems"),
        (String::new(), "4A codeforces.com/contest/4", "is not the URL of one problem"),
        (format!("{settings}template = \"absent.rs\""), "4A", "cannot read the template absent.rs"),
        (format!("{settings}{absent}"), "4A", "`absent` is named in `dependencies`"),
        (
            format!("{settings}{absent}[workspace.dependencies]\nabsent.path = \"x\""),
            "4A",
            "cannot read",
        ),
    ] {
        let manifest = package("app") + &more;
        sandbox.write("Cargo.toml", &manifest);
        sandbox.run(&format!("new {ids}")).fails().says(cause);
        assert_eq!(sandbox.files(), ["Cargo.toml", "src", "src/main.rs"]);
        assert_eq!(sandbox.read("Cargo.toml"), manifest);
    }
}

#[test]
fn different_problems_never_share_an_id() {
    let sandbox = workspace("");
    let urls = "open.kattis.com/problems/scc judge.yosupo.jp/problem/scc \
                codeforc.es/contest/1/problem/A codeforc.es/contest/2/problem/A";
    sandbox.run(&format!("new {urls}")).passes();
    let listed = sandbox.run("list").passes().stdout;
    let ids = Vec::from_iter(listed.lines().filter_map(|line| line.split(' ').next()));
    assert_eq!(ids, ["ID", "1A", "2A", "scc", "yosupo-scc"]);
    sandbox.run("new https://judge.yosupo.jp/problem/scc").fails().says("yosupo-scc is already in");
    sandbox.run("new SCC").fails().says("scc is already in");
}

#[test]
fn the_judge_gives_the_edition_and_the_versions_of_its_crates() {
    let sandbox = workspace("");
    let settings = "[workspace.metadata.ninebit.judges.atcoder]
        template = \"atcoder.rs\"
        dependencies = [\"proconio\", \"ac-library-rs\"]
        [patch.crates-io]
        proconio.path = \"proconio\"
        ac-library-rs.path = \"ac-library-rs\"";
    sandbox.write("Cargo.toml", sandbox.read("Cargo.toml") + settings);
    // Stand-ins, so that no registry is needed.
    for (name, version) in [("proconio", "0.5.0"), ("ac-library-rs", "0.2.0")] {
        let manifest = package(name).replace("0.1.0", version) + "[features]\nderive = []";
        sandbox.write(&format!("{name}/Cargo.toml"), manifest);
        sandbox.write(&format!("{name}/src/lib.rs"), "");
    }
    sandbox.write("atcoder.rs", ECHO);
    sandbox.run("new abc042_c --offline").passes();
    sandbox.run("new 1068 --judge cses --offline").passes();
    let [atcoder, cses] = ["atcoder-abc042-c", "cses-1068"]
        .map(|package| sandbox.read(&format!("crates/problems/{package}/Cargo.toml")));
    for text in [
        "edition = \"2024\"",
        "url = \"\"\njudge = \"atcoder\"",
        "proconio = { version = \"=0.5.0\", features = [\"derive\"] }\nac-library-rs = \"=0.2.0\"",
    ] {
        assert!(atcoder.contains(text), "{atcoder}");
    }
    assert_eq!(sandbox.read("crates/problems/atcoder-abc042-c/src/main.rs"), ECHO);
    assert!(cses.contains("edition = \"2021\"") && !cses.contains("proconio"), "{cses}");
}

#[test]
#[cfg(unix)]
fn cargo_is_asked_as_often_for_many_ids_as_for_one() {
    let asked = |count: usize| {
        let sandbox = Sandbox::problem("", "fn main() {}");
        sandbox.script("spy", &format!("echo >> asked\nexec '{}' \"$@\"", env!("CARGO")));
        let ids = Vec::from_iter((1..=count).map(|number| format!("{number}A"))).join(" ");
        let mut command = sandbox.command(&format!("new {ids}"));
        crate::Outcome::of(command.env("CARGO", sandbox.path("spy"))).passes();
        sandbox.run("list").passes().prints(&format!("{count}A"));
        sandbox.read("asked").len()
    };
    assert_eq!(asked(30), asked(1));
}

#[test]
fn cses_has_its_own_rand() {
    let sandbox = workspace("");
    let settings = "[workspace.metadata.ninebit.judges.cses]\ndependencies = [\"rand\"]\n\
                    [patch.crates-io]\nrand.path = \"rand\"";
    sandbox.write("Cargo.toml", sandbox.read("Cargo.toml") + settings);
    sandbox.write("rand/Cargo.toml", package("rand").replace("0.1.0", "0.8.4"));
    sandbox.write("rand/src/lib.rs", "");
    sandbox.run("new 1068 --judge cses --offline").passes();
    assert!(sandbox.read("crates/problems/cses-1068/Cargo.toml").contains("rand = \"=0.8.4\""));
}

#[test]
fn a_problem_uses_the_packages_library_and_takes_a_key_at_its_manifests_end() {
    let sandbox = Sandbox::empty();
    sandbox.write("Cargo.toml", package("my-algo"));
    sandbox.write("src/lib.rs", "pub const WORD: &str = \"Yes\";");
    sandbox.run("new 4A").passes();
    let file = |name| format!("crates/problems/cf-4a/{name}");
    sandbox.write(&file("src/main.rs"), "fn main() { println!(\"{}\", my_algo::WORD) }");
    sandbox.write(&file("samples/1.in"), "");
    sandbox.write(&file("samples/1.out"), "YES");
    let hint =
        "`ignore-case = true` under [package.metadata.problem] in crates/problems/cf-4a/Cargo.toml";
    sandbox.run("test 4A").fails().prints(hint);
    sandbox.write(&file("Cargo.toml"), sandbox.read(&file("Cargo.toml")) + "ignore-case = true\n");
    sandbox.run("test 4A").passes();
}

#[test]
fn a_folder_without_a_manifest_is_named() {
    let sandbox = workspace("\"crates/problems/*\"");
    sandbox.write("crates/problems/gone/samples/1.in", "");
    for command in ["new 4A", "list", "test", "bundle 4A"] {
        sandbox
            .run(command)
            .fails()
            .says("crates/problems/gone has no Cargo.toml")
            .says("delete it");
    }
}
