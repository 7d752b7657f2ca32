//! Keeps the commands for an invoice in the order in which they were sent, also where some stand in quarantine.

use farebox_contract::{Code, check_id};
use farebox_platform::Error;
use farebox_platform::delivery::{Consumer, Message};
use farebox_platform::quarantine::waitlist::{self, Turn};
use farebox_platform::quarantine::{self, Entry};
use futures::{TryStreamExt, future};
use serde_json::Value;

use super::Commands;
use crate::records::results::RESULTS;
use crate::{Instruction, Request};

/// Reads what it can, since a command that is not valid holds up the later ones too.
pub(super) fn turn_of(message: &Message) -> Option<Turn> {
    let json: Value = serde_json::from_str(&message.body).unwrap_or_default();
    let id = |key: &str| match json[key].as_str() {
        Some(id) if check_id(key, id).is_ok() => Some(id),
        _ => None,
    };
    let invoice = id("invoice").or(message.group.as_deref())?;
    Some(Turn { subject: subject(invoice), request_id: id("commandId").map(str::to_owned) })
}

/// The case of a number does not count.
fn subject(invoice: &str) -> String {
    invoice.to_ascii_lowercase()
}

/// Where in an invoice's life a command belongs. It orders old entries that have the same time.
fn stage(entry: &Entry) -> u8 {
    let Ok(Some(request)) = Commands::read(&entry.body) else { return 1 };
    match request.command {
        Instruction::CreateDraft { .. } => 0,
        Instruction::AddLine { .. } => 1,
        Instruction::RemoveLine { .. } => 2,
        Instruction::Issue {} | Instruction::Discard {} => 3,
        Instruction::RecordPayment { .. } | Instruction::Credit { .. } => 4,
        Instruction::WriteOff { .. } => 5,
    }
}

impl Commands {
    /// Refuses a command that would overtake an earlier one, which sends it to quarantine behind that one.
    pub(super) async fn refuse_out_of_turn(&self, request: &Request) -> Result<(), Error> {
        let store = self.0.store();
        let places = waitlist::places(store, Self::NAME, &self.subjects(&request.invoice).await?).await?;
        if places.is_empty() || self.is_answered(&request.command_id).await? {
            return Ok(());
        }
        let own = places.iter().position(|place| place.request_id.as_ref() == Some(&request.command_id));
        for earlier in waitlist::standing(store, &places[..own.unwrap_or(places.len())]).await? {
            if let Some(command_id) = &earlier.request_id
                && self.is_answered(command_id).await?
            {
                continue;
            }
            return Err(Error::refused(
                Code::CommandOutOfTurn,
                format!(
                    "it waits for entry {}, an earlier command for this invoice. Retry that one, or have it sent again \
                     mended under the same commandId, or dismiss it; then retry this one",
                    earlier.entry_id
                ),
            ));
        }
        Ok(())
    }

    pub(super) async fn is_answered(&self, command_id: &str) -> Result<bool, Error> {
        Ok(RESULTS.get(self.0.store(), RESULTS.key(command_id, "")).await?.is_some())
    }

    /// An invoice goes by its id and by its number.
    async fn subjects(&self, reference: &str) -> Result<Vec<String>, Error> {
        let invoice = match self.0.invoice(reference).await {
            Ok(invoice) => invoice,
            Err(Error::NotFound(_)) => return Ok(vec![subject(reference)]),
            Err(error) => return Err(error),
        };
        let mut subjects = vec![subject(&invoice.id)];
        if let Ok(issued) = invoice.issued() {
            subjects.push(subject(issued.document.number.as_str()));
        }
        Ok(subjects)
    }

    /// Release 0.1.0 kept no order. Its entries are looked for once, and go by the time when they were set aside.
    pub(super) async fn enter_old_entries(&self) -> Result<(), Error> {
        let store = self.0.store();
        if waitlist::are_complete(store, Self::NAME).await? {
            return Ok(());
        }
        // Without settings a stack is still empty, and must stay so for an import.
        self.0.settings().await?;
        let commands = quarantine::entries(store).try_filter(|entry| future::ready(entry.consumer == Self::NAME));
        self.enter(&mut commands.try_collect::<Vec<_>>().await?).await?;
        Ok(waitlist::mark_complete(store, Self::NAME).await?)
    }

    async fn enter(&self, entries: &mut [Entry]) -> Result<(), Error> {
        entries.sort_by_cached_key(|entry| (entry.at, stage(entry)));
        let with_turn = |entry| Some((entry, turn_of_entry(entry)?));
        let turns: Vec<_> = entries.iter().filter_map(with_turn).collect();
        waitlist::enter_stored(&self.0.platform, &turns).await
    }

    /// Sorts entries of this consumer into the order in which their commands were sent.
    pub async fn in_order_of_sending(&self, mut entries: Vec<Entry>) -> Result<Vec<Entry>, Error> {
        if entries.is_empty() {
            return Ok(entries);
        }
        self.enter_old_entries().await?;
        // During an upgrade, a function of the old release may have added some since.
        self.enter(&mut entries).await?;
        let mut timed = Vec::new();
        for entry in entries {
            let subjects = match turn_of_entry(&entry) {
                Some(turn) => vec![turn.subject],
                None => Vec::new(),
            };
            let places = waitlist::places(self.0.store(), Self::NAME, &subjects).await?;
            let place = places.iter().find(|place| place.entry_id == entry.id);
            timed.push((place.map_or(entry.at, |place| place.since), entry));
        }
        timed.sort_by_key(|(since, _)| *since);
        Ok(timed.into_iter().map(|(_, entry)| entry).collect())
    }
}

fn turn_of_entry(entry: &Entry) -> Option<Turn> {
    turn_of(&entry.body.clone().into())
}
