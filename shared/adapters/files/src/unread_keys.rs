//! The keys of JSON Lines that are not read, each watched as a table's unread column is.

use std::collections::BTreeMap;

use farebox_contract::{Invalid, excerpt};

use crate::Unread;
use crate::keys::{Read, Sorted};
use crate::part::Request;
use crate::unread::{MAX_NAME_BYTES, MAX_NAMES, Search, UnreadColumn};

pub(crate) struct UnreadKeys {
    search: Search,
    seen: BTreeMap<String, UnreadColumn>,
    names: Unread,
}

impl UnreadKeys {
    pub fn new(request: &Request) -> Self {
        Self { search: Search::new(request), seen: BTreeMap::new(), names: request.unread.clone() }
    }

    /// Fails if a key that is not read puts the line in doubt.
    pub fn note(&mut self, line: &Sorted, number: u64) -> Result<(), Invalid> {
        if line.unread.is_empty() {
            return Ok(());
        }
        let is_plan = |read: &Read| read.field.name == "pricingPlanId" && !read.value.text().is_empty();
        let search = if line.read.iter().any(is_plan) { &Search::Nothing } else { &self.search };
        let mut doubted = Vec::new();
        for &(key, value) in &line.unread {
            let text = value.text();
            let is_doubtful = match self.seen.get_mut(key) {
                Some(column) => column.note(text.trim(), number, search),
                None => {
                    self.names.add(key);
                    let mut column = UnreadColumn::new(key.to_owned(), &self.search);
                    let is_doubtful = column.note(text.trim(), number, search);
                    if self.seen.len() < MAX_NAMES && key.len() <= MAX_NAME_BYTES {
                        self.seen.insert(key.to_owned(), column);
                    }
                    is_doubtful
                }
            };
            if is_doubtful {
                doubted.push((key, format!("{:?}", excerpt(&text))));
            }
        }
        match search.refusal(doubted.iter().map(|(key, example)| (*key, example.as_str()))) {
            Some(refusal) => Err(Invalid::whole(refusal.replace('\n', ". "))),
            None => Ok(()),
        }
    }

    /// Why the file is in doubt, now that all of it has been seen.
    pub fn refusal(&self) -> Option<String> {
        self.search.refusal(self.seen.values().filter_map(UnreadColumn::doubt))
    }
}
