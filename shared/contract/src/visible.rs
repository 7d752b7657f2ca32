use std::borrow::Cow;

use icu_properties::CodePointSetData;
use icu_properties::props::{DefaultIgnorableCodePoint, GraphemeExtend, JoinControl};

/// The text as a person sees it, without the characters that Unicode says are not shown, such as U+200B and U+202A.
/// Copying from a page or a spreadsheet adds them, and they would give one thing a second id.
pub fn visible(text: &str) -> Cow<'_, str> {
    if text.is_ascii() {
        return text.into();
    }
    let mut seen = String::with_capacity(text.len());
    for character in text.chars() {
        let is_invisible = CodePointSetData::new::<DefaultIgnorableCodePoint>().contains(character);
        if !is_invisible || shapes_the_end_of(&seen, character) {
            seen.push(character);
        }
    }
    if seen.len() == text.len() { text.into() } else { seen.trim().to_owned().into() }
}

/// Joiners and variation selectors change how Persian, Indic and Chinese letters and emoji look.
fn shapes_the_end_of(text: &str, character: char) -> bool {
    let can_shape = CodePointSetData::new::<JoinControl>().contains(character)
        || CodePointSetData::new::<GraphemeExtend>().contains(character);
    can_shape && text.ends_with(|last: char| !last.is_ascii())
}
