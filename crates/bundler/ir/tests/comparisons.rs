//! Both comparisons, on small programs written in IR.

use ninebit_ir::{Behaviour, Change, Listing, SourceFacts, altered};

const PRINT: &str = "call void @_RNvNtC3std2io5print()";
const PURE: &str = "call void @_RNvNtC4core3num3abs()";
const BORROW: &str = "call void @_RNvNtC4core4cell6borrow()";
const FREE_VEC: &str = "call void @_RINvNtC4core3ptr13drop_in_placeNtC5alloc3VecE(ptr %v)";
const DROP_FILE: &str = "call void @_RINvNtC4core3ptr13drop_in_placeNtC3std4FileE(ptr %f)";
const DROP_GUARD: &str =
    "call void @_RINvNtC4core3ptr13drop_in_placeNtNtC4core4cell6RefMutE(ptr %g)";

/// A `main` in line 7 of `a.rs`, with these instructions.
fn program(instructions: &[&str]) -> [Listing; 1] {
    let body = instructions.join("\n  ");
    let drop = |call: &str| {
        let signature = call.trim_start_matches("call ");
        format!("define {signature} {{\nstart:\n  {BORROW}\n  ret void\n}}\n")
    };
    [Listing::new(format!(
        "define void @main() !dbg !1 {{\nstart:\n  {body}\n  ret void\n}}\n{}{}\
         !1 = distinct !DISubprogram(name: \"main\", file: !2, line: 7)\n\
         !2 = !DIFile(filename: \"a.rs\", directory: \"/\")\n",
        drop(DROP_FILE),
        drop(DROP_GUARD),
    ))]
}

fn change(before: &[&str], after: &[&str]) -> Option<Change> {
    let [before, after] =
        [before, after].map(|it| Behaviour::of(&program(it), SourceFacts::default()));
    let first = before.differences(&after, "a.rs").into_iter().next()?;
    assert_eq!((&*first.function, first.line), ("main", Some(7)));
    Some(first.change)
}

#[test]
fn calls_and_constants_must_be_the_same() {
    let [one, two] = ["store i32 1, ptr %a", "store i32 2, ptr %a"];
    assert_eq!(change(&[PURE, one], &[PURE, one]), None);
    assert_eq!(change(&[PURE], &[PURE, PURE]), Some(Change::Calls));
    assert_eq!(change(&[one], &[two]), Some(Change::Values));
    assert_eq!(change(&[one, two], &[two, one]), Some(Change::Arrangement));
}

#[test]
fn a_drop_may_move_if_it_only_frees_memory() {
    assert_eq!(change(&[FREE_VEC, PRINT], &[PRINT, FREE_VEC]), None);
    assert_eq!(change(&[DROP_FILE, PURE], &[PURE, DROP_FILE]), None);
    assert_eq!(change(&[DROP_FILE, PRINT], &[PRINT, DROP_FILE]), Some(Change::Order));
}

#[test]
fn a_part_of_std_has_effects_unless_it_is_known_to_have_none() {
    for path in ["NtNtC4core2io5write3all", "NtNtC5alloc2io3buf5flush", "NtNtC4core3new4part1f"] {
        let call = &format!("call void @_RNv{path}()");
        assert_eq!(change(&[DROP_FILE, call], &[call, DROP_FILE]), Some(Change::Order), "{path}");
    }
}

#[test]
fn a_count_that_is_read_is_an_effect_wherever_rc_is() {
    for module in ["NtC5alloc2rc", "NtNtC5alloc3rcs2rc"] {
        let [drop, count] =
            ["4drop", "12strong_count"].map(|name| format!("call void @_RNv{module}{name}()"));
        assert_eq!(change(&[&drop, PRINT], &[PRINT, &drop]), None);
        assert_eq!(change(&[&drop, &count], &[&count, &drop]), Some(Change::Order), "{module}");
    }
}

#[test]
fn a_guard_may_move_past_what_it_does_not_block() {
    assert_eq!(change(&[DROP_GUARD, PRINT], &[PRINT, DROP_GUARD]), None);
    assert_eq!(change(&[DROP_GUARD, BORROW], &[BORROW, DROP_GUARD]), Some(Change::Order));
}

#[test]
fn only_the_exact_comparison_sees_which_value_goes_where() {
    let loads = ["%x = load i32, ptr %p", "%y = load i32, ptr %q"];
    let with = |last| [loads[0], loads[1], last];
    let [forward, backward] = ["%d = sub i32 %x, %y", "%d = sub i32 %y, %x"].map(with);
    assert_eq!(change(&forward, &backward), None);
    assert_eq!(altered(&program(&forward), &program(&backward)), ["main"]);
    assert!(altered(&program(&forward), &program(&with("%renamed = sub i32 %x, %y"))).is_empty());
}

#[test]
fn the_exact_comparison_reads_the_way_to_an_exit_but_not_to_a_panic() {
    let differs_before = |end| {
        let [one, two] = ["store i32 1, ptr %a", "store i32 2, ptr %a"]
            .map(|it| program(&[it, end, "unreachable\nrest:"]));
        !altered(&one, &two).is_empty()
    };
    assert!(differs_before("call void @_RNvNtC3std7process4exit()"));
    assert!(!differs_before("call void @_RNvNtC4core9panicking5panic()"));
}
