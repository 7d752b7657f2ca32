//! Styles, and text broken into lines that fit.

use unicode_normalization::UnicodeNormalization;

use super::font::Weight;

pub(super) type Colour = [f32; 3];

const INK: Colour = [0.1, 0.12, 0.14];
const GREY: Colour = [0.38, 0.41, 0.44];
pub(super) const GREEN: Colour = [0.03, 0.42, 0.36];
pub(super) const TINT: Colour = [0.92, 0.97, 0.95];
pub(super) const HAIRLINE: Colour = [0.86, 0.88, 0.89];

pub(super) const TITLE: Style = Style { weight: Weight::Bold, size: 22.0, colour: GREEN };
pub(super) const HEADLINE: Style = Style { weight: Weight::Bold, size: 14.0, colour: INK };
pub(super) const STRONG: Style = Style { weight: Weight::Bold, size: 10.0, colour: INK };
pub(super) const BODY: Style = Style { weight: Weight::Regular, size: 9.0, colour: INK };
pub(super) const MUTED: Style = Style { colour: GREY, ..BODY };
pub(super) const SAVING: Style = Style { colour: GREEN, ..BODY };
pub(super) const LABEL: Style = Style { weight: Weight::Bold, size: 8.0, colour: GREY };
pub(super) const SMALL: Style = Style { size: 7.5, ..MUTED };

#[derive(Clone, Copy)]
pub(super) struct Style {
    pub weight: Weight,
    pub size: f32,
    pub colour: Colour,
}

/// Text in one style, on one line until it is wrapped.
#[derive(Clone)]
pub(super) struct Text {
    pub style: Style,
    pub content: String,
}

impl Style {
    /// Line breaks and tabs become spaces, and accents join their letters, as the fonts draw those best.
    pub fn text(self, content: impl AsRef<str>) -> Text {
        let content = content.as_ref().trim().nfc().map(|c| if c.is_whitespace() { ' ' } else { c }).collect();
        Text { style: self, content }
    }

    pub fn line_height(self) -> f32 {
        self.size * 1.45
    }

    fn width(self, character: char) -> f32 {
        self.weight.font().width(character) * self.size
    }
}

impl Text {
    pub fn width(&self) -> f32 {
        self.content.chars().map(|character| self.style.width(character)).sum()
    }

    /// Breaks between words, or inside one that is longer than a line.
    pub fn wrap(&self, width: f32) -> Vec<Self> {
        let mut lines = Vec::new();
        let mut rest = self.content.as_str();
        while !rest.is_empty() {
            let fitting = self.fitting(rest, width);
            let splits_a_word = fitting < rest.len() && !rest[fitting..].starts_with(' ');
            let end = if splits_a_word { rest[..fitting].rfind(' ').unwrap_or(fitting) } else { fitting };
            lines.push(Self { style: self.style, content: rest[..end].trim_end().into() });
            rest = rest[end..].trim_start();
        }
        lines
    }

    pub fn shorten(mut self, width: f32) -> Self {
        if self.width() > width {
            self.content.truncate(self.fitting(&self.content, width - self.style.width('…')));
            self.content.push('…');
        }
        self
    }

    /// How many bytes of `text` fit. The first character always does.
    fn fitting(&self, text: &str, width: f32) -> usize {
        let mut used = 0.0;
        let overflow = text.char_indices().find(|&(index, character)| {
            used += self.style.width(character);
            used > width && index > 0
        });
        overflow.map_or(text.len(), |(index, _)| index)
    }
}
