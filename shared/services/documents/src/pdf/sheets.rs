//! Pages that fill from the top with rows of cells. A row is as tall as its wrapped text, so nothing overlaps.

use farebox_platform::Fault;
use pdf_writer::{Content, Str};

use super::file::{File, PAGE_HEIGHT, PAGE_WIDTH};
use super::font::{Subset, Weight};
use super::text::{Colour, SMALL, Text};

const MARGIN: f32 = 50.0;
const FOOTER_TOP: f32 = PAGE_HEIGHT - 48.0;
const BOTTOM: f32 = FOOTER_TOP - 14.0;
/// A row never spans pages, so a cell leaves room for padding and a heading.
const TALLEST_CELL: f32 = BOTTOM - MARGIN - 60.0;
/// Of the printed area.
pub(super) const WIDTH: f32 = PAGE_WIDTH - 2.0 * MARGIN;

/// Where a cell stands, from the left edge of the printed area.
#[derive(Clone, Copy)]
pub(super) struct Column {
    pub left: f32,
    pub width: f32,
    pub flush_right: bool,
}

impl Column {
    pub const fn left(left: f32, width: f32) -> Self {
        Self { left, width, flush_right: false }
    }

    pub const fn right(right: f32, width: f32) -> Self {
        Self { left: right - width, width, flush_right: true }
    }
}

#[derive(Clone, Default)]
pub(super) struct Row {
    cells: Vec<(Column, Vec<Text>)>,
    padding: f32,
    background: Option<Colour>,
    rule: Option<(Colour, f32)>,
}

impl Row {
    /// `padding` is the space above and below.
    pub fn new(padding: f32) -> Self {
        Self { padding, ..Self::default() }
    }

    pub fn cell(mut self, column: Column, paragraphs: impl IntoIterator<Item = Text>) -> Self {
        let mut lines: Vec<_> = paragraphs.into_iter().flat_map(|text| text.wrap(column.width)).collect();
        let mut height = 0.0;
        if let Some(overflow) = lines.iter().position(|line| {
            height += line.style.line_height();
            height > TALLEST_CELL
        }) {
            lines.splice(overflow - 1.., [SMALL.text("…")]);
        }
        self.cells.push((column, lines));
        self
    }

    pub fn on(self, background: Colour) -> Self {
        Self { background: Some(background), ..self }
    }

    /// Underlines the row, from `left` to the right edge.
    pub fn ruled(self, colour: Colour, left: f32) -> Self {
        Self { rule: Some((colour, left)), ..self }
    }

    fn height(&self) -> f32 {
        let heights = self.cells.iter().map(|(_, lines)| lines.iter().map(|line| line.style.line_height()).sum());
        heights.fold(0.0, f32::max) + 2.0 * self.padding
    }
}

pub(super) struct Sheets {
    full: Vec<Content>,
    page: Content,
    /// How far down the page is filled.
    top: f32,
    subsets: [Subset; 2],
}

impl Sheets {
    pub fn new() -> Self {
        let subsets = [Weight::Regular, Weight::Bold].map(Subset::new);
        Self { full: Vec::new(), page: Content::new(), top: MARGIN, subsets }
    }

    /// Keeps `rows` on one page. Where that takes a new page, `heading` starts it.
    pub fn add(&mut self, rows: &[Row], heading: &[Row]) {
        if self.top > MARGIN && self.top + rows.iter().map(Row::height).sum::<f32>() > BOTTOM {
            self.full.push(std::mem::replace(&mut self.page, Content::new()));
            self.top = MARGIN;
            heading.iter().for_each(|row| self.draw(row));
        }
        rows.iter().for_each(|row| self.draw(row));
    }

    /// Puts `footer` and the page's number on every page.
    pub fn finish(mut self, title: &str, footer: &str) -> Result<Vec<u8>, Fault> {
        let mut pages = std::mem::take(&mut self.full);
        pages.push(std::mem::replace(&mut self.page, Content::new()));
        let count = pages.len();
        let column = Column::left(0.0, WIDTH - 90.0);
        let footer = Row::new(0.0).cell(column, [SMALL.text(footer).shorten(column.width)]);
        for (page, number) in pages.iter_mut().zip(1..) {
            std::mem::swap(&mut self.page, page);
            self.top = FOOTER_TOP;
            self.draw(
                &footer.clone().cell(Column::right(WIDTH, 80.0), [SMALL.text(format!("Page {number} of {count}"))]),
            );
            std::mem::swap(&mut self.page, page);
        }
        File::write(title, pages, self.subsets)
    }

    fn draw(&mut self, row: &Row) {
        let height = row.height();
        if let Some(colour) = row.background {
            self.fill(colour, 0.0, self.top, height);
        }
        if let Some((colour, left)) = row.rule {
            self.fill(colour, left, self.top + height, 0.5);
        }
        for (column, lines) in &row.cells {
            let mut top = self.top + row.padding;
            for line in lines {
                let indent = if column.flush_right { column.width - line.width() } else { 0.0 };
                self.write(line, column.left + indent, top + line.style.size * 1.08);
                top += line.style.line_height();
            }
        }
        self.top += height;
    }

    fn fill(&mut self, [red, green, blue]: Colour, left: f32, top: f32, height: f32) {
        let (x, y) = position(left, top + height);
        self.page.set_fill_rgb(red, green, blue).rect(x, y, WIDTH - left, height).fill_nonzero();
    }

    fn write(&mut self, Text { style, content }: &Text, left: f32, baseline: f32) {
        let subset = &mut self.subsets[style.weight as usize];
        let [red, green, blue] = style.colour;
        let (x, y) = position(left, baseline);
        self.page.set_fill_rgb(red, green, blue).begin_text().set_font(subset.font.name(), style.size);
        self.page.next_line(x, y).show(Str(&subset.encode(content))).end_text();
    }
}

/// PDF counts from the bottom left corner. Finer than a tenth of a point only makes the file larger.
fn position(left: f32, top: f32) -> (f32, f32) {
    [MARGIN + left, PAGE_HEIGHT - top].map(|points| (points * 10.0).round() / 10.0).into()
}
