//! Finds the lines of text in a picture.

use std::path::Path;

use image::{
    DynamicImage, RgbImage,
    imageops::{Triangle, crop_imm},
};

use super::Strip;
use crate::models::Graph;

/// The model takes sides that are multiples of this.
const STEP: f32 = 32.0;
/// The shorter side is brought between these, since time grows with the area.
const SIDES: (f32, f32) = (480.0, 1088.0);
const MOST_PIXELS: f32 = 10e6;
/// How sure the model must be that a pixel is text, and that a line is.
const SURE: (f32, f32) = (0.3, 0.45);
/// The model marks a line's core, which is widened by this much of its area over its outline.
const WIDENING: f32 = 1.6;

pub struct Finder(Graph);

impl Finder {
    pub fn load(onnx: &Path, runtime: &Path) -> Result<Self, String> {
        Graph::load(onnx, runtime, &[]).map(Self)
    }

    pub fn find(&self, picture: &RgbImage) -> Result<Vec<Strip>, String> {
        let (width, height) = (picture.width() as f32, picture.height() as f32);
        let shorter = width.min(height);
        let scale = (shorter.clamp(SIDES.0, SIDES.1) / shorter).min(2.0).min((MOST_PIXELS / (width * height)).sqrt());
        let [left, top, width, height] = filled(picture);
        let part = DynamicImage::from(crop_imm(picture, left, top, width, height).to_image());
        let (width, height) = (width as f32, height as f32);
        let [columns, rows] = [width, height].map(|side| ((side * scale / STEP).round().max(1.0) * STEP) as usize);
        let scaled = part.resize_exact(columns as u32, rows as u32, Triangle).into_bytes();
        let mut planes = vec![0.0; scaled.len()];
        for (plane, colour) in planes.chunks_mut(columns * rows).zip([2, 1, 0]) {
            for (value, pixel) in plane.iter_mut().zip(scaled.as_chunks::<3>().0) {
                *value = f32::from(pixel[colour]) / 127.5 - 1.0;
            }
        }
        let mut map = self.0.run_on_pixels([1, 3, rows, columns], planes)?;
        if map.values.len() != columns * rows {
            return Err(map.unexpected());
        }
        let pixel = [width / columns as f32, height / rows as f32];
        let mut strips = Vec::new();
        for start in 0..map.values.len() {
            if map.values[start] > SURE.0 {
                let (cells, sureness) = take_patch(&mut map.values, columns, start);
                let point = |cell: &usize| {
                    [
                        left as f32 + ((cell % columns) as f32 + 0.5) * pixel[0],
                        top as f32 + ((cell / columns) as f32 + 0.5) * pixel[1],
                    ]
                };
                strips.extend(
                    (cells.len() >= 8 && sureness > SURE.1)
                        .then(|| around(&cells.iter().map(point).collect::<Vec<_>>(), pixel[1])),
                );
            }
        }
        Ok(strips)
    }
}

/// The left, top, width and height of a picture without most of its blank border.
fn filled(picture: &RgbImage) -> [u32; 4] {
    const MARGIN: u32 = 32;
    let blank = picture.pixels().next_back();
    let (mut least, mut most) = ([picture.width(), picture.height()], [0; 2]);
    for (x, y, _) in picture.enumerate_pixels().filter(|(.., pixel)| Some(*pixel) != blank) {
        (least, most) = ([least[0].min(x), least[1].min(y)], [most[0].max(x), most[1].max(y)]);
    }
    let [left, top] = [0, 1].map(|axis| least[axis].min(most[axis]).saturating_sub(MARGIN));
    [left, top, picture.width().min(most[0] + MARGIN) - left, picture.height().min(most[1] + MARGIN) - top]
}

/// Clears the cells of text that touch one another from `start` on, and returns them with their mean value.
fn take_patch(map: &mut [f32], columns: usize, start: usize) -> (Vec<usize>, f32) {
    let (mut cells, mut sum, mut done) = (vec![start], std::mem::take(&mut map[start]), 0);
    while let Some(&cell) = cells.get(done) {
        let beside = [(cell % columns > 0).then(|| cell - 1), (cell % columns + 1 < columns).then_some(cell + 1)];
        for next in beside.into_iter().chain([cell.checked_sub(columns), Some(cell + columns)]).flatten() {
            if let Some(value) = map.get_mut(next).filter(|value| **value > SURE.0) {
                sum += std::mem::take(value);
                cells.push(next);
            }
        }
        done += 1;
    }
    let mean = sum / cells.len() as f32;
    (cells, mean)
}

/// The strip that holds some points, along the direction in which they spread most. Each stands for a cell of this size.
fn around(points: &[[f32; 2]], cell: f32) -> Strip {
    let mean = [0, 1].map(|axis| points.iter().map(|point| f64::from(point[axis])).sum::<f64>() / points.len() as f64);
    let spread = |a: usize, b: usize| {
        points.iter().map(|point| (f64::from(point[a]) - mean[a]) * (f64::from(point[b]) - mean[b])).sum::<f64>() as f32
    };
    let (xx, yy, xy) = (spread(0, 0), spread(1, 1), spread(0, 1));
    // A short word has no direction to speak of.
    let is_long = (xx - yy).hypot(2.0 * xy) > 0.75 * (xx + yy);
    let angle = if is_long { (2.0 * xy).atan2(xx - yy) / 2.0 } else { 0.0 };
    let axes = Strip::along([angle.cos(), angle.sin()]);
    let (mut least, mut most) = ([f32::MAX; 2], [f32::MIN; 2]);
    for [on, down] in points.iter().map(|point| axes.within(*point)) {
        (least, most) = ([least[0].min(on), least[1].min(down)], [most[0].max(on), most[1].max(down)]);
    }
    let (length, height) = (most[0] - least[0] + cell, most[1] - least[1] + cell);
    let margin = WIDENING * length * height / (2.0 * (length + height));
    let corner = axes.at(least[0] - cell / 2.0 - margin, least[1] - cell / 2.0 - margin);
    Strip { corner, length: length + 2.0 * margin, height: height + 2.0 * margin, ..axes }
}
