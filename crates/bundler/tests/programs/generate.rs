//! Random workspaces. Every module uses the same names, so a path, import or impl that goes astray
//! tends to compile and change the output. The crates have different editions, and code whose guards
//! and printing drops tell editions apart. `cargo run` gives the expected output.

use fastrand::Rng;

const LIBRARIES: [&str; 3] = ["alpha", "beta", "gamma"];
/// Modules may have the names of crates.
const MODULES: [&str; 5] = ["util", "tree", "alpha", "beta", "gamma"];

struct Generator {
    rng: Rng,
    archive: String,
    /// The crate and the path of each finished module.
    finished: Vec<(&'static str, String)>,
    /// Whether the workspace has code that means something else in edition 2024.
    is_sensitive: bool,
}

pub fn workspace(seed: u64) -> String {
    let mut rng = Rng::with_seed(seed);
    let is_sensitive = seed % 3 == 2;
    let edition = rng.choice(["2021", "2024"]).unwrap();
    let mut archive = format!("edition: {edition}\n");
    archive += if is_sensitive { "may-refuse: would drop a value at another time\n" } else { "" };
    let mut generator = Generator { rng, archive, finished: Vec::new(), is_sensitive };
    for (index, name) in LIBRARIES.into_iter().enumerate() {
        let edition = generator.pick(&["2018", "2021", "2024"]);
        generator.manifest(name, edition, &format!("{name}/"), "../", &LIBRARIES[..index]);
        let root = generator.module(name, "", &format!("{name}/src/"));
        let answer = generator.rng.u8(..);
        let exported = format!(
            "#[macro_export]\nmacro_rules! value {{ () => {{ $crate::value() + {answer} }}; }}\n"
        );
        generator.file(&format!("{name}/src/lib.rs"), &(root + &exported));
    }
    generator.manifest("app", edition, "", "", &LIBRARIES);
    let root = generator.module("app", "", "src/");
    let library = generator.pick(&LIBRARIES);
    let main =
        format!("fn main() {{ println!(\"{{}} {{}}\", value(), ::{library}::value!()); }}\n");
    generator.file("src/main.rs", &(root + &main));
    // The unused functions are drawn at random, so a workspace may have none.
    let has_unused = generator.archive.contains("fn unused_function");
    let header = if has_unused { "absent: unused_function\n" } else { "" };
    header.to_owned() + &generator.archive
}

impl Generator {
    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        choices[self.rng.usize(..choices.len())]
    }

    fn file(&mut self, path: &str, content: &str) {
        self.archive += &format!("-- {path} --\n{content}");
    }

    fn manifest(
        &mut self,
        name: &str,
        edition: &str,
        dir: &str,
        to_root: &str,
        dependencies: &[&str],
    ) {
        let mut text =
            format!("[package]\nname = \"{name}\"\nversion = \"0.1.0\"\nedition = \"{edition}\"\n");
        text += if name == "app" { "[workspace]\n" } else { "" };
        text +=
            "[lints.rust]\nwarnings = \"allow\"\n[features]\nred = []\nblue = []\n[dependencies]\n";
        for dependency in dependencies {
            let features = self.pick(&["", "", "\"red\"", "\"blue\""]);
            text += &format!(
                "{dependency} = {{ path = \"{to_root}{dependency}\", features = [{features}] }}\n"
            );
        }
        self.file(&format!("{dir}Cargo.toml"), &text);
    }

    /// The text of a module whose children's files go in `dir`.
    fn module(&mut self, krate: &'static str, path: &str, dir: &str) -> String {
        let count = if path.matches("::").count() < 2 { self.rng.usize(..3) } else { 0 };
        let children = self.rng.choose_multiple(MODULES, count);
        let mut text = String::new();
        for child in &children {
            let body = self.module(krate, &format!("{path}::{child}"), &format!("{dir}{child}/"));
            let file = self.pick(&["", ".rs", "/mod.rs"]);
            if file.is_empty() {
                text += &format!("pub mod {child} {{\n{body}}}\n");
            } else {
                self.file(&format!("{dir}{child}{file}"), &body);
                text += &format!("pub mod {child};\n");
            }
        }
        let uses: String = (0..self.rng.usize(1..4))
            .filter_map(|_| self.use_of_earlier(krate, path, &children))
            .collect();
        text += &self.items(krate, path);
        let uses = uses + &self.drops();
        text += &format!(
            "pub fn value() -> u64 {{\n    let mut sum = BASE;\n{uses}    sum % 1000\n}}\n"
        );
        self.finished.push((krate, path.into()));
        text
    }

    /// A statement with guards or drops. The first few do the same in every edition.
    fn drops(&mut self) -> String {
        let harmless = [
            "{ let cell = std::cell::RefCell::new(Some(3)); let n = if let Some(n) = *cell.borrow() { n } else { 0 }; n }",
            "{ let mut heap = vec![String::from(\"a\")]; let mut n = 0; while let Some(s) = heap.pop() { n += s.len() as u64 } n }",
            "{ let _first = Loud(1); let second = Loud(2); second.0 }",
            "{ let words = vec![String::new()]; words.clone().len() as u64 }",
        ];
        let sensitive = [
            "{ let n = (|| { let _local = Loud(1); Loud(2).get() })(); n }",
            "{ let n = if let 0 = Loud(3).get() { 0 } else { Loud(4).get() }; n }",
            "{ let cell = std::cell::RefCell::new(None); let n = if let Some(n) = *cell.borrow() { n } else { cell.try_borrow_mut().is_ok() as u64 }; n }",
        ];
        let is_sensitive = self.is_sensitive && self.rng.u8(..4) == 0;
        let block = self.pick(if is_sensitive { &sensitive[..] } else { &harmless[..] });
        format!("    sum = sum * 31 + {block};\n")
    }

    fn items(&mut self, krate: &str, path: &str) -> String {
        let [a, b, c, d] = [(); 4].map(|()| self.rng.u16(..));
        let condition = self.pick(&[
            "feature = \"red\"",
            "any(test, feature = \"blue\")",
            "all(feature = \"red\", not(feature = \"blue\"))",
        ]);
        let visibility = self.pick(&[
            "pub",
            "pub(crate)",
            "",
            if path.is_empty() { "pub(self)" } else { "pub(super)" },
        ]);
        let optional = [
            format!("impl Thing {{ {visibility} fn size(&self) -> u64 {{ {c} }} }}\n"),
            format!("impl Drop for Thing {{ fn drop(&mut self) {{ println!(\"drop {krate}{path}\") }} }}\n"),
            "impl std::ops::Mul<u8> for Thing { type Output = u64; fn mul(self, _: u8) -> u64 { 8 } }\n".into(),
            format!("{} fn unused_function() -> u64 {{ value() }}\n", if krate == "app" { "#[cfg(test)]" } else { "pub" }),
        ];
        let optional: String = optional.into_iter().filter(|_| self.rng.bool()).collect();
        let overriding = if self.rng.bool() {
            format!("fn size(&self) -> u64 {{ {d} }}")
        } else {
            String::new()
        };
        format!(
            "#[cfg({condition})]\npub const BASE: u64 = {a};\n#[cfg(not({condition}))]\npub const BASE: u64 = {b};\n\
             struct Loud(u64);\nimpl Loud {{ fn get(&self) -> u64 {{ self.0 }} }}\n\
             impl Drop for Loud {{ fn drop(&mut self) {{ println!(\"{{}}\", self.0) }} }}\n\
             #[derive(Clone, Debug, Default)]\npub struct Thing;\n\
             pub trait Size {{ fn size(&self) -> u64 {{ BASE }} }}\nimpl Size for Thing {{ {overriding} }}\n\
             impl std::ops::Mul<i32> for Thing {{ type Output = u64; fn mul(self, _: i32) -> u64 {{ 32 }} }}\n{optional}"
        )
    }

    /// A statement that adds something from a finished module to `sum`.
    fn use_of_earlier(&mut self, krate: &str, path: &str, children: &[&str]) -> Option<String> {
        let (other, other_path) = self.rng.choice(&self.finished)?.clone();
        let root = match self.rng.bool() {
            true if other == krate => "crate".into(),
            false if other == krate => {
                format!("self{}", "::super".repeat(path.matches("::").count()))
            }
            true if !children.contains(&other) => other.into(),
            _ => format!("::{other}"),
        };
        let module = root + &other_path;
        let block = self.pick(&[
            "{ PATH::value() }",
            "{ use PATH::{value as theirs, BASE}; theirs() + BASE }",
            "{ use PATH::{Size as _, Thing as Theirs}; Theirs.size() }",
            "{ use PATH::Thing; Thing::default() * 2 }",
            "{ format!(\"{:?}{}\", PATH::Thing, PATH::BASE).len() as u64 }",
            "{ use PATH::BASE as THEIRS; match BASE { THEIRS => 1, _ => 2 } }",
        ]);
        Some(format!("    sum = sum * 31 + {};\n", block.replace("PATH", &module)))
    }
}
