//! Symmetries, rays, leaps, floods, placements and subsets.

use crate::reference::{random_masks, Point, Reference};

/// One board's items, with `u128` for its masks and an index in `Symmetry::ALL` for a symmetry.
struct Board {
    empty: Reference,
    symmetries: Vec<String>,
    inverse: fn(usize) -> usize,
    transform: fn(u128, usize) -> u128,
    canonical: fn(u128) -> (u128, usize),
    canonical_of_three: fn([u128; 3]) -> ([u128; 3], usize),
    diagonals: [Vec<u128>; 2],
    rays: fn(u128, isize, isize, u128) -> u128,
    leaps: fn(u128, isize, isize) -> u128,
    floods: fn(u128, u128) -> [u128; 2],
    placements: fn(u128) -> Vec<u128>,
    subsets: fn(u128) -> Box<dyn Iterator<Item = u128>>,
    nth: fn(u128, usize) -> Option<u128>,
}

impl Board {
    fn check(&self) {
        let Reference { rows, columns, .. } = self.empty;
        let all = self.empty.cells_where(|_, _| true);
        self.check_diagonals();
        assert_eq!(self.symmetries.len(), if rows == columns { 8 } else { 4 });

        // Sparse masks are the ones that have several placements, and long rays.
        let sparse =
            random_masks(1000).zip(random_masks(1003).skip(3)).map(|(a, b)| a & b >> 1 & a >> 2);
        let single = (0..rows * columns).map(|bit| 1 << bit);
        let masks = match rows * columns {
            ..=16 => Vec::from_iter(0..=all),
            _ => random_masks(1000).chain(sparse).chain(single).chain([0, all]).collect(),
        };
        let mut rng = fastrand::Rng::with_seed(9);
        for &mask in &masks {
            let other = masks[rng.usize(..masks.len())];
            // The bits beyond the board must not count.
            let [mask, other] = [mask, other].map(|it| it & all | rng.u128(..) & !all);
            let short = (rng.i32(-1..=1), rng.i32(-1..=1));
            let any = (rng.i32(-rows..=rows), rng.i32(-columns..=columns));
            let reference = self.empty.with(mask);
            self.check_symmetries(reference, other);
            self.check_moves(reference, other, short);
            self.check_moves(reference, other, any);
            self.check_floods(reference, other & rng.u128(..));
            assert_eq!((self.placements)(mask), reference.placements(), "{reference:?}");
            self.check_counting(reference);
        }
        assert!((self.subsets)(all).take(1 << 16).eq(self.empty.with(all).subsets().take(1 << 16)));
        for (far, near) in [(isize::MIN, 0), (1, isize::MAX), (isize::MIN, isize::MIN)] {
            assert_eq!([(self.rays)(all, far, near, 0), (self.leaps)(all, far, near)], [0, 0]);
        }
    }

    fn check_diagonals(&self) {
        let Reference { rows, columns, .. } = self.empty;
        let diagonal = |it| self.empty.cells_where(|row, column| row - column == it);
        let anti_diagonal = |it| self.empty.cells_where(|row, column| row + column == it);
        assert_eq!(self.diagonals[0], Vec::from_iter((1 - columns..rows).map(diagonal)));
        assert_eq!(self.diagonals[1], Vec::from_iter((0..rows + columns - 1).map(anti_diagonal)));
    }

    fn check_symmetries(&self, reference: Reference, other: u128) {
        let mut images = Vec::new();
        let mut triples = Vec::new();
        for (index, name) in self.symmetries.iter().enumerate() {
            let image = (self.transform)(reference.mask, index);
            assert_eq!(image, reference.transformed(name), "{name} of {reference:?}");
            assert_eq!(
                (self.transform)(image, (self.inverse)(index)),
                (self.transform)(reference.mask, 0)
            );
            images.push((image, index));
            triples.push(([0, image, (self.transform)(other, index)], index));
        }
        assert_eq!(Some((self.canonical)(reference.mask)), images.into_iter().min());
        assert_eq!(
            Some((self.canonical_of_three)([0, reference.mask, other])),
            triples.into_iter().min()
        );
    }

    fn check_moves(&self, reference: Reference, blockers: u128, step @ (down, right): Point) {
        let rays = (self.rays)(reference.mask, down as isize, right as isize, blockers);
        assert_eq!(rays, reference.rays(step, blockers), "{reference:?} {step:?} {blockers}");
        let leaps = (self.leaps)(reference.mask, down as isize, right as isize);
        assert_eq!(leaps, reference.leaps(step), "{reference:?} {step:?}");
    }

    fn check_floods(&self, within: Reference, seeds: u128) {
        let expected = [1, 2].map(|squared_distance| within.flooded(seeds, squared_distance));
        assert_eq!((self.floods)(seeds, within.mask), expected, "{within:?} {seeds}");
    }

    /// One mask can have too many subsets, so at most the first 64 are compared.
    fn check_counting(&self, reference: Reference) {
        let mask = reference.mask;
        let held = reference.held_cells();
        for n in (0..=held.len()).chain([usize::MAX]) {
            assert_eq!((self.nth)(mask, n), held.get(n).copied(), "{reference:?} {n}");
        }
        assert!((self.subsets)(mask).take(64).eq(reference.subsets().take(64)), "{reference:?}");
    }
}

macro_rules! boards {
    ($($name:ident: $rows:tt x $columns:tt),*) => {$(
        #[test]
        #[allow(clippy::unnecessary_cast)]
        fn $name() {
            lines_macro::board!(rows = $rows, columns = $columns);
            const _: Option<Mask> = nth(flood_4(flood_8(leaps(rays(1, 0, 0, 0), 1, 2), 1), 1), 0);
            const _: Mask = transform(canonical(1).0, Symmetry::canonical([1, 0]).1.inverse());
            assert_eq!((ROWS, COLUMNS), ($rows, $columns));
            fn index(symmetry: Symmetry) -> usize {
                Symmetry::ALL.iter().position(|&it| it == symmetry).unwrap()
            }
            let board = Board {
                empty: Reference { rows: $rows, columns: $columns, mask: 0 },
                symmetries: Symmetry::ALL.map(|it| format!("{it:?}")).into(),
                inverse: |it| index(Symmetry::ALL[it].inverse()),
                transform: |mask, it| transform(mask as Mask, Symmetry::ALL[it]) as u128,
                canonical: |mask| {
                    let (least, symmetry) = canonical(mask as Mask);
                    (least as u128, index(symmetry))
                },
                canonical_of_three: |masks| {
                    let (least, symmetry) = Symmetry::canonical(masks.map(|it| it as Mask));
                    (least.map(u128::from), index(symmetry))
                },
                diagonals: [DIAGONAL_MASKS, ANTI_DIAGONAL_MASKS].map(|it| it.map(u128::from).into()),
                rays: |mask, down, right, blockers| rays(mask as Mask, down, right, blockers as Mask) as u128,
                leaps: |mask, a, b| leaps(mask as Mask, a, b) as u128,
                floods: |seeds, within| [flood_4, flood_8].map(|it| it(seeds as Mask, within as Mask) as u128),
                placements: |shape| placements(shape as Mask).map(u128::from).collect(),
                subsets: |mask| Box::new(subsets(mask as Mask).map(u128::from)),
                nth: |mask, n| nth(mask as Mask, n).map(u128::from),
            };
            board.check();
        }
    )*};
}

boards! {
    on_1x1: 1 x 1, on_1x2: 1 x 2, on_1x3: 1 x 3, on_1x4: 1 x 4,
    on_2x1: 2 x 1, on_2x2: 2 x 2, on_2x3: 2 x 3, on_2x4: 2 x 4,
    on_3x1: 3 x 1, on_3x2: 3 x 2, on_3x3: 3 x 3, on_3x4: 3 x 4,
    on_4x1: 4 x 1, on_4x2: 4 x 2, on_4x3: 4 x 3, on_4x4: 4 x 4,
    on_1x8: 1 x 8, on_1x128: 1 x 128, on_37x1: 37 x 1, on_128x1: 128 x 1,
    on_6x6: 6 x 6, on_6x7: 6 x 7, on_8x8: 8 x 8, on_8x16: 8 x 16, on_10x10: 10 x 10, on_11x11: 11 x 11
}
