use crate::{ECHO, Outcome, Sandbox, package};

#[test]
fn from_an_empty_folder_to_a_bundle() {
    let sandbox = Sandbox::empty();
    sandbox.run("new 4A").fails().says("`ninebit init` starts a workspace");
    sandbox.run("init cp").passes().says("Wrote cp/template.rs");
    let within = |command| Outcome::of(sandbox.command(command).current_dir(sandbox.path("cp")));
    assert_eq!(sandbox.read("cp/.gitignore"), "/target\n");
    within("init").passes().says("nothing was missing");
    let inside = Outcome::of(sandbox.command("init").current_dir(sandbox.path("cp/crates")));
    inside.fails().says("inside the Cargo project");

    within("new 4A --offline").passes();
    sandbox.write("cp/one", "7");
    for path in ["cp/crates/library/src/lib.rs", "cp/crates/problems/cf-4a/src/main.rs"] {
        sandbox.write(path, sandbox.read(path) + "#[cfg(ONLINE_JUDGE)] const _: () = ();");
    }
    within("sample 4A --input one --answer one").passes();
    let bundled = within("bundle --offline").passes().says("1 sample passed");
    assert!(!bundled.stderr.contains("warning"), "{}", bundled.stderr);

    sandbox.write("cp/template.rs", "fn main() { println!(\"{}\", library::gcd(12, 18)); }");
    within("new 5A --offline").passes();
    assert_eq!(within("run 5A --offline").passes().stdout, "6\n");
    std::fs::remove_dir_all(sandbox.path("cp/crates/problems/cf-4a")).unwrap();
    std::fs::remove_dir_all(sandbox.path("cp/crates/problems/cf-5a")).unwrap();
    within("list").passes();
}

#[test]
fn a_new_workspace_gets_the_judge_io_of_this_one() {
    let sandbox = Sandbox::empty();
    let own = Sandbox::empty();
    sandbox.run("init").passes();
    own.copy("../crates/judge-io/src", ".");
    for file in own.files() {
        assert!(
            sandbox.read(&format!("crates/judge-io/src/{file}")) == own.read(&file),
            "copy crates/judge-io/src/{file} to xtask/templates/judge-io"
        );
    }
}

#[test]
fn a_workspace_keeps_its_comments_its_layout_and_its_library() {
    let sandbox = Sandbox::empty();
    let old =
        "# Mine.\n[workspace]\nresolver = '2'\nmembers = [\n  # The best.\n  'algo' # Fast.\n]\n";
    sandbox.write("Cargo.toml", old.replace('\n', "\r\n"));
    sandbox.write("algo/Cargo.toml", package("algo"));
    sandbox.write("algo/src/lib.rs", "");
    sandbox.write("template.rs", ECHO);
    sandbox.write(".gitignore", "*.log");
    sandbox.run("init").passes();
    let new = old.replace(" # Fast.\n", ", # Fast.\n  \"crates/judge-io\",\n")
        + "\n[workspace.metadata.ninebit]\n"
        + "dependencies = [\"judge-io\", \"algo\"]\ntemplate = \"template.rs\"\n";
    assert_eq!(sandbox.read("Cargo.toml"), new.replace('\n', "\r\n"));
    assert_eq!(
        [sandbox.read("template.rs"), sandbox.read(".gitignore")],
        [ECHO, "*.log\n/target\n"]
    );
    assert!(!sandbox.path("crates/library").exists());
}

#[test]
fn a_failure_leaves_nothing_behind() {
    let sandbox = Sandbox::empty();
    sandbox.write("crates/library/notes.txt", "mine");
    sandbox.run("init").fails().says("crates/library already exists");
    assert_eq!(sandbox.files(), ["crates", "crates/library", "crates/library/notes.txt"]);
}

#[test]
fn samples_are_added_and_never_replaced() {
    let sandbox = Sandbox::problem("", ECHO);
    sandbox.sample("1", "old", "old");
    sandbox.write("typed", "\u{feff}a\r\nb");
    sandbox.run("sample --input typed --answer typed").passes().says("samples/2.in and its answer");
    let piped = std::fs::File::open(sandbox.path("typed")).unwrap();
    Outcome::of(sandbox.command("sample P1 --name big").stdin(piped)).passes();
    for name in ["2.in", "2.out", "big.in"] {
        assert_eq!(sandbox.read(&format!("samples/{name}")), "a\nb\n");
    }
    sandbox.run("sample --input typed --name 1").fails().says("has a case of that name");
    sandbox.run("sample --input typed --name ../x").fails().says("no safe id");
    sandbox.run("sample --input typed --answer absent").fails().says("cannot read absent");
    sandbox.run("sample").fails().says("the input is empty");
    assert_eq!(sandbox.path("samples").read_dir().unwrap().count(), 5);
}

#[test]
fn completions_know_the_commands_and_their_options() {
    for shell in ["bash", "zsh", "fish", "powershell"] {
        let outcome = Sandbox::empty().run(&format!("completions {shell}")).passes();
        outcome.prints("listen").prints("no-prune");
    }
}

#[test]
fn cargo_has_no_warning_for_a_new_problem() {
    let sandbox = Sandbox::empty();
    sandbox.run("init").passes();
    sandbox.run("new 4A --offline").passes();
    let mut cargo = std::process::Command::new(std::env::var_os("CARGO").unwrap());
    cargo.args(["check", "--offline"]).current_dir(sandbox.path("")).env_remove("CARGO_TARGET_DIR");
    let checked = Outcome::of(&mut cargo).passes().says("Checking cf-4a");
    assert!(!checked.stderr.contains("warning"), "{}", checked.stderr);
}
