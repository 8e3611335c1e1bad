//! Pruning on small libraries, with a [study by names](Study::by_names) in place of rustc.

use crate::cut::cut;
use crate::keep::{Extent, Keep};
use crate::mend::mend;
use crate::selection::Selection;
use crate::stubs::Stubs;
use crate::study::Study;
use cargo_metadata::Edition;
use ninebit_syntax::CrateId;
use ninebit_toolchain::Finding;

/// A library `lib` and a solution, in which the `instantiated` functions run.
struct Case<'a> {
    library: &'a str,
    solution: &'a str,
    instantiated: &'a [&'a str],
}

impl Case<'_> {
    fn with<T>(&self, keep: &Keep, look: impl FnOnce(&Selection) -> T) -> T {
        let program = ninebit_fixtures::program_of(&["lib", "app"]);
        let texts = program
            .crates
            .keys()
            .zip([self.library, self.solution].map(ninebit_fixtures::text_of))
            .collect();
        let study = Study::by_names(program, &texts, self.instantiated);
        look(&Selection::of(&study, keep).unwrap())
    }

    /// What stays of the library, on one line.
    fn pruned(&self, keep: &Keep) -> String {
        let text = self.with(keep, |it| {
            cut(it, CrateId::from(0), Edition::E2021, &mut Stubs::default()).unwrap().text
        });
        Vec::from_iter(text.split_whitespace()).join(" ")
    }

    /// What stays once the first draft has failed with this error.
    fn mended(&self, message: &str) -> String {
        let errors = [Finding { message: message.into(), ..Finding::default() }];
        let restored = self.with(&Keep::default(), |it| mend(it, &errors).into_keys().collect());
        self.pruned(&Keep { restored, ..Keep::default() })
    }
}

#[test]
fn what_is_used_stays_with_its_modules_and_imports() {
    let library = "mod a { pub fn f() { g() } fn g() {} pub fn h() {} } mod b { pub fn i() {} } \
                   pub use a::{f, h}; pub use b::*;";
    let case = Case { library, solution: "fn main() { lib::f() }", instantiated: &[] };
    assert_eq!(
        case.pruned(&Keep::default()),
        "mod a { pub fn f() { g() } fn g() {} } pub use a::f;"
    );
}

const IMPLS: Case = Case {
    library: "#[derive(Debug, Clone, Copy, Hash)] pub struct S; pub struct Unused; \
              impl Add for S { fn add() {} } impl Sub for S { fn sub() {} } impl Drop for Unused {}",
    solution: "fn main() { lib::S; }",
    instantiated: &["Add::add"],
};

#[test]
fn idle_impls_go_but_for_copy_and_what_that_needs() {
    assert_eq!(
        IMPLS.pruned(&Keep::default()),
        "#[derive(Clone, Copy)] pub struct S; impl Add for S { fn add() {} }"
    );
}

#[test]
fn a_wider_extent_keeps_the_impls_of_the_types_in_use() {
    let keep = Keep { extent: Extent::AllImpls, ..Keep::default() };
    assert_eq!(
        IMPLS.pruned(&keep),
        "#[derive(Debug, Clone, Copy, Hash)] pub struct S; impl Add for S { fn add() {} } impl Sub for S { fn sub() {} }"
    );
}

#[test]
fn an_error_brings_back_the_impl_that_it_names_and_no_other() {
    assert_eq!(
        IMPLS.mended("the trait bound `S: Hash` is not satisfied"),
        "#[derive(Clone, Copy, Hash)] pub struct S; impl Add for S { fn add() {} }"
    );
    assert_eq!(IMPLS.mended("something else"), IMPLS.pruned(&Keep::default()));
}

#[test]
fn a_derive_comes_back_with_those_for_its_fields() {
    let library = "#[derive(Hash)] struct A; #[derive(Hash, Debug)] pub struct B(A);";
    let case = Case { library, solution: "fn main() { lib::B; }", instantiated: &[] };
    assert_eq!(
        case.mended("the trait bound `B: Hash` is not satisfied"),
        "#[derive(Hash)] struct A; #[derive(Hash)] pub struct B(A);"
    );
}

#[test]
fn a_method_that_only_fills_a_vtable_goes_from_the_trait_and_its_impls() {
    let library =
        "pub trait T { fn f(); fn g(); } pub struct S; impl T for S { fn f() {} fn g() {} }";
    let mut case =
        Case { library, solution: "fn main() { lib::S.f() }", instantiated: &["T::f", "T::g"] };
    assert_eq!(
        case.pruned(&Keep::default()),
        "pub trait T { fn f(); } pub struct S; impl T for S { fn f() {} }"
    );
    case.solution = "fn main() { lib::S.f().g() }";
    assert_eq!(case.pruned(&Keep::default()), library);
}

#[test]
fn an_idle_method_of_a_standard_trait_stays_only_if_it_is_required() {
    let library = "pub struct S; impl Iterator for S { fn next() {} fn nth() {} fn last() {} }";
    let case =
        Case { library, solution: "fn main() { lib::S; }", instantiated: &["Iterator::last"] };
    assert_eq!(
        case.pruned(&Keep::default()),
        "pub struct S; impl Iterator for S { fn next() {} fn last() {} }"
    );
}

#[test]
fn a_stub_takes_the_place_of_a_long_body_and_of_what_that_uses() {
    let library = "pub struct S; fn a_helper_with_a_name_longer_than_any_stub() {} \
                   impl Foreign for S { fn f() {} fn g() { a_helper_with_a_name_longer_than_any_stub() } }";
    let case = Case { library, solution: "fn main() { lib::S; }", instantiated: &["Foreign::f"] };
    assert_eq!(case.pruned(&Keep::default()), library);
    let stubbed = case.pruned(&Keep { has_stubs: true, ..Keep::default() });
    assert!(
        stubbed.ends_with("S; impl Foreign for S { fn f() {} fn g() { __ninebit_stub::<0>() } }"),
        "{stubbed}"
    );
}
