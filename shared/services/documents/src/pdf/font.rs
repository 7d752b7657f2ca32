//! The two typefaces: measuring text, and embedding the glyphs that a document uses.

use std::sync::LazyLock;

use farebox_platform::Fault;
use flate2::Crc;
use pdf_writer::types::{CidFontType, FontFlags, SystemInfo, UnicodeCmap};
use pdf_writer::{Finish, Name, Rect, Ref, Str};
use subsetter::GlyphRemapper;
use ttf_parser::{Face, GlyphId};

use super::file::File;

static REGULAR: LazyLock<Font> =
    LazyLock::new(|| Font::new("NotoSans-Regular", include_bytes!("../../fonts/NotoSans-Regular.ttf")));
static BOLD: LazyLock<Font> =
    LazyLock::new(|| Font::new("NotoSans-Bold", include_bytes!("../../fonts/NotoSans-Bold.ttf")));

/// PDF measures glyphs in thousandths of the font size, and so do these fonts.
const UNITS_PER_EM: f32 = 1000.0;
const IDENTITY: SystemInfo = SystemInfo { registry: Str(b"Adobe"), ordering: Str(b"Identity"), supplement: 0 };

#[derive(Clone, Copy)]
pub(super) enum Weight {
    Regular,
    Bold,
}

pub(super) struct Font {
    name: &'static str,
    face: Face<'static>,
}

impl Weight {
    pub fn font(self) -> &'static Font {
        match self {
            Self::Regular => &REGULAR,
            Self::Bold => &BOLD,
        }
    }
}

impl Font {
    fn new(name: &'static str, data: &'static [u8]) -> Self {
        Self { name, face: Face::parse(data, 0).expect("the font is compiled in") }
    }

    /// The name by which a page selects it.
    pub fn name(&self) -> Name<'static> {
        Name(self.name.as_bytes())
    }

    /// As a fraction of the font size.
    pub fn width(&self, character: char) -> f32 {
        self.advance(self.glyph(character).0) / UNITS_PER_EM
    }

    /// The glyph, and the character that it really shows.
    fn glyph(&self, character: char) -> (GlyphId, char) {
        let find = |character| Some((self.face.glyph_index(character)?, character));
        find(character).or_else(|| find(char::REPLACEMENT_CHARACTER)).unwrap_or_default()
    }

    fn advance(&self, glyph: GlyphId) -> f32 {
        self.face.glyph_hor_advance(glyph).unwrap_or_default().into()
    }
}

/// The glyphs of one font that a document has used, numbered in the order of their first use.
pub(super) struct Subset {
    pub font: &'static Font,
    glyphs: GlyphRemapper,
    /// Lets a reader search and copy the text.
    characters: UnicodeCmap,
}

impl Subset {
    pub fn new(weight: Weight) -> Self {
        Self {
            font: weight.font(),
            glyphs: GlyphRemapper::new(),
            characters: UnicodeCmap::new(Name(b"Text"), IDENTITY),
        }
    }

    pub fn encode(&mut self, text: &str) -> Vec<u8> {
        let codes = text.chars().map(|character| {
            let (GlyphId(glyph), shown) = self.font.glyph(character);
            self.glyphs.get(glyph).unwrap_or_else(|| {
                let code = self.glyphs.remap(glyph);
                self.characters.pair(code, shown);
                code
            })
        });
        codes.flat_map(u16::to_be_bytes).collect()
    }

    pub fn embed(self, file: &mut File) -> Result<Ref, Fault> {
        let face = &self.font.face;
        let name = format!("{}+{}", self.tag(), self.font.name);
        let name = Name(name.as_bytes());
        let outlines = subsetter::subset(face.raw_face().data, 0, &self.glyphs).map_err(Fault::new)?;
        let outlines = file.stream(&outlines, |stream| _ = stream.pair(Name(b"Length1"), outlines.len() as i32));
        let characters = file.stream(&self.characters.finish(), |_| {});
        let [font, descendant, descriptor] = file.reserve();

        let mut composite = file.pdf.type0_font(font);
        composite.base_font(name).encoding_predefined(Name(b"Identity-H"));
        composite.descendant_font(descendant).to_unicode(characters);
        composite.finish();

        let mut metrics = file.pdf.cid_font(descendant);
        metrics.subtype(CidFontType::Type2).base_font(name).system_info(IDENTITY).font_descriptor(descriptor);
        metrics.cid_to_gid_map_predefined(Name(b"Identity"));
        metrics.widths().consecutive(0, self.glyphs.remapped_gids().map(|glyph| self.font.advance(GlyphId(glyph))));
        metrics.finish();

        let bounds = face.global_bounding_box();
        (file.pdf.font_descriptor(descriptor).name(name).flags(FontFlags::SYMBOLIC))
            .bbox(Rect::new(bounds.x_min.into(), bounds.y_min.into(), bounds.x_max.into(), bounds.y_max.into()))
            .italic_angle(0.0)
            .ascent(face.ascender().into())
            .descent(face.descender().into())
            .cap_height(face.capital_height().unwrap_or_default().into())
            // Required, and used only by a viewer that substitutes the font. Zero means unknown.
            .stem_v(0.0)
            .font_file2(outlines);
        Ok(font)
    }

    /// Six capitals that tell this subset from others, for when documents are merged for printing.
    fn tag(&self) -> String {
        let mut checksum = Crc::new();
        self.glyphs.remapped_gids().for_each(|glyph| checksum.update(&glyph.to_be_bytes()));
        (0..6).map(|place| char::from(b'A' + (checksum.sum() / 26_u32.pow(place) % 26) as u8)).collect()
    }
}
