//! A PDF's text, and by OCR what it only shows.

use hayro::{
    PixmapSettings, RenderCache, RenderSettings,
    hayro_interpret::{
        BlendMode, ClipPath, Context, Device, DrawMode, DrawProps, Image, ImageDrawProps, InterpreterCache,
        InterpreterSettings, SoftMask, TransformExt,
        font::{Glyph, GlyphRun},
        hayro_cmap::BfString,
        interpret_page,
    },
    hayro_syntax::{LoadPdfError, Pdf, page::Page},
    kurbo::{BezPath, Point, Rect, Vec2},
    vello_cpu::color::palette::css::WHITE,
};

use super::{Content, Ocr, Picture, Unreadable, picture::MOST_PIXELS, wraps};

const MOST_PAGES: usize = 10_000;
const MOST_SCANNED: usize = 500;
/// The longer side of a page for OCR, in pixels: about 170 to the inch.
const PIXELS: f32 = 2000.0;
/// A glyph's measures are in thousandths of its font's size.
const EM: f64 = 1000.0;
/// The narrowest gap between two words, in font sizes.
const SPACE: f64 = 0.17;
/// In square points. A smaller picture is a logo or an icon.
const SMALLEST_PICTURE: f64 = 6000.0;

pub(super) fn read(bytes: &[u8], ocr: Ocr) -> Result<Content, Unreadable> {
    let pdf = Pdf::new(bytes.to_vec()).map_err(|fault| match fault {
        LoadPdfError::Decryption(_) => Unreadable::Encrypted,
        LoadPdfError::Invalid => Unreadable::Damaged("PDF"),
    })?;
    // A reader repairs a file that was cut off, and would give us the rest as if it were all.
    if pdf.pages().is_empty()
        || memchr::memmem::rfind(&bytes[bytes.len().saturating_sub(64 << 10)..], b"%%EOF").is_none()
    {
        return Err(Unreadable::Damaged("PDF"));
    }
    if pdf.pages().len() > MOST_PAGES {
        return Err(Unreadable::TooLarge("10,000 pages"));
    }
    let cache = InterpreterCache::new();
    let mut pages = Vec::new();
    for page in pdf.pages().iter() {
        let (width, height) = page.render_dimensions();
        let (area, mut drawn) = (Rect::new(0.0, 0.0, width.into(), height.into()), Drawn::default());
        let start = page.initial_transform(true).to_kurbo();
        interpret_page(
            page,
            &mut Context::new(start, area, &cache, pdf.xref(), InterpreterSettings::default()),
            &mut drawn,
        );
        if drawn.most_pixels > MOST_PIXELS {
            return Err(Unreadable::TooLarge("210 million pixels in a picture"));
        }
        pages.push(drawn);
    }
    if pages.iter().filter(|drawn| drawn.needs_ocr()).count() > MOST_SCANNED {
        return Err(Unreadable::TooLarge("500 scanned pages"));
    }
    let (mut content, mut missing) = (Content::default(), None);
    for (page, drawn) in pdf.pages().iter().zip(&pages) {
        if !drawn.is_garbled() {
            content
                .text
                .extend(drawn.lines.iter().flat_map(|line| [line.with_spaces().trim_end().to_owned(), "\n".into()]));
        }
        if drawn.needs_ocr() && missing.is_none() {
            scanned(page, drawn, ocr).map_or_else(|cause| missing = Some(cause), |text| content.text.push_str(&text));
        }
        content.text.push('\n');
    }
    content.text = wraps::joined(&content.text);
    match missing {
        Some(cause) if content.text.trim().is_empty() => return Err(cause),
        Some(cause) => content.add("a picture or a scanned page in it", Err(cause)),
        None => {}
    }
    Ok(content)
}

/// What a page shows beside its text.
fn scanned<'a>(page: &'a Page<'a>, drawn: &Drawn, ocr: Ocr) -> Result<String, Unreadable> {
    ocr.load()?;
    let (width, height) = page.render_dimensions();
    let scale = PIXELS / width.max(height);
    let size = PixmapSettings { x_scale: scale, y_scale: scale, bg_color: WHITE };
    let pixels =
        hayro::render(page, &RenderCache::new(), &InterpreterSettings::default(), &RenderSettings::default(), &size);
    let picture = Picture::of_rgba(pixels.width().into(), pixels.height().into(), pixels.data_as_u8_slice());
    let is_new = |[x, y]: [f32; 2]| {
        let point = Point::new((x / scale).into(), (y / scale).into());
        drawn.is_garbled() || !drawn.lines.iter().any(|line| line.area.contains(point))
    };
    Ok(ocr.read_where(&picture.ok_or(Unreadable::Damaged("PDF"))?, &is_new)?.text())
}

struct Line {
    text: String,
    /// Where its next letter would stand.
    end: Point,
    area: Rect,
    /// Where in the text a space may be meant though none is drawn, and how wide that is in font sizes.
    gaps: Vec<(usize, f64)>,
}

impl Line {
    /// Letters may be spaced out, as in the boxes of a form.
    fn with_spaces(&self) -> String {
        let mut widths: Vec<_> = self.gaps.iter().map(|(_, width)| *width).collect();
        widths.sort_by(f64::total_cmp);
        let least = match self.text.trim().matches(' ').count() {
            _ if widths.len() * 2 > self.text.chars().count() => widths[widths.len() / 2] + 1.4 * SPACE,
            0 | 1 => SPACE,
            // It draws its own spaces.
            _ => 2.5 * SPACE,
        };
        let starts = self.gaps.iter().filter(|(_, width)| *width > least).map(|(at, _)| *at);
        let cuts: Vec<_> = [0].into_iter().chain(starts).chain([self.text.len()]).collect();
        cuts.windows(2).filter_map(|word| self.text.get(word[0]..word[1])).collect::<Vec<_>>().join(" ")
    }
}

/// What a page draws.
#[derive(Default)]
struct Drawn {
    lines: Vec<Line>,
    /// The line of the latest letter.
    current: usize,
    letters: usize,
    /// Letters whose font does not say which they are.
    nameless: usize,
    curves: usize,
    has_picture: bool,
    /// Text that is not shown, as a scanner lays it over its picture.
    has_layer: bool,
    most_pixels: u64,
}

impl Drawn {
    fn is_garbled(&self) -> bool {
        self.nameless * 10 > self.letters
    }

    /// Letters may also be drawn as their outlines.
    fn needs_ocr(&self) -> bool {
        self.is_garbled() || (self.has_picture && !self.has_layer) || (self.letters == 0 && self.curves > 50)
    }

    /// `size` is that of its font, in the direction of writing.
    fn add(&mut self, letter: &str, start: Point, end: Point, size: Vec2) {
        let em = size.hypot().max(f64::EPSILON);
        // How far on and how far off a line's end the letter stands, in font sizes.
        let offset =
            |line: &Line| ((start - line.end).dot(size) / (em * em), (start - line.end).cross(size).abs() / (em * em));
        let follows = |line: &Line| matches!(offset(line), (-1.0.., ..0.5));
        // A form draws its labels first, and what was filled in later.
        let is_label = |line: &Line| line.text.trim_end().ends_with(':') && follows(line);
        if !self.lines.get(self.current).is_some_and(follows) {
            self.current = self.lines.iter().rposition(is_label).unwrap_or(self.lines.len());
        }
        if self.current == self.lines.len() {
            self.lines.push(Line {
                text: String::new(),
                end: start,
                area: Rect::from_points(start, start),
                gaps: Vec::new(),
            });
        }
        let line = &mut self.lines[self.current];
        match offset(line).0 {
            _ if letter.trim().is_empty() && line.text.ends_with([' ', '\t']) => return,
            gap if gap > 1.0 => {
                line.text.truncate(line.text.trim_end_matches(' ').len());
                line.text.push('\t');
            }
            gap if gap > SPACE && !line.text.ends_with(' ') && !letter.trim().is_empty() => {
                line.gaps.push((line.text.len(), gap));
            }
            _ => {}
        }
        line.text.push_str(match letter {
            "ﬁ" => "fi",
            "ﬂ" => "fl",
            "ﬀ" => "ff",
            "ﬃ" => "ffi",
            "ﬄ" => "ffl",
            "\u{ad}" | "\u{2010}" | "\u{2011}" | "\u{2212}" => "-",
            other => other,
        });
        (line.end, line.area) = (end, line.area.union_pt(end + Vec2::new(size.y, -size.x)));
    }
}

impl Device<'_> for Drawn {
    fn draw_glyph_run(&mut self, run: &GlyphRun<'_, '_>, props: DrawProps<'_>, mode: &DrawMode) {
        self.has_layer |= matches!(mode, DrawMode::Invisible);
        for glyph in run.glyphs() {
            let letter = match glyph.as_unicode() {
                Some(BfString::Char(letter)) => letter.to_string(),
                Some(BfString::String(letters)) => letters,
                None => char::REPLACEMENT_CHARACTER.into(),
            };
            let is_nameless =
                |letter: char| matches!(letter, '\0'..='\u{8}' | '\u{e000}'..='\u{efff}' | char::REPLACEMENT_CHARACTER);
            (self.letters, self.nameless) =
                (self.letters + 1, self.nameless + usize::from(letter.contains(is_nameless)));
            let width = match &**glyph {
                Glyph::Outline(glyph) => glyph.advance_width(),
                Glyph::Type3(glyph) => glyph.advance_width(),
            };
            let at = |x: f64| props.transform * glyph.transform() * Point::new(x, 0.0);
            self.add(&letter.replace('\0', ""), at(0.0), at(width.map_or(EM / 2.0, f64::from)), at(EM) - at(0.0));
        }
    }

    fn draw_image(&mut self, image: Image<'_, '_>, props: ImageDrawProps<'_>) {
        let (width, height) = (image.width(), image.height());
        self.most_pixels = self.most_pixels.max(u64::from(width) * u64::from(height));
        self.has_picture |=
            props.transform.determinant().abs() * f64::from(width) * f64::from(height) > SMALLEST_PICTURE;
    }

    fn draw_path(&mut self, path: &BezPath, _: DrawProps<'_>, _: &DrawMode) {
        self.curves += path.elements().len().saturating_sub(6);
    }

    fn push_clip_path(&mut self, _: &ClipPath) {}

    fn push_transparency_group(&mut self, _: f32, _: Option<SoftMask<'_>>, _: BlendMode, _: bool, _: bool) {}

    fn pop_clip(&mut self) {}

    fn pop_transparency_group(&mut self) {}
}

#[cfg(test)]
mod tests {
    use super::{Drawn, Point, Vec2};

    /// Each letter is half a font size wide, with a `gap` after it. An underscore is a space that is not drawn.
    fn read(text: &str, gap: f64) -> String {
        let (mut drawn, mut x) = (Drawn::default(), 0.0);
        for letter in text.chars() {
            if letter != '_' {
                drawn.add(&letter.to_string(), Point::new(x, 0.0), Point::new(x + 0.5, 0.0), Vec2::new(1.0, 0.0));
            }
            x += if letter == '_' { 0.3 } else { 0.5 + gap };
        }
        drawn.lines[0].with_spaces()
    }

    #[test]
    fn spaced_letters_stay_one_word_and_words_stay_apart() {
        for (text, gap) in [("SSN_536-22-8170", 0.0), ("SSN 536-22-8170", 0.3), ("SSN_536-22-8170", 0.5)] {
            assert_eq!(read(text, gap), "SSN 536-22-8170");
        }
    }
}
