//! Columns that are not read, and whether leaving one out could change what a row means.

use std::sync::{Arc, Mutex, PoisonError};

use farebox_contract::{excerpt, visible};

use crate::cells::is_placeholder;
use crate::fields::{Subject, plain};
use crate::flags::{column_flag, flag};
use crate::part::Request;
use crate::payment::Trust;
use crate::plans::{Hint, Plans, Sign};
use crate::spreadsheet::unguard;
use crate::zones::Zone;

/// JSON Lines can have new keys on every line, so only so many are remembered.
pub(crate) const MAX_NAMES: usize = 1_000;
pub(crate) const MAX_NAME_BYTES: usize = 200;
/// A plain header with one of these in it is that of a column of time zones.
const ZONE_HEADER_PARTS: [&str; 9] =
    ["timezone", "tzname", "utcoffset", "gmtoffset", "zeitzone", "tijdzone", "fuseau", "zonahoraria", "fusoorario"];

/// The names of the columns or keys that an input leaves unread. For JSON Lines from a pipe, it grows as they arrive.
#[derive(Clone, Debug, Default)]
pub struct Unread(Arc<Mutex<Vec<String>>>);

impl Unread {
    pub fn names(&self) -> Vec<String> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    pub(crate) fn add(&self, name: &str) {
        let mut names = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let name = excerpt(name);
        if names.len() < MAX_NAMES && !names.iter().any(|known| *known == name) {
            names.push(name.into_owned());
        }
    }
}

/// What the unread columns of one file are searched for.
pub(crate) enum Search {
    Nothing,
    Plans(Plans),
    /// For anything that could make a payment no money received.
    Statuses {
        ignored: Vec<String>,
        is_status_ignored: bool,
    },
}

impl Search {
    pub fn new(Request { subject, options, .. }: &Request) -> Self {
        let mapping = |field| options.columns.iter().find(|mapping| mapping.is_for(field));
        match subject {
            Subject::Rides if mapping("pricingPlanId").is_none() => {
                Plans::new(&options.plans).map_or(Self::Nothing, Self::Plans)
            }
            Subject::Payments => Self::Statuses {
                ignored: options.ignored_columns.clone(),
                is_status_ignored: mapping("status").is_some_and(|mapping| mapping.headers.is_empty()),
            },
            _ => Self::Nothing,
        }
    }

    fn trust(&self, name: &str) -> Trust {
        let Self::Statuses { ignored, is_status_ignored } = self else { return Trust::Harmless };
        let simple = plain(name);
        let is_named = |header: &String| header == name || (!simple.is_empty() && plain(header) == simple);
        let is_status =
            || Subject::Payments.fields().iter().any(|field| field.name == "status" && field.is_known_as(&simple));
        if ignored.iter().any(is_named) || (*is_status_ignored && is_status()) {
            Trust::Harmless
        } else {
            Trust::of(name)
        }
    }

    /// Says what is in doubt about these columns, and which flags resolve it.
    pub fn refusal<'a>(&self, doubted: impl IntoIterator<Item = (&'a str, &'a str)>) -> Option<String> {
        let mut lines = Vec::new();
        let mut flags = Vec::new();
        for (name, example) in doubted {
            lines.push(format!("the column {:?} is not read, but holds {example}", excerpt(name)));
            flags.push(match self {
                Self::Statuses { .. } => flag("ignore-column", name),
                _ => column_flag("pricingPlanId", name),
            });
        }
        let advice = match self {
            _ if lines.is_empty() => return None,
            Self::Statuses { .. } => format!(
                "If a column tells whether money arrived, read it with --column status=HEADER. If none does, add {}",
                flags.join(" ")
            ),
            _ => format!(
                "That is a plan of the tariff. Read the plans with {}, or charge the default plan with --column pricingPlanId=",
                flags.join(" or ")
            ),
        };
        Some(format!("{}\n{advice}", lines.join("\n")))
    }
}

/// What has been seen of one column that is not read. Each example is a value with its line.
pub(crate) struct UnreadColumn {
    pub name: String,
    trust: Trust,
    hint: Hint,
    pub has_value: bool,
    /// Its first value, if that is a time zone or the header says so.
    pub zone_example: Option<String>,
    doubtful_example: Option<String>,
    chance_example: Option<String>,
    holds_only_plans: bool,
}

impl UnreadColumn {
    pub fn new(name: String, search: &Search) -> Self {
        Self {
            trust: search.trust(&name),
            hint: Hint::of(&name),
            name,
            has_value: false,
            zone_example: None,
            doubtful_example: None,
            chance_example: None,
            holds_only_plans: true,
        }
    }

    /// Gives `true` for a value that by itself puts its row in doubt.
    pub fn note(&mut self, value: &str, line: u64, search: &Search) -> bool {
        if value.is_empty() {
            return false;
        }
        let value = &*visible(unguard(value));
        let example = || format!("{:?} on line {line}", excerpt(value));
        if !self.has_value && (is_zone(value) || (!is_placeholder(value) && is_zone_header(&self.name))) {
            self.zone_example = Some(example());
        }
        self.has_value |= !is_placeholder(value);
        let is_doubtful = match search {
            Search::Nothing => false,
            Search::Statuses { .. } => !self.trust.covers(value),
            Search::Plans(plans) => match plans.sign(value) {
                Sign::Other => true,
                Sign::Default => false,
                Sign::PerhapsOther => {
                    self.chance_example.get_or_insert_with(example);
                    self.hint == Hint::Plans
                }
                Sign::Unknown => {
                    self.holds_only_plans = self.holds_only_plans && is_placeholder(value);
                    false
                }
            },
        };
        if is_doubtful {
            self.doubtful_example.get_or_insert_with(example);
        }
        is_doubtful
    }

    /// Its name and an example, if it puts the file in doubt now that all of it has been seen.
    pub fn doubt(&self) -> Option<(&str, &str)> {
        let is_beyond_chance = self.holds_only_plans && self.hint == Hint::Nothing;
        let example = match &self.doubtful_example {
            None if is_beyond_chance => &self.chance_example,
            example => example,
        };
        Some((&self.name, example.as_ref()?))
    }
}

/// `tz` must be a word of its own, since `Platz` ends in it too.
fn is_zone_header(header: &str) -> bool {
    let simple = plain(header);
    let mut words = header.split(|c: char| !c.is_alphabetic());
    ZONE_HEADER_PARTS.iter().any(|part| simple.contains(part))
        || words.any(|word| word.eq_ignore_ascii_case("tz") || word.ends_with("Tz"))
}

/// A lone `Z`, `PT` or `-5` is more likely a fare zone, a country or a temperature.
fn is_zone(value: &str) -> bool {
    let is_offset = value.starts_with(['+', '-']);
    let is_telling = if is_offset { value.contains(':') } else { value.len() > 2 && value != "WEST" && value != "WET" };
    is_telling && Zone::parse(value).is_some()
}
