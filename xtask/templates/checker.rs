//! Decides whether an output is right. What it writes to standard error is shown with the verdict.

fn main() {
    let file = |index| std::fs::read_to_string(std::env::args().nth(index).unwrap()).unwrap();
    // The answer is empty for a case that has none.
    let input = file(1);
    let output = file(2);
    let answer = file(3);
    if output.trim().is_empty() {
        reject("there is no output");
    }
    if output.split_whitespace().eq(answer.split_whitespace()) {
        accept("it is the answer");
    }
    todo!("check the output against the input {input:?}, and remove this line");
}

fn accept(message: &str) -> ! {
    eprintln!("{message}");
    std::process::exit(0)
}

fn reject(message: &str) -> ! {
    eprintln!("{message}");
    std::process::exit(1)
}
