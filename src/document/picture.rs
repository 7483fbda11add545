//! A picture's pixels, with nothing else of its file.

use std::{io::Cursor, ops::Range};

use image::{
    DynamicImage, GrayImage, ImageDecoder, ImageError, ImageFormat, ImageReader, Rgb, RgbImage,
    codecs::jpeg::JpegEncoder,
};
use noto_sans_mono_bitmap::{FontWeight, RasterHeight, get_raster};

use super::{Seen, Unreadable, guarded, ocr::Strip, unknown};

/// A phone's camera has up to 200 million.
pub(super) const MOST_PIXELS: u64 = 210_000_000;
/// What providers take of a picture, before it is written as base64.
const MOST_SENT_BYTES: usize = 3_700_000;
const QUALITY: u8 = 88;

/// Upright, and on white where it was clear.
pub struct Picture {
    pub(super) pixels: RgbImage,
    is_photo: bool,
}

/// A picture as a file.
#[derive(Clone, Debug)]
pub struct Encoded {
    pub bytes: Vec<u8>,
    pub media_type: &'static str,
}

impl Picture {
    /// Of one that moves or has pages, the first.
    pub fn decode(bytes: &[u8]) -> Result<Self, Unreadable> {
        let fault = |error| match error {
            ImageError::Unsupported(_) => unknown(bytes),
            ImageError::Limits(_) => Unreadable::TooLarge("210 million pixels"),
            _ => Unreadable::Damaged("picture"),
        };
        guarded("picture", || {
            let format = image::guess_format(bytes).map_err(fault)?;
            let mut decoder = ImageReader::with_format(Cursor::new(bytes), format).into_decoder().map_err(fault)?;
            let (width, height) = decoder.dimensions();
            if u64::from(width) * u64::from(height) > MOST_PIXELS {
                return Err(Unreadable::TooLarge("210 million pixels"));
            }
            let orientation = decoder.orientation().map_err(fault)?;
            let mut image = DynamicImage::from_decoder(decoder).map_err(fault)?;
            image.apply_orientation(orientation);
            if image.has_alpha() {
                return Self::of_rgba(image.width(), image.height(), &image.into_rgba8())
                    .ok_or(Unreadable::Damaged("picture"));
            }
            Ok(Self { pixels: image.into_rgb8(), is_photo: format == ImageFormat::Jpeg })
        })
    }

    /// What is clear could hold text that OCR would not see, and a model might.
    pub(super) fn of_rgba(width: u32, height: u32, rgba: &[u8]) -> Option<Self> {
        let mut rgb = Vec::with_capacity(rgba.len() / 4 * 3);
        for &[red, green, blue, alpha] in rgba.as_chunks().0 {
            let on_white = |value: u8| 255 - (u16::from(255 - value) * u16::from(alpha) / 255).to_le_bytes()[0];
            rgb.extend_from_slice(&if alpha == 255 { [red, green, blue] } else { [red, green, blue].map(on_white) });
        }
        Some(Self { pixels: RgbImage::from_raw(width, height, rgb)?, is_photo: false })
    }

    /// One that shows a line of ASCII, to try a model on.
    pub fn of_words(words: &str) -> Self {
        let letters = DynamicImage::from(lettering(words)).into_rgb8();
        let mut pixels = RgbImage::new(letters.width() + 80, 160);
        image::imageops::replace(&mut pixels, &letters, 40, 64);
        Self { pixels, is_photo: false }
    }

    /// An icon, a bullet or a line.
    pub fn is_too_small_for_text(bytes: &[u8]) -> bool {
        let size = ImageReader::new(Cursor::new(bytes))
            .with_guessed_format()
            .ok()
            .and_then(|reader| reader.into_dimensions().ok());
        size.is_some_and(|(width, height)| width.min(height) < 8 || width.max(height) < 64)
    }

    /// Covers what was `seen` at a range of its text, and writes `label` there.
    pub fn paint(&mut self, seen: &Seen, range: Range<usize>, label: &str) {
        let label = lettering(label);
        for strip in seen.strips(range) {
            self.cover(&strip, &label);
        }
    }

    #[expect(
        clippy::cast_possible_truncation,
        clippy::cast_sign_loss,
        clippy::cast_precision_loss,
        reason = "pixels, within the picture"
    )]
    fn cover(&mut self, strip: &Strip, label: &GrayImage) {
        // Letters may be narrowed by a third before they shrink.
        let (width, height) = (label.width() as f32, label.height() as f32);
        let down = (strip.height / height).min(1.5 * strip.length / width);
        let across = down.min(strip.length / width);
        let (width, height) = ((width * across).max(1.0), (height * down).max(1.0));
        let label = DynamicImage::from(label.clone())
            .resize_exact(width as u32, height as u32, image::imageops::Triangle)
            .into_luma8();
        let corners = [(0.0, 0.0), (strip.length, 0.0), (0.0, strip.height), (strip.length, strip.height)]
            .map(|(x, y)| strip.at(x, y));
        let span = |axis: usize, most: u32| {
            let along = corners.map(|corner| corner[axis].max(0.0) as u32);
            along.into_iter().min().unwrap_or(0)..(along.into_iter().max().unwrap_or(0) + 1).min(most)
        };
        for y in span(1, self.pixels.height()) {
            for x in span(0, self.pixels.width()) {
                let [on, off] = strip.within([x as f32 + 0.5, y as f32 + 0.5]);
                if (0.0..=strip.length).contains(&on) && (0.0..=strip.height).contains(&off) {
                    let (on, off) = (on - (strip.length - width) / 2.0, off - (strip.height - height) / 2.0);
                    let ink = label.get_pixel_checked(on as u32, off as u32).filter(|_| on >= 0.0 && off >= 0.0);
                    self.pixels.put_pixel(x, y, Rgb([ink.map_or(0, |ink| ink.0[0]); 3]));
                }
            }
        }
    }

    /// As a file that has no metadata. The same pixels give the same bytes, so a provider's cache lasts.
    pub fn encode(self) -> Result<Encoded, Unreadable> {
        let (image, mut bytes) = (DynamicImage::from(self.pixels), Vec::new());
        if !self.is_photo
            && image.write_to(Cursor::new(&mut bytes), ImageFormat::Png).is_ok()
            && bytes.len() <= MOST_SENT_BYTES
        {
            return Ok(Encoded { bytes, media_type: "image/png" });
        }
        for quality in [QUALITY, QUALITY - 25] {
            bytes.clear();
            image
                .write_with_encoder(JpegEncoder::new_with_quality(&mut bytes, quality))
                .or(Err(Unreadable::TooLarge("65,535 pixels on a side")))?;
            if bytes.len() <= MOST_SENT_BYTES {
                break;
            }
        }
        Ok(Encoded { bytes, media_type: "image/jpeg" })
    }
}

/// White on black.
#[expect(clippy::cast_possible_truncation, reason = "a label has a few letters")]
fn lettering(label: &str) -> GrayImage {
    let letters: Vec<_> =
        label.chars().filter_map(|letter| get_raster(letter, FontWeight::Regular, RasterHeight::Size32)).collect();
    let (width, height) = letters.first().map_or((1, 1), |letter| (letter.width(), letter.height()));
    GrayImage::from_fn((width * letters.len().max(1)) as u32, height as u32, |x, y| {
        let ink = letters.get(x as usize / width).and_then(|letter| letter.pixel(x as usize % width, y as usize));
        [ink.unwrap_or(0)].into()
    })
}
