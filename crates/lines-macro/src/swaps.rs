//! A board's three mirrors, each as a few swaps of many cells at once.

use crate::geometry::{Geometry, Mask, Step};

/// Each of the `lower` cells changes places with the cell that is `distance` bits higher.
pub struct Swap {
    pub lower: Mask,
    pub distance: usize,
}

pub fn flip_top_bottom(geometry: Geometry) -> Vec<Swap> {
    let swap = |HalfSwap { places: rows, distance }| {
        swap(geometry, (distance as isize, 0), |row, _| rows.contains(&row))
    };
    reversal(geometry.rows).into_iter().map(swap).collect()
}

pub fn flip_left_right(geometry: Geometry) -> Vec<Swap> {
    let swap = |HalfSwap { places: columns, distance }| {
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
    let mut swaps = Vec::new();
    let mut size = geometry.rows;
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

/// One step of reversing a list: the things at the `places` change with those `distance` further
/// on.
struct HalfSwap {
    places: Vec<usize>,
    distance: usize,
}

/// The steps that reverse a list of this `length`: its halves are swapped, and then both halves are
/// reversed at once in the same way.
fn reversal(mut length: usize) -> Vec<HalfSwap> {
    let mut swaps = Vec::new();
    let mut starts = vec![0];
    while length > 1 {
        let half = length / 2;
        let distance = length - half;
        let places = starts.iter().flat_map(|&start| start..start + half).collect();
        swaps.push(HalfSwap { places, distance });
        starts = starts.iter().flat_map(|&start| [start, start + distance]).collect();
        length = half;
    }
    swaps
}

fn swap(geometry: Geometry, step: Step, is_lower: impl Fn(usize, usize) -> bool) -> Swap {
    Swap { lower: geometry.cells_where(is_lower), distance: geometry.shift(step).unsigned_abs() }
}
