//! An invoice or a credit note as a PDF for people, and as UBL for their software.
//! Both are pure: the same document gives the same bytes.

mod missing;
mod pdf;
mod ubl;
mod wording;

use farebox_invoicing::Document;
use farebox_platform::Error;

pub use pdf::pdf;
pub use ubl::ubl;

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Format {
    Pdf,
    Ubl,
}

impl Format {
    pub const ALL: [Self; 2] = [Self::Pdf, Self::Ubl];

    pub fn render(self, document: &Document) -> Result<Vec<u8>, Error> {
        match self {
            Self::Pdf => pdf(document),
            Self::Ubl => ubl(document).map(String::into_bytes),
        }
    }

    pub fn media_type(self) -> &'static str {
        match self {
            Self::Pdf => "application/pdf",
            Self::Ubl => "application/xml",
        }
    }

    /// Safe on every system. No two numbers share a name, because no two end in the same sequence number.
    pub fn file_name(self, document: &Document) -> String {
        let stem = document.number.as_str().replace(|c: char| !c.is_ascii_alphanumeric() && c != '_', "-");
        match self {
            Self::Pdf => stem + ".pdf",
            Self::Ubl => stem + ".xml",
        }
    }
}
