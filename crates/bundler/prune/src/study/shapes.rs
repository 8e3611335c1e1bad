//! Words for the types that have no name, so that an impl's header can be matched with an error's text.

/// A word for each type in a text that has no name: `&` for a reference, `[` for an array or a
/// slice, and `2-tuple` for a pair.
pub fn shapes(text: &str) -> Vec<String> {
    let mut shapes = Vec::new();
    // Each open bracket, with the number of elements in it so far.
    let mut open = Vec::new();
    let mut previous = ' ';
    for c in text.chars().filter(|c| !c.is_whitespace()) {
        match c {
            '&' => shapes.push("&".into()),
            '(' | '[' | '<' => open.push((c, 1)),
            ',' => {
                if let Some((_, length)) = open.last_mut() {
                    *length += 1;
                }
            }
            '>' if previous == '-' => {}
            ')' | ']' | '>' => match open.pop() {
                Some(('(', length)) => {
                    // `()` and `(A,)` end without an element.
                    let lacks_last = matches!(previous, '(' | ',');
                    shapes.push(format!("{}-tuple", length - usize::from(lacks_last)));
                }
                Some(('[', _)) => shapes.push("[".into()),
                _ => {}
            },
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
