//! Where a line of text lies in a picture.

/// A rectangle at any angle, in pixels.
#[derive(Clone, Copy, Debug)]
pub struct Strip {
    /// At the top of the line's start.
    pub corner: [f32; 2],
    /// The direction of writing, of length 1.
    pub way: [f32; 2],
    pub length: f32,
    pub height: f32,
}

impl Strip {
    /// One of no size at the picture's corner, to measure points by.
    pub fn along([x, y]: [f32; 2]) -> Self {
        let length = x.hypot(y);
        let way = if length > 0.0 { [x / length, y / length] } else { [1.0, 0.0] };
        Self { corner: [0.0; 2], way, length: 0.0, height: 0.0 }
    }

    /// The point that lies so far along it, and so far down.
    pub fn at(&self, on: f32, down: f32) -> [f32; 2] {
        [self.corner[0] + on * self.way[0] - down * self.way[1], self.corner[1] + on * self.way[1] + down * self.way[0]]
    }

    /// The opposite of [`Self::at`].
    pub fn within(&self, [x, y]: [f32; 2]) -> [f32; 2] {
        let (x, y) = (x - self.corner[0], y - self.corner[1]);
        [x * self.way[0] + y * self.way[1], y * self.way[0] - x * self.way[1]]
    }

    pub fn middle(&self) -> [f32; 2] {
        self.at(self.length / 2.0, self.height / 2.0)
    }

    /// From so far along it, to so far.
    pub fn part(&self, from: f32, to: f32) -> Self {
        Self { corner: self.at(from, 0.0), length: to - from, ..*self }
    }

    /// The same rectangle, read from its other end.
    pub fn turned(&self) -> Self {
        Self { corner: self.at(self.length, self.height), way: self.way.map(|part| -part), ..*self }
    }
}
