// Turning and mirroring masks.

/// Where the symmetry takes the mask.
#[inline]
pub const fn transform(mask: Mask, symmetry: Symmetry) -> Mask {
    // Every symmetry is some of three mirrors, and its number has a bit for each of those.
    let mut image = mask & ALL_CELLS;
    if symmetry as u8 & 0b001 != 0 {
        image = swapped(image, TRANSPOSE);
    }
    if symmetry as u8 & 0b010 != 0 {
        image = swapped(image, FLIP_LEFT_RIGHT);
    }
    if symmetry as u8 & 0b100 != 0 {
        image = swapped(image, FLIP_TOP_BOTTOM);
    }
    image
}

/// In each of the swaps, some cells change places with those that are so many bits higher.
#[inline(always)]
const fn swapped(mut mask: Mask, mut swaps: &[(Mask, u32)]) -> Mask {
    while let [(lower, distance), rest @ ..] = swaps {
        let staying = !(*lower | *lower << *distance);
        mask = (mask & staying) | (mask & *lower) << *distance | (mask >> *distance) & *lower;
        swaps = rest;
    }
    mask
}

/// The least of the mask's images, and the first symmetry that gives it.
#[inline]
pub const fn canonical(mask: Mask) -> (Mask, Symmetry) {
    let ([least], symmetry) = Symmetry::canonical([mask]);
    (least, symmetry)
}

impl Symmetry {
    /// The least image of several masks turned together, and the first symmetry that gives it.
    #[inline]
    pub const fn canonical<const N: usize>(masks: [Mask; N]) -> ([Mask; N], Symmetry) {
        let mut least = ([Mask::MAX; N], Symmetry::Identity);
        let mut tried = 0;
        while tried < Symmetry::ALL.len() {
            let symmetry = Symmetry::ALL[tried];
            let mut image = masks;
            let mut i = N;
            // The first mask that differs decides, so this goes from the last.
            let mut is_less = false;
            while i > 0 {
                i -= 1;
                image[i] = transform(masks[i], symmetry);
                is_less = image[i] < least.0[i] || (image[i] == least.0[i] && is_less);
            }
            if is_less {
                least = (image, symmetry);
            }
            tried += 1;
        }
        least
    }
}
