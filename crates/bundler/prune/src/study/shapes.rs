//! Words for the types that have no name, so that an impl's header can be matched with an error's text.

/// A word for each type in a text that has no name: `&`, `[`, or a tuple's length.
pub fn shapes(text: &str) -> Vec<String> {
    // Each open bracket, with the number of elements in it so far.
    let mut shapes = Vec::new();
    let mut open = Vec::new();
    let mut previous = ' ';
    for c in text.chars().filter(|c| !c.is_whitespace()) {
        match c {
            '&' => shapes.push("&".into()),
            '(' | '[' | '<' => open.push((c, 1)),
            ',' => open.last_mut().into_iter().for_each(|(_, length)| *length += 1),
            '>' if previous == '-' => {}
            ')' | ']' | '>' => shapes.extend(match open.pop() {
                Some(('(', length)) => Some(
                    (length - usize::from(matches!(previous, '(' | ','))).to_string() + "-tuple",
                ),
                Some(('[', _)) => Some("[".into()),
                _ => None,
            }),
            _ => {}
        }
        previous = c;
    }
    shapes
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tuple_is_known_by_its_length() {
        assert_eq!(
            shapes("`()`, (A,) or (A<B, C>, fn() -> D)"),
            ["0-tuple", "1-tuple", "0-tuple", "2-tuple"]
        );
    }
}
