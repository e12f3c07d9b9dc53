//! A value for each point of an endless grid. Neighbours lie together in memory, which makes a search several times
//! quicker than a map of points does.

use rustc_hash::FxHashMap;

use crate::drawing::Point;

const SIDE: i32 = 8;

#[derive(Default)]
pub struct Tiles<T>(FxHashMap<(i32, i32), Box<[T; (SIDE * SIDE) as usize]>>);

impl<T: Copy + Default> Tiles<T> {
    pub fn get(&self, point: Point) -> T {
        let (tile, position) = place_of(point);
        self.0.get(&tile).map_or_else(T::default, |tile| tile[position])
    }

    pub fn get_mut(&mut self, point: Point) -> &mut T {
        let (tile, position) = place_of(point);
        &mut self.0.entry(tile).or_insert_with(|| Box::new([T::default(); _]))[position]
    }
}

fn place_of(Point { x, y }: Point) -> ((i32, i32), usize) {
    ((x.div_euclid(SIDE), y.div_euclid(SIDE)), (y.rem_euclid(SIDE) * SIDE + x.rem_euclid(SIDE)) as usize)
}
