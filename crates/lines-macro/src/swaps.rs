//! A board's three mirrors, each as a few swaps of many cells at once.

use crate::geometry::{Geometry, Mask, Step};

/// Each of the `lower` cells changes places with the cell that is `distance` bits higher.
pub struct Swap {
    pub lower: Mask,
    pub distance: usize,
}

pub fn flip_top_bottom(geometry: Geometry) -> Vec<Swap> {
    let swap = |(rows, distance): (Vec<usize>, usize)| {
        swap(geometry, (distance as isize, 0), |row, _| rows.contains(&row))
    };
    reversal(geometry.rows).into_iter().map(swap).collect()
}

pub fn flip_left_right(geometry: Geometry) -> Vec<Swap> {
    let swap = |(columns, distance): (Vec<usize>, usize)| {
        swap(geometry, (0, distance as isize), |_, column| columns.contains(&column))
    };
    reversal(geometry.columns).into_iter().map(swap).collect()
}

/// A block of even size swaps its top right quarter with its bottom left one, and each quarter is then a
/// block. One of odd size swaps each diagonal with its mirror image. A board that is not square has no swap.
pub fn transpose(geometry: Geometry) -> Vec<Swap> {
    if !geometry.is_square() {
        return Vec::new();
    }
    let down_left = |steps: usize| (steps as isize, -(steps as isize));
    let (mut swaps, mut size) = (Vec::new(), geometry.rows);
    while size % 2 == 0 {
        let half = size / 2;
        let is_top_right = |row, column| row % size < half && column % size >= half;
        swaps.push(swap(geometry, down_left(half), is_top_right));
        size = half;
    }
    for steps in 1..size {
        let is_on_diagonal = |row, column| column % size == row % size + steps;
        swaps.push(swap(geometry, down_left(steps), is_on_diagonal));
    }
    swaps
}

/// A row of things is reversed by swapping its halves, and then reversing both halves at once. For each
/// of those swaps, this gives the places of the first halves and how far they go.
fn reversal(length: usize) -> Vec<(Vec<usize>, usize)> {
    let (mut swaps, mut starts, mut length) = (Vec::new(), vec![0], length);
    while length > 1 {
        let half = length / 2;
        let distance = length - half;
        swaps.push((starts.iter().flat_map(|&start| start..start + half).collect(), distance));
        starts = starts.iter().flat_map(|&start| [start, start + distance]).collect();
        length = half;
    }
    swaps
}

fn swap(geometry: Geometry, step: Step, is_lower: impl Fn(usize, usize) -> bool) -> Swap {
    Swap { lower: geometry.cells_where(is_lower), distance: geometry.shift(step).unsigned_abs() }
}
