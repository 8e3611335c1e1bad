// Printing a mask.

use ::core::fmt::{self, Write};

/// Displays a line of `X` and `.` for each row, with no line break after the last.
pub fn picture(mask: Mask) -> impl fmt::Display {
    draw(mask, 'X', '.')
}

/// The same, with `held` for each cell of the mask and `free` for any other.
pub fn draw(mask: Mask, held: char, free: char) -> impl fmt::Display {
    struct Drawing(Mask, [char; 2]);
    impl fmt::Display for Drawing {
        fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            for bit in 0..ROWS * COLUMNS {
                if bit > 0 && bit.rem_euclid(COLUMNS) == 0 {
                    f.write_char('\n')?;
                }
                f.write_char(self.1[(self.0 >> bit) as usize & 1])?;
            }
            Ok(())
        }
    }
    Drawing(mask, [free, held])
}
