//! The objects of a PDF file.

use farebox_platform::Fault;
use miniz_oxide::deflate::compress_to_vec_zlib;
use pdf_writer::writers::Resources;
use pdf_writer::{Content, Filter, Name, Pdf, Rect, Ref, Stream, TextStr};

use super::font::Subset;

/// A4, in points.
pub(super) const PAGE_WIDTH: f32 = 595.0;
pub(super) const PAGE_HEIGHT: f32 = 842.0;
const COMPRESSION_LEVEL: u8 = 3;

pub(super) struct File {
    pub pdf: Pdf,
    next: Ref,
}

impl File {
    pub fn write(title: &str, pages: Vec<Content>, subsets: [Subset; 2]) -> Result<Vec<u8>, Fault> {
        let mut file = Self { pdf: Pdf::new(), next: Ref::new(1) };
        let [catalog, info, tree, resources] = file.reserve();
        file.pdf.catalog(catalog).pages(tree).lang(TextStr("en"));
        file.pdf.document_info(info).title(TextStr(title)).producer(TextStr("farebox"));

        let mut fonts = Vec::new();
        for subset in subsets {
            fonts.push((subset.font.name(), subset.embed(&mut file)?));
        }
        let mut kids = Vec::new();
        for content in pages {
            let content = file.stream(&content.finish(), |_| {});
            let [page] = file.reserve();
            file.pdf.page(page).parent(tree).contents(content).pair(Name(b"Resources"), resources);
            kids.push(page);
        }
        file.pdf.indirect(resources).start::<Resources>().fonts().pairs(fonts);
        file.pdf.pages(tree).count(kids.len() as i32).kids(kids).media_box(Rect::new(
            0.0,
            0.0,
            PAGE_WIDTH,
            PAGE_HEIGHT,
        ));
        Ok(file.pdf.finish())
    }

    pub fn reserve<const N: usize>(&mut self) -> [Ref; N] {
        std::array::from_fn(|_| self.next.bump())
    }

    pub fn stream(&mut self, data: &[u8], describe: impl FnOnce(&mut Stream)) -> Ref {
        // Not through flate2, whose output changes with the backend that any other crate of the build asks for.
        let compressed = compress_to_vec_zlib(data, COMPRESSION_LEVEL);
        let [id] = self.reserve();
        describe(self.pdf.stream(id, &compressed).filter(Filter::FlateDecode));
        id
    }
}
