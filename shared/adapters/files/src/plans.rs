//! Knows a column of pricing plans by its values.

use std::cmp::Ordering;

use crate::fields::plain;

/// Parts of a header that speak of plans.
const PLAN_WORDS: [&str; 10] =
    ["plan", "tarif", "pricing", "rate", "fare", "pass", "member", "subscri", "product", "abo"];
/// Parts of a header whose small numbers and single letters are known to be something else.
const OTHER_WORDS: [&str; 22] = [
    "duration", "minute", "second", "distance", "station", "dock", "kiosk", "slot", "bike", "vehicle", "gender", "sex",
    "count", "rating", "battery", "gear", "zone", "flag", "day", "month", "hour", "version",
];

/// A plan of a tariff.
#[derive(Clone, Debug)]
pub struct KnownPlan {
    pub id: String,
    pub name: Option<String>,
    /// A ride that names no plan gets this one, so naming it changes no price.
    pub is_default: bool,
}

/// Which plan a value names.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Sign {
    Unknown,
    Default,
    /// An id such as `2` or `B`, which any column may hold by chance.
    PerhapsOther,
    Other,
}

/// What a header shows about its column.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Hint {
    Plans,
    SomethingElse,
    Nothing,
}

impl Hint {
    pub fn of(header: &str) -> Self {
        let header = plain(header);
        let has_any = |words: &[&str]| words.iter().any(|word| header.contains(word));
        if has_any(&PLAN_WORDS) && !header.contains("passenger") {
            Self::Plans
        } else if has_any(&OTHER_WORDS) {
            Self::SomethingElse
        } else {
            Self::Nothing
        }
    }
}

/// The ids and names of plans, sorted, since every cell of every unread column is looked up.
pub(crate) struct Plans(Vec<(String, Sign)>);

impl Plans {
    /// Gives `None` where no plan that a file could name would change a price.
    pub fn new(plans: &[KnownPlan]) -> Option<Self> {
        let mut words = Vec::new();
        for plan in plans {
            for word in [Some(&plan.id), plan.name.as_ref()].into_iter().flatten() {
                let sign = match word.chars().filter(|c| c.is_alphabetic()).count() {
                    _ if plan.is_default => Sign::Default,
                    0 | 1 => Sign::PerhapsOther,
                    _ => Sign::Other,
                };
                words.push((word.clone(), sign));
            }
        }
        // Of a word that several tariffs have, the strongest sign stays.
        words.sort_by(|a, b| compare(&a.0, &b.0).then(b.1.cmp(&a.1)));
        words.dedup_by(|a, b| compare(&a.0, &b.0).is_eq());
        if plans.iter().all(|plan| plan.is_default) { None } else { Some(Self(words)) }
    }

    pub fn sign(&self, value: &str) -> Sign {
        self.0.binary_search_by(|(word, _)| compare(word, value)).map_or(Sign::Unknown, |index| self.0[index].1)
    }
}

fn compare(a: &str, b: &str) -> Ordering {
    let lower = |byte: u8| byte.to_ascii_lowercase();
    a.len().cmp(&b.len()).then_with(|| a.bytes().map(lower).cmp(b.bytes().map(lower)))
}
