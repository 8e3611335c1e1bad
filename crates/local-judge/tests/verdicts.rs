//! Judges copies of this very program, which act as their first argument says.

use libtest_mimic::{Arguments, Trial};
use local_judge::{Ending, Judge, Judgement, Limits, Program, Role, Rules, Speaker};
use local_judge::{Timeout, Verdict, Wrong};
use std::hint::black_box;
use std::time::{Duration, Instant};
use std::{env, fs, io, process, thread};

fn main() {
    local_judge::supervise_if_asked();
    if let [_, flag, part, files @ ..] = &Vec::from_iter(env::args())[..]
        && flag == "--act"
    {
        return act(part, files);
    }
    macro_rules! trials {
        ($($test:ident),*) => {
            vec![$(Trial::test(stringify!($test), || {
                $test();
                Ok(())
            })),*]
        };
    }
    let trials = trials![
        plain_verdicts,
        time_is_processor_time,
        memory_and_stack,
        named_files,
        checkers,
        whoever_fails_first_decides,
        a_checker_follows_an_interactor,
        an_endless_dialogue_is_the_solutions_fault
    ];
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}

fn act(part: &str, files: &[String]) {
    let hear = || io::stdin().lines().next().map_or(String::new(), Result::unwrap);
    let read = |index: usize| fs::read_to_string(&files[index]).unwrap();
    match part {
        "echo" => println!("{}", hear()),
        "quit" => {}
        "panic" => process::exit(101),
        "crash" => {
            println!("so far");
            process::exit(3)
        }
        "spin" => loop {
            black_box(());
        },
        "nap" => {
            thread::sleep(Duration::from_millis(400));
            println!("{}", hear());
        }
        "listen" => drop((hear(), hear())),
        "sleep" => thread::sleep(Duration::MAX),
        "hoard" => {
            let _hoard = black_box(vec![1u8; 200 << 20]);
            thread::sleep(Duration::from_millis(100));
        }
        "recurse" => println!("{}", recurse(usize::MAX)),
        "copy" => fs::write("out.txt", fs::read("in.txt").unwrap()).unwrap(),
        "guess" => {
            println!("not {}", hear());
            assert_eq!(hear(), "right");
        }
        "echo-and-crash" => {
            println!("{}", hear());
            process::exit(3)
        }
        "quiz" => {
            print!("{}", read(0));
            let reply = hear();
            if reply != read(0).trim() {
                println!("wrong");
                // The solution crashes on that meanwhile. Work, unlike sleep, has no deadline.
                think(Duration::from_millis(20));
                process::exit(1);
            }
            fs::write(&files[1], reply).unwrap();
        }
        "parrot" => io::stdin().lines().for_each(|line| println!("{}", line.unwrap())),
        "ask-and-think" | "ask-and-sleep" => loop {
            println!("again");
            hear();
            match part {
                "ask-and-think" => think(Duration::from_millis(2)),
                _ => thread::sleep(Duration::from_millis(2)),
            }
        },
        "think-and-ask" => {
            think(Duration::from_secs(2));
            println!("7");
            hear();
        }
        "same-length" if read(1).trim().len() != read(2).trim().len() => {
            println!("on stdout");
            eprintln!("on stderr");
            process::exit(2)
        }
        "same-length" => {}
        _ => unreachable!(),
    }
}

fn think(time: Duration) {
    let start = Instant::now();
    while start.elapsed() < time {}
}

fn recurse(depth: usize) -> usize {
    if depth == 0 { 0 } else { black_box(recurse(depth - 1)) + black_box([1; 32])[0] }
}

fn actor(part: &str) -> Program {
    Program::new(env::current_exe().unwrap()).args(["--act", part])
}

fn rules(milliseconds: u64) -> Rules {
    let time = Duration::from_millis(milliseconds);
    Rules::new(Limits { time, memory: 64 << 20, stack: 64 << 20 })
}

/// The input is `7`.
fn judge(rules: &Rules, part: &str, answer: Option<&str>) -> Judgement {
    let dir = tempfile::tempdir().unwrap();
    let file = |name, text| {
        fs::write(dir.path().join(name), text).unwrap();
        dir.path().join(name)
    };
    let input = file("in", "7");
    let answer = answer.map(|answer| file("out", answer));
    Judge::new(rules.clone(), dir.path()).judge(&actor(part), &input, answer.as_deref()).unwrap()
}

macro_rules! assert_verdict {
    ($judgement:expr, $verdict:pat $(if $guard:expr)?) => {{
        let verdict = &$judgement.verdict;
        assert!(matches!(verdict, $verdict $(if $guard)?), "{verdict:?}");
    }};
}

fn plain_verdicts() {
    let rules = rules(5000);
    assert_verdict!(judge(&rules, "echo", Some("7")), Verdict::Accepted);
    assert_verdict!(judge(&rules, "echo", Some("8")), Verdict::WrongAnswer(Wrong::Differs(_)));
    assert_verdict!(judge(&rules, "echo", None), Verdict::Unjudged);
    let crash = judge(&rules, "crash", Some("so far"));
    assert_verdict!(crash, Verdict::RuntimeError(how) if how.ends_with('3'));
    assert_eq!(crash.output.bytes, b"so far\n");
}

fn time_is_processor_time() {
    let rules = rules(200);
    assert_verdict!(judge(&rules, "nap", Some("7")), Verdict::Accepted);
    assert_verdict!(judge(&rules, "sleep", Some("7")), Verdict::TimeLimit(Timeout::Waiting));
    assert_verdict!(judge(&rules, "spin", Some("7")), Verdict::TimeLimit(_));
}

fn memory_and_stack() {
    let rules = rules(5000);
    assert_verdict!(judge(&rules, "hoard", Some("")), Verdict::MemoryLimit);
    assert_verdict!(judge(&rules, "recurse", Some("")), Verdict::StackOverflow(_));
}

fn named_files() {
    let mut rules = rules(5000);
    rules.input_file = Some("in.txt".into());
    assert_verdict!(judge(&rules, "echo", Some("7")), Verdict::WrongAnswer(Wrong::Differs(_)));
    rules.output_file = Some("out.txt".into());
    assert_verdict!(judge(&rules, "copy", Some("7")), Verdict::Accepted);
    assert_verdict!(judge(&rules, "quit", Some("")), Verdict::WrongAnswer(Wrong::NoOutputFile));
}

fn checkers() {
    let mut rules = rules(5000);
    rules.checker = Some(actor("same-length"));
    assert_verdict!(judge(&rules, "echo", Some("8")), Verdict::Accepted);
    assert_verdict!(
        judge(&rules, "echo", Some("88")),
        Verdict::WrongAnswer(Wrong::Rejected(Role::Checker, message))
            if message.bytes == b"on stdout\non stderr\n"
    );
    rules.checker = Some(actor("crash"));
    assert_verdict!(judge(&rules, "echo", Some("7")), Verdict::JuryFailure(Role::Checker, _));
}

fn whoever_fails_first_decides() {
    let mut rules = rules(200);
    rules.interactor = Some(actor("quiz"));
    let play = |part| judge(&rules, part, None);
    assert_verdict!(play("echo"), Verdict::Accepted);
    assert_verdict!(play("quit"), Verdict::WrongAnswer(Wrong::Rejected(Role::Interactor, _)));
    assert_verdict!(play("echo-and-crash"), Verdict::RuntimeError(_));
    assert_verdict!(play("panic"), Verdict::RuntimeError(_));
    assert_verdict!(play("spin"), Verdict::TimeLimit(_));
    assert_verdict!(play("listen"), Verdict::TimeLimit(Timeout::BothWaiting));

    let guess = play("guess");
    assert_verdict!(guess, Verdict::WrongAnswer(Wrong::Rejected(Role::Interactor, _)));
    let turns = Vec::from_iter(guess.dialogue.iter().map(|turn| (turn.speaker, &turn.text[..])));
    let interactor = Speaker::Interactor;
    let solution = Speaker::Solution;
    assert_eq!(
        turns,
        [(interactor, &b"7\n"[..]), (solution, b"not 7\n"), (interactor, b"wrong\n")]
    );

    rules.interactor = Some(actor("crash"));
    assert_verdict!(
        judge(&rules, "guess", None),
        Verdict::JuryFailure(Role::Interactor, failure)
            if matches!(failure.ending, Ending::Exit { code: Some(3), .. })
    );
}

fn a_checker_follows_an_interactor() {
    let mut rules = rules(5000);
    rules.interactor = Some(actor("quiz"));
    rules.checker = Some(actor("same-length"));
    assert_verdict!(judge(&rules, "echo", Some("8")), Verdict::Accepted);
    assert_verdict!(
        judge(&rules, "echo", Some("88")),
        Verdict::WrongAnswer(Wrong::Rejected(Role::Checker, _))
    );
}

fn an_endless_dialogue_is_the_solutions_fault() {
    let mut rules = rules(500);
    for part in ["ask-and-think", "ask-and-sleep"] {
        rules.interactor = Some(actor(part));
        assert_verdict!(judge(&rules, "parrot", None), Verdict::TimeLimit(Timeout::Talking));
    }
    rules.limits.time = Duration::from_millis(200);
    rules.interactor = Some(actor("think-and-ask"));
    assert_verdict!(judge(&rules, "echo", None), Verdict::Accepted);
    rules.interactor = Some(actor("ask-and-sleep"));
    assert_verdict!(judge(&rules, "quit", None), Verdict::JuryFailure(Role::Interactor, _));
}
