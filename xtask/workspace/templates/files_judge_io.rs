fn run_on_files(solve: impl FnOnce(&mut judge_io::Io) -> judge_io::Result<()>) {
    let mut input = std::io::stdin();
    let mut output = std::io::stdout();
    let mut io = judge_io::Io::new(&mut input, &mut output);
    solve(&mut io).and(io.flush()).unwrap();
}
