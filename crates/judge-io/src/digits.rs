//! The fast way to read a plain integer.

/// The length and value of the word that `bytes` starts with, if it is 1 to 18 digits and is not
/// near their end. It takes eight bytes at once, since a loop over digits would stall on each
/// number whose length the processor did not guess.
#[inline(always)]
pub fn natural(bytes: &[u8]) -> Option<(usize, i64)> {
    const POWERS: [u64; 9] = [1, 10, 100, 1000, 10000, 100000, 1000000, 10000000, 100000000];
    const EACH: u64 = 0x0101_0101_0101_0101;
    let mut length = 0;
    let mut value = 0_u64;
    loop {
        let eight = std::convert::TryFrom::try_from(bytes.get(length..length + 8)?).ok()?;
        let digits = u64::from_le_bytes(eight) ^ (EACH * 0x30);
        let above_nine = (digits | digits.wrapping_add(EACH * 6)) & (EACH * 0xf0);
        let count = above_nine.trailing_zeros() as usize / 8;
        let ones = digits.checked_shl(64 - 8 * count as u32).unwrap_or(0);
        let pairs = (ones * 10 + (ones >> 8)) & 0x00ff_00ff_00ff_00ff;
        let fours = (pairs * 100 + (pairs >> 16)) & 0x0000_ffff_0000_ffff;
        let sum = (fours & 0xffff) * 10_000 + (fours >> 32);
        value = value.wrapping_mul(POWERS[count]).wrapping_add(sum);
        if count < 8 {
            length += count;
            let is_plain = (1..=18).contains(&length) && bytes[length].is_ascii_whitespace();
            return is_plain.then_some((length, value as i64));
        }
        length += 8;
    }
}
