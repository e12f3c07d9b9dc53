//! Places on the grid. Y grows downwards.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Point {
    pub x: i32,
    pub y: i32,
}

/// The grid points from one corner to another, both included.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Area {
    pub min: Point,
    pub max: Point,
}

impl Point {
    /// Held near enough to the origin that sums of points cannot overflow.
    pub fn within_reach(x: i32, y: i32) -> Self {
        const FARTHEST: i32 = 100_000;
        Self { x: x.clamp(-FARTHEST, FARTHEST), y: y.clamp(-FARTHEST, FARTHEST) }
    }

    pub fn moved(self, right: i32, down: i32) -> Self {
        Self { x: self.x + right, y: self.y + down }
    }

    /// Along the grid.
    pub fn distance(self, other: Self) -> i32 {
        (self.x - other.x).abs() + (self.y - other.y).abs()
    }
}

impl Area {
    pub fn at(point: Point) -> Self {
        Self { min: point, max: point }
    }

    pub fn union(self, other: Self) -> Self {
        Self {
            min: Point { x: self.min.x.min(other.min.x), y: self.min.y.min(other.min.y) },
            max: Point { x: self.max.x.max(other.max.x), y: self.max.y.max(other.max.y) },
        }
    }

    pub fn grown(self, sideways: i32, up_and_down: i32) -> Self {
        Self { min: self.min.moved(-sideways, -up_and_down), max: self.max.moved(sideways, up_and_down) }
    }

    pub fn shares_columns(self, other: Self) -> bool {
        self.min.x <= other.max.x && other.min.x <= self.max.x
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.shares_columns(other) && self.min.y <= other.max.y && other.min.y <= self.max.y
    }

    pub fn points(self) -> impl Iterator<Item = Point> {
        (self.min.y..=self.max.y).flat_map(move |y| (self.min.x..=self.max.x).map(move |x| Point { x, y }))
    }
}
