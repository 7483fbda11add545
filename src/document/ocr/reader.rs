//! Reads one line of a picture.

use std::{fs, path::Path};

use image::{RgbImage, imageops::interpolate_bilinear};
use yaml_rust2::YamlLoader;

use super::Strip;
use crate::models::Graph;

/// Of a line as the model takes it.
const HEIGHT: usize = 48;
const LONGEST: usize = 6400;
/// A line that was read with less certainty may be upside down.
const SURE: f32 = 0.85;

pub struct Reader {
    graph: Graph,
    /// By the model's classes. The first stands for no letter.
    alphabet: Vec<char>,
}

pub struct Line {
    pub strip: Strip,
    /// Each from where to where along the strip.
    pub letters: Vec<(char, f32, f32)>,
    sureness: f32,
}

impl Reader {
    /// The alphabet is in the model's file, or in `inference.yml` beside it.
    pub fn load(onnx: &Path, runtime: &Path) -> Result<Self, String> {
        let graph = Graph::load(onnx, runtime, &[])?;
        let beside = || {
            let settings =
                YamlLoader::load_from_str(&fs::read_to_string(onnx.with_file_name("inference.yml")).ok()?).ok()?;
            let letter = |letter: &yaml_rust2::Yaml| {
                letter.as_i64().map_or_else(|| letter.as_str().unwrap_or(" ").into(), |digit| digit.to_string())
            };
            Some(
                settings.first()?["PostProcess"]["character_dict"]
                    .as_vec()?
                    .iter()
                    .map(letter)
                    .collect::<Vec<String>>()
                    .join("\n"),
            )
        };
        let listed = graph
            .metadata("character")
            .or_else(beside)
            .ok_or_else(|| format!("{} has no alphabet in it, and no inference.yml beside it", onnx.display()))?;
        let letters = listed.lines().map(|line| line.chars().next().unwrap_or(' '));
        Ok(Self { graph, alphabet: ['\0'].into_iter().chain(letters).chain([' ']).collect() })
    }

    /// Each the way up that reads best.
    pub fn read_all(&self, picture: &RgbImage, strips: &[Strip]) -> Result<Vec<Line>, String> {
        let read = |strip: &Strip| {
            let line = self.read(picture, *strip)?;
            if line.sureness >= SURE || strip.length < 2.0 * strip.height {
                return Ok(line);
            }
            let turned = self.read(picture, strip.turned())?;
            Ok(if turned.sureness > SURE.min(line.sureness + 0.1) { turned } else { line })
        };
        strips.iter().map(read).collect()
    }

    fn read(&self, picture: &RgbImage, strip: Strip) -> Result<Line, String> {
        let width = ((strip.length / strip.height * HEIGHT as f32) as usize).clamp(HEIGHT, LONGEST).next_multiple_of(8);
        let (across, down) = (strip.length / width as f32, strip.height / HEIGHT as f32);
        let most = [picture.width(), picture.height()].map(|side| side.saturating_sub(1) as f32);
        let mut planes = vec![0.0; 3 * HEIGHT * width];
        for cell in 0..HEIGHT * width {
            let [x, y] = strip.at(((cell % width) as f32 + 0.5) * across, ((cell / width) as f32 + 0.5) * down);
            let pixel = interpolate_bilinear(picture, (x - 0.5).clamp(0.0, most[0]), (y - 0.5).clamp(0.0, most[1]));
            for (plane, value) in [2, 1, 0].into_iter().zip(pixel.map_or([255; 3], |pixel| pixel.0)) {
                planes[plane * HEIGHT * width + cell] = f32::from(value) / 127.5 - 1.0;
            }
        }
        let output = self.graph.run_on_pixels([1, 3, HEIGHT, width], planes)?;
        let [1, steps, classes] = output.shape[..] else { return Err(output.unexpected()) };
        if classes != self.alphabet.len() {
            return Err(output.unexpected());
        }
        // The same class at two steps running is one letter.
        let (mut found, mut last, mut sum) = (Vec::new(), 0, 0.0);
        for (step, chances) in output.values.chunks(classes).enumerate() {
            let class = likeliest(chances);
            if class != 0 && class != last {
                found.push((self.alphabet[class], (step as f32 + 0.5) * strip.length / steps as f32));
                sum += chances[class];
            }
            last = class;
        }
        // A letter reaches a little past halfway to its neighbours, so that painting leaves none of it.
        let edge = |at: usize, toward: Option<usize>, end: f32| {
            toward
                .and_then(|toward| found.get(toward))
                .map_or(end, |(_, other)| found[at].1 + 0.65 * (other - found[at].1))
        };
        let letter = |at: usize| (found[at].0, edge(at, at.checked_sub(1), 0.0), edge(at, Some(at + 1), strip.length));
        Ok(Line { strip, letters: (0..found.len()).map(letter).collect(), sureness: sum / found.len().max(1) as f32 })
    }
}

/// The chances add up to 1, so most searches end early.
fn likeliest(chances: &[f32]) -> usize {
    let mut best = chances.len() - 1;
    for (class, chance) in chances.iter().enumerate() {
        if chances[best] > 0.5 {
            break;
        }
        if *chance > chances[best] {
            best = class;
        }
    }
    best
}
