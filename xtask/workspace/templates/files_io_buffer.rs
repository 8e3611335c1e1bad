fn run_on_files(solve: impl FnOnce(&mut judge_io::Io) -> judge_io::Result<()>) {
    let input = std::io::stdin();
    let output = std::io::stdout();
    judge_io::Io::run_on(input, output, solve);
}
