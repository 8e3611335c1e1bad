//! The text of one function's IR: its blocks, and the parts of an instruction.

use std::collections::HashMap;

#[derive(Default)]
pub struct Block<'a> {
    pub instructions: Vec<Instruction<'a>>,
    /// The labels that may come next if nothing panics.
    pub successors: Vec<&'a str>,
}

#[derive(Clone, Copy)]
pub struct Instruction<'a> {
    pub text: &'a str,
    /// If this is a call: the label of the block that drops the function's values when the call
    /// panics.
    pub cleanup: Option<&'a str>,
    /// The `N` of its `!dbg !N`, which leads to its line in the source.
    pub location: Option<&'a str>,
}

impl Block<'_> {
    /// Whether the block panics or exits.
    pub fn never_ends(&self) -> bool {
        self.instructions.last().is_some_and(|last| last.text.starts_with("  unreachable"))
    }

    pub fn returns(&self) -> bool {
        self.instructions.last().is_some_and(|last| last.text.starts_with("  ret "))
    }

    fn ends_in_call(&self) -> bool {
        self.instructions.last().is_some_and(|last| last.cleanup.is_some())
    }
}

/// The blocks of a function that can run, each with its label. Their order depends only on the
/// branches, and not on the text. Those that run only after a panic come last.
pub fn blocks(code: &str) -> Vec<(&str, Block<'_>)> {
    let Some((entry, mut waiting)) = parse(code) else { return Vec::new() };
    let mut entrances = HashMap::<&str, usize>::new();
    for successor in waiting.values().flat_map(|block| &block.successors) {
        *entrances.entry(successor).or_default() += 1;
    }
    let mut pending = vec![entry];
    let mut cleanups = Vec::new();
    let mut order = Vec::new();
    while let Some(label) = pending.pop().or_else(|| cleanups.pop()) {
        let Some(mut block) = waiting.remove(label) else { continue };
        // LLVM ends a block at each call after whose panic there is something to drop. So a
        // harmless drop that moves would change where blocks end. To hide that, such blocks are
        // joined again.
        while block.ends_in_call() {
            let next = match block.successors[..] {
                ["unreachable"] => Some(Block { instructions: vec![NEVER], ..Block::default() }),
                [next] if entrances[next] == 1 => waiting.remove(next),
                _ => None,
            };
            let Some(next) = next else { break };
            block.instructions.extend(next.instructions);
            block.successors = next.successors;
        }
        pending.extend(block.successors.iter().rev());
        cleanups.extend(block.instructions.iter().filter_map(|instruction| instruction.cleanup));
        order.push((label, block));
    }
    order
}

const NEVER: Instruction = Instruction { text: "  unreachable", cleanup: None, location: None };

/// The label of a function's first block, and all its blocks by their labels.
fn parse(code: &str) -> Option<(&str, HashMap<&str, Block<'_>>)> {
    let mut blocks: Vec<(&str, Block)> = Vec::new();
    for line in code.lines().skip(1).filter(|line| !line.is_empty() && !line.starts_with(';')) {
        if !line.starts_with(' ') || blocks.is_empty() {
            let label = line.split(": ").next().unwrap_or(line).trim_end_matches(':');
            blocks.push((label, Block::default()));
            continue;
        }
        let (_, block) = blocks.last_mut()?;
        let text = line.split(", !").next().unwrap_or(line);
        let location = line.split_once(", !dbg !").and_then(|(_, rest)| rest.split(',').next());
        let mut labels = text.split("label ").skip(1).filter_map(|rest| locals(rest).next());
        // An `invoke` has a second line: `to label %next unwind label %cleanup`.
        if text.trim_start().starts_with("to label ") {
            block.successors.extend(labels.next());
            let invoke = block.instructions.last_mut()?;
            invoke.cleanup = labels.next();
            invoke.location = location;
        } else {
            block.successors.extend(labels);
            block.instructions.push(Instruction { text, cleanup: None, location });
        }
    }
    Some((blocks.first()?.0, blocks.into_iter().collect()))
}

/// The locals that a line names: each `%name`. A `%"name"` in quotes is a type, and is skipped.
pub fn locals(line: &str) -> impl Iterator<Item = &str> {
    let names = line.split('%').skip(1).filter_map(|rest| rest.split([' ', ',', ')', '(']).next());
    names.filter(|name| !name.starts_with('"'))
}

/// An instruction without the local that gets its result.
pub fn operation(line: &str) -> &str {
    match line.split_once(" = ") {
        Some((_, operation)) if line.starts_with("  %") => operation.trim(),
        _ => line.trim(),
    }
}

/// The words with which an operand can end although it is no constant. Integer types such as `i32`
/// are recognised without this list.
const NO_CONSTANTS: [&str; 12] = [
    "ptr",
    "half",
    "float",
    "double",
    "fp128",
    "void",
    "poison",
    "undef",
    "null",
    "cleanup",
    "unreachable",
    "to",
];

/// The constants in an instruction. An operand in an unknown form counts as one.
pub fn literals(operation: &str) -> impl Iterator<Item = &str> {
    let words = Vec::from_iter(operation.split('"').step_by(2).flat_map(|part| part.split(' ')));
    (1..words.len()).filter_map(move |index| {
        let word = words[index].trim_end_matches([',', ')']);
        let is_number = word.trim_start_matches('-').starts_with(|c: char| c.is_ascii_digit());
        let ends_operand =
            word != words[index] || words.get(index + 1).is_none_or(|&next| next == "to");
        let is_integer_type =
            word.strip_prefix('i').is_some_and(|bits| bits.parse::<u32>().is_ok());
        let is_known = word.is_empty()
            || word.contains(['%', '@', '#', '[', ']', '{', '}', '<', '>'])
            || is_integer_type
            || NO_CONSTANTS.contains(&word);
        let is_alignment = words[index - 1] == "align";
        let is_constant = is_number || (ends_operand && !is_known);
        (is_constant && !is_alignment).then_some(word)
    })
}

/// If the instruction is a call, the text after its `call` or `invoke`.
pub fn call(line: &str) -> Option<&str> {
    let (_, call) = line.split_once(" call ").or_else(|| line.split_once(" invoke "))?;
    (!line.starts_with(';')).then_some(call)
}

pub fn is_indirect_call(line: &str) -> bool {
    let called = call(line).and_then(|call| call.split('(').next());
    called.is_some_and(|it| !it.contains('@') && (it.contains('%') || it.contains(" asm ")))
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
    fn an_operand_in_any_form_is_a_constant() {
        for (operation, expected) in [
            (
                "call void @\"f a, b\"(float noundef f0x3DCCCCCD, double +qnan, ptr %x)",
                &["f0x3DCCCCCD", "+qnan"][..],
            ),
            ("fadd double %a, inf", &["inf"]),
            ("fptrunc double new_form to float", &["new_form"]),
            ("load i32, ptr %a, align 4", &[]),
            ("insertvalue { ptr, i64 } poison, ptr @s, 0", &["0"]),
        ] {
            assert_eq!(Vec::from_iter(literals(operation)), expected);
        }
    }

    #[test]
    fn blocks_go_by_their_branches_and_not_by_the_text() {
        let code = "define @f() {\nstart:\n  br i1 %c, label %a, label %b, !dbg !1\n\n\
                    b:  ; preds = %start\n  ret void\ndead:\n  br label %b\na:\n  br label %b\n";
        assert_eq!(Vec::from_iter(blocks(code).iter().map(|it| it.0)), ["start", "a", "b"]);
    }

    #[test]
    fn a_call_with_a_cleanup_ends_no_block() {
        let code = "define @f() {\nstart:\n  invoke void @g()\n    to label %a unwind label %b\n\
                    b:\n  resume\na:\n  ret void\n";
        let [(_, start), ("b", _)] = &blocks(code)[..] else { panic!() };
        let steps =
            Vec::from_iter(start.instructions.iter().map(|it| (it.text.trim(), it.cleanup)));
        assert_eq!(steps, [("invoke void @g()", Some("b")), ("ret void", None)]);
    }
}
