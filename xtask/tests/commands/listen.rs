//! Posts to the real listener on loopback, as Competitive Companion does.

use crate::{ECHO, Running, Sandbox, package};
use serde_json::{Value, json};
use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};

const HEADERS: &str = "Host: localhost:10043\r\n\
                       Origin: chrome-extension://abcdefgh\r\n\
                       Content-Type: application/json\r\n";

struct Listener {
    running: Running,
    port: u16,
    sandbox: Sandbox,
}

impl Listener {
    /// In a lone package, as `cargo new` makes it.
    fn start() -> Listener {
        let sandbox = Sandbox::empty();
        sandbox.write("Cargo.toml", package("app"));
        sandbox.write("src/main.rs", ECHO);
        let mut running = Running::start(sandbox.command("listen --port 0"));
        Listener { port: port_of(&mut running), running, sandbox }
    }

    /// Returns the status code.
    fn request(&self, host: &str, text: &str) -> u16 {
        let mut stream = TcpStream::connect((host, self.port)).unwrap();
        stream.write_all(text.as_bytes()).unwrap();
        let mut reply = String::new();
        stream.read_to_string(&mut reply).unwrap();
        reply.split(' ').nth(1).unwrap().parse().unwrap()
    }

    /// Returns what is said of the problem, up to its solution's path.
    fn send(&mut self, page: &Value) -> String {
        assert_eq!(self.request("127.0.0.1", &post(HEADERS, &page.to_string())), 200);
        self.running.until("main.rs")
    }

    fn read(&self, path: &str) -> String {
        self.sandbox.read(&format!("crates/problems/{path}"))
    }
}

fn port_of(listener: &mut Running) -> u16 {
    listener.until("Listening").split(' ').find_map(|word| word.parse().ok()).unwrap()
}

/// For a listener that has just been started.
#[cfg(unix)]
pub fn send_problem(listener: &mut Running, url: &str) {
    let mut stream = TcpStream::connect(("127.0.0.1", port_of(listener))).unwrap();
    stream.write_all(post(HEADERS, &page("A", url, json!({})).to_string()).as_bytes()).unwrap();
    stream.read_to_end(&mut Vec::new()).unwrap();
}

fn post(headers: &str, body: &str) -> String {
    format!("POST / HTTP/1.1\r\n{headers}Content-Length: {}\r\n\r\n{body}", body.len())
}

fn page(name: &str, url: &str, more: Value) -> Value {
    let mut page = json!({
        "name": name, "group": "A judge - A round", "url": url, "interactive": false,
        "memoryLimit": 512, "timeLimit": 1500, "tests": [{"input": "7\n", "output": "7\n"}],
        "testType": "single", "input": {"type": "stdin"}, "output": {"type": "stdout"},
        "languages": {"java": {"mainClass": "Main"}}, "batch": {"id": "a-b-c", "size": 1},
    });
    page.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    page
}

#[test]
fn a_contest_arrives_from_its_one_page() {
    let mut listener = Listener::start();
    let url = "https://codeforces.com/contest/2050/problems?locale=en";
    let batch = json!({"id": "x", "size": 3});
    let files = [["input", "cows.in"], ["output", "cows.out"]];
    let mut more = json!({"batch": batch, "memoryLimit": 0});
    files.iter().for_each(|[key, name]| more[key] = json!({"type": "file", "fileName": name}));
    let said = listener.send(&page("A. Line Breaks", url, json!({"batch": batch})));
    assert!(said.ends_with("crates/problems/cf-2050a/src/main.rs\n"), "{said}");
    listener.send(&page("B1. Загадка", url, json!({"batch": batch, "interactive": true})));
    listener.send(&page("C. Cows", url, more));

    assert_eq!(
        listener.read("cf-2050a/Cargo.toml"),
        r#"[package]
name = "cf-2050a"
version = "0.0.0"
edition = "2024"
publish = false

[lints.rust]
unexpected_cfgs = { level = "warn", check-cfg = ["cfg(ONLINE_JUDGE)"] }

[dependencies]

[package.metadata.problem]
id = "2050A"
title = "A. Line Breaks"
url = "https://codeforces.com/contest/2050/problem/A"
judge = "codeforces"
time-limit-seconds = 1.5
memory-limit-mb = 512
"#
    );
    assert!(listener.read("cf-2050b1/Cargo.toml").contains("interactive = true"));
    assert!(!listener.sandbox.path("crates/problems/cf-2050b1/samples/1.in").exists());
    let keys = "input-file = \"cows.in\"\noutput-file = \"cows.out\"\nmemory-limit-mb = 256";
    assert!(listener.read("cf-2050c/Cargo.toml").contains(keys));
    for command in ["test 2050a", "test C"] {
        listener.sandbox.run(command).passes().prints("1 of 1 passed");
    }
}

#[test]
fn the_template_opens_the_files_that_a_page_names() {
    let mut listener = Listener::start();
    listener.sandbox.run("init").passes();
    let file = |name| json!({"type": "file", "fileName": name});
    for (id, more) in [
        ("both", json!({"input": file("a.in"), "output": file("a.out")})),
        ("input", json!({"input": file("a.in")})),
        ("pattern", json!({"input": {"type": "regex", "pattern": "a.*"}, "output": file("a.out")})),
    ] {
        let said = listener.send(&page(id, &format!("https://site.example/p/{id}"), more));
        assert!(!said.contains("note:"), "{said}");
        let solution = listener.read(&format!("problem-{id}/src/main.rs"));
        assert!(solution.contains("fn solve(io: &mut Io)"), "{solution}");
    }
    let both = "crates/problems/problem-both/src/main.rs";
    let printing = "println!(\"{n}\");\n    std::process::exit(0)";
    listener.sandbox.write(both, listener.sandbox.read(both).replace("io.print(n)", printing));
    assert!(!listener.read("problem-pattern/Cargo.toml").contains("-file"));
    assert!(!listener.sandbox.run("test").passes().prints("all 3").stderr.contains("warning"));
}

#[test]
fn a_stored_template_opens_them_with_the_judge_io_beside_it() {
    let mut listener = Listener::start();
    listener.sandbox.run("init").passes();
    listener.sandbox.copy("tests/stored-judge-io", "crates/judge-io/src");
    let template = "fn main() { judge_io::Io::run(|io| { let n: u8 = io.read()?; io.print(n) }) }";
    listener.sandbox.write("template.rs", template);
    let input = json!({"input": {"type": "file", "fileName": "a.in"}});
    listener.send(&page("Sum", "https://site.example/p/sum", input));
    listener.sandbox.run("bundle sum").passes().says("sample passed");
}

#[test]
fn a_limit_that_no_program_can_keep_gets_the_default() {
    let mut listener = Listener::start();
    let limits = json!({"timeLimit": 0, "memoryLimit": 1});
    let said = listener.send(&page("Sum", "https://site.example/p/sum", limits));
    for note in ["time-limit-seconds = 0, so it gets 2", "memory-limit-mb = 1, so it gets 256"] {
        assert!(said.contains(note), "{said}");
    }
    listener.sandbox.run("test sum").passes();
}

#[test]
fn a_stored_problem_keeps_the_id_that_its_title_gave_it() {
    let mut listener = Listener::start();
    for (id, url) in [
        ("p1-sum", "https://dmoj.ca/problem/spring24p1"),
        ("room-html", "https://site.example/room.html#Spring24/problems/C"),
    ] {
        listener.sandbox.run(&format!("new {id} --title Sum")).passes();
        let path = format!("crates/problems/problem-{id}/Cargo.toml");
        let manifest =
            listener.sandbox.read(&path).replace("url = \"\"", &format!("url = {url:?}"));
        listener.sandbox.write(&path, manifest);
        let said = listener.send(&page("Sum", url, json!({})));
        assert!(said.contains(&format!("Found {id}: ")), "{said}");
    }
}

#[test]
fn sending_again_completes_a_problem_and_keeps_the_users_work() {
    let mut listener = Listener::start();
    listener.sandbox.run("new 4A").passes();
    let mine = [("src/main.rs", "// mine"), ("samples/1.in", "1"), ("samples/1.out", "mine")];
    for (path, text) in mine {
        listener.sandbox.write(&format!("crates/problems/cf-4a/{path}"), text);
    }
    let tests =
        json!({"tests": [{"input": "1\n", "output": "1\n"}, {"input": "2", "output": "2"}]});
    let mut page = page("A. Watermelon", "https://codeforc.es/contest/4/problem/A", tests);
    assert!(listener.send(&page).contains("Found 4A: A. Watermelon (1 new sample)"));
    let manifest = listener.read("cf-4a/Cargo.toml");
    assert!(manifest.contains("A. Watermelon") && manifest.contains("seconds = 1.5"), "{manifest}");

    page["timeLimit"] = json!(3000);
    let said = listener.send(&page);
    assert!(
        said.contains("(0 new samples)") && said.contains("keeps time-limit-seconds"),
        "{said}"
    );
    assert_eq!(listener.read("cf-4a/Cargo.toml"), manifest);
    assert_eq!(listener.read("cf-4a/samples/2.in"), "2\n");
    mine.iter().for_each(|(path, text)| assert_eq!(listener.read(&format!("cf-4a/{path}")), *text));
}

#[test]
fn problems_of_other_sites_get_ids_of_their_own() {
    let mut listener = Listener::start();
    let contest = || json!({"batch": {"id": "x", "size": 3}});
    let pages = [
        ("sum", page("Sum", "https://first.example/p/sum", json!({}))),
        ("second-sum", page("Sum", "https://second.example/p/sum", json!({}))),
        ("spring24p1", page("P1 - Trees", "https://third.example/p/spring24p1", contest())),
        ("a-trees", page("A. Trees", "https://third.example/round/7/problems", contest())),
        ("task", page("木", "https://third.example/round/7/problems", contest())),
        ("third-task", page("森", "https://third.example/round/7/problems", contest())),
    ];
    for verb in ["Created", "Found"] {
        for (id, page) in &pages {
            let said = listener.send(page);
            assert!(said.contains(&format!("{verb} {id}: ")), "{said}");
        }
    }
}

#[test]
fn what_a_page_says_stays_text() {
    let mut listener = Listener::start();
    let name = "../../\u{1b}[2J\"\"\"\n[lib]\n*/ compile_error!(\"\"); \u{202e}";
    let more = json!({"input": {"type": "file", "fileName": "../../in.txt"}, "timeLimit": -1});
    let said = listener.send(&page(name, "https://site.example/../..\n\"", more));
    assert!(
        said.contains("no usable input-file") && !said.contains(['\u{1b}', '\u{202e}']),
        "{said}"
    );
    let is_outside =
        |path: &&String| !path.starts_with("crates/problems") && !path.starts_with("target");
    let files = listener.sandbox.files();
    let outside = Vec::from_iter(files.iter().filter(is_outside));
    assert_eq!(outside, ["Cargo.lock", "Cargo.toml", "crates", "src", "src/main.rs"]);
    listener.sandbox.run("bundle 2j-lib-compile_error").passes().says("1 sample passed");
}

#[test]
fn refusals_and_stalls_do_not_stop_it() {
    let mut listener = Listener::start();
    let mut stalled = TcpStream::connect(("127.0.0.1", listener.port)).unwrap();
    stalled.write_all(b"POST / HTTP/1.1\r\nHost: local").unwrap();
    let body = page("Refused", "https://site.example/p/refused", json!({})).to_string();
    let with = |old, new| post(&HEADERS.replace(old, new), &body);
    for (request, status, reason) in [
        (with("chrome-extension", "https"), 403, "the web page https://abcdefgh"),
        (with("chrome-extension://abcdefgh", "null"), 403, "the web page null"),
        (with("localhost", "localhost.example"), 403, "the host `localhost.example:10043`"),
        (with("application/json", "text/plain"), 415, "`text/plain`"),
        (format!("GET / HTTP/1.1\r\n{HEADERS}\r\n"), 405, "no POST"),
        (format!("POST / HTTP/1.1\r\n{HEADERS}\r\n"), 411, "no Content-Length"),
        (format!("POST / HTTP/1.1\r\n{HEADERS}Content-Length: 17000000\r\n\r\n"), 413, "16 MiB"),
        (post(HEADERS, "{\"name\": "), 400, "bad JSON"),
        (post(HEADERS, "{}"), 400, "missing field `name`"),
        ("\u{1}\r\n".into(), 400, "not HTTP"),
    ] {
        assert_eq!(listener.request("127.0.0.1", &request), status, "{request}");
        listener.running.until(reason);
    }
    assert!(!listener.sandbox.path("crates").exists());

    let host = if TcpListener::bind("[::1]:0").is_ok() { "::1" } else { "127.0.0.1" };
    let firefox = with("chrome-extension", "moz-extension").replace("localhost", "[::1]");
    assert_eq!(listener.request(host, &firefox), 200);
    listener.running.until("Created refused");
    let port = listener.port;
    listener
        .sandbox
        .run(&format!("listen --port {port}"))
        .fails()
        .says(&format!("{port} is in use"));
}

#[test]
fn what_a_stored_problem_lacks_is_added_or_noted() {
    let mut listener = Listener::start();
    listener.sandbox.run("new 4A --title Mine").passes();
    for (path, text) in [("1.in", "1"), ("2.in", "2"), ("2.out", "old")] {
        listener.sandbox.write(&format!("crates/problems/cf-4a/samples/{path}"), text);
    }
    let url = "https://codeforces.com/contest/4/problem/A";
    let tests = json!([{"input": "1", "output": "one"}, {"input": "2", "output": "two"}]);
    let said = listener.send(&page("A. Theirs", url, json!({"tests": tests})));
    assert!(said.contains("2.out is kept; the page has another answer"), "{said}");
    assert_eq!(listener.read("cf-4a/samples/1.out"), "one\n");
    assert_eq!(listener.read("cf-4a/samples/2.out"), "old");

    let said = listener.send(&page("A. Theirs", url, json!({"interactive": true})));
    assert!(said.contains("4A keeps interactive = false; the page has true"), "{said}");
}

#[test]
fn of_pages_that_come_at_once_each_is_made_that_can_be() {
    let mut listener = Listener::start();
    listener.sandbox.write("crates/problems/cf-1c/notes.txt", "");
    for letter in ["A", "B", "B", "C", "D"] {
        let page =
            page(letter, &format!("https://codeforces.com/contest/1/problem/{letter}"), json!({}));
        assert_eq!(listener.request("127.0.0.1", &post(HEADERS, &page.to_string())), 200);
    }
    let said = listener.running.until("cf-1d/src/main.rs");
    for line in ["Created 1A", "Created 1B", "Found 1B: B (0 new", "cannot make C", "Created 1D"] {
        assert_eq!(said.matches(line).count(), 1, "{said}");
    }
}
