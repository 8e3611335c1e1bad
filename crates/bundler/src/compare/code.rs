//! The text of one function's IR: its blocks, and the parts of an instruction.

use std::collections::HashMap;

pub struct Block<'a> {
    pub instructions: Vec<&'a str>,
    pub successors: Vec<&'a str>,
}

impl Block<'_> {
    /// Whether it panics or exits.
    pub fn never_ends(&self) -> bool {
        self.instructions.last().is_some_and(|last| last.starts_with("  unreachable"))
    }
}

pub fn blocks(code: &str) -> Vec<(&str, Block<'_>)> {
    let mut blocks: Vec<(&str, Block)> = Vec::new();
    for line in code.lines().skip(1).filter(|line| !line.is_empty() && !line.starts_with(';')) {
        match blocks.last_mut().filter(|_| line.starts_with(' ')) {
            Some((_, block)) => {
                let line = line.split(", !").next().unwrap_or(line);
                block.instructions.push(line);
                block
                    .successors
                    .extend(line.split("label ").skip(1).filter_map(|it| locals(it).next()));
            }
            None => {
                let label = line.split(": ").next().unwrap_or(line).trim_end_matches(':');
                blocks.push((label, Block { instructions: Vec::new(), successors: Vec::new() }));
            }
        }
    }
    blocks
}

/// The blocks that can run, in an order that depends only on the branches.
pub fn depth_first<'a, 'b>(blocks: &'b [(&'a str, Block<'a>)]) -> Vec<(&'a str, &'b Block<'a>)> {
    let mut waiting: HashMap<&str, &Block> =
        blocks.iter().map(|(label, block)| (*label, block)).collect();
    let (mut pending, mut order) =
        (Vec::from_iter(blocks.first().map(|(label, _)| *label)), Vec::new());
    while let Some(label) = pending.pop() {
        if let Some(block) = waiting.remove(label) {
            order.push((label, block));
            pending.extend(block.successors.iter().rev());
        }
    }
    order
}

/// The names after `%`. Those in quotes are types.
pub fn locals(line: &str) -> impl Iterator<Item = &str> {
    let names = line.split('%').skip(1).filter_map(|rest| rest.split([' ', ',', ')', '(']).next());
    names.filter(|name| !name.starts_with('"'))
}

pub fn literals(operation: &str) -> impl Iterator<Item = &str> {
    let words = || operation.split(' ').map(|word| word.trim_end_matches([',', ')']));
    let is_literal = |word: &str| {
        word.trim_start_matches('-').starts_with(|c: char| c.is_ascii_digit())
            || word == "true"
            || word == "false"
    };
    let pairs = words().zip(words().skip(1));
    pairs.filter(move |&(before, word)| before != "align" && is_literal(word)).map(|(_, word)| word)
}

pub fn is_indirect_call(line: &str) -> bool {
    let called =
        line.split_once(" call ").map(|(_, call)| call.split_once('(').map_or(call, |it| it.0));
    !line.starts_with(';')
        && called.is_some_and(|called| {
            !called.contains('@') && (called.contains('%') || called.contains(" asm "))
        })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_and_alignments_are_no_literals() {
        let call =
            "call void @f(ptr sret([24 x i8]) align 8 %v, i64 -3, i1 true, double 1.5e+00) #13";
        assert_eq!(Vec::from_iter(literals(call)), ["-3", "true", "1.5e+00"]);
    }

    #[test]
    fn blocks_go_by_their_branches_and_not_by_the_text() {
        let code = "define @f() {\nstart:\n  br i1 %c, label %a, label %b, !dbg !1\n\n\
                    b:  ; preds = %start\n  ret void\ndead:\n  br label %b\na:\n  br label %b\n";
        let blocks = blocks(code);
        assert_eq!(Vec::from_iter(depth_first(&blocks).iter().map(|it| it.0)), ["start", "a", "b"]);
    }
}
