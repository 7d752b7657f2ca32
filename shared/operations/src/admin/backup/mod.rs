//! Moves a whole store, between any two kinds.

mod archive;
pub(crate) mod resume;

use std::io::{self, Read, Seek, Write};

use farebox_contract::{Code, Descriptor};
use farebox_invoicing::Number;
use farebox_platform::settings::Hold;
use farebox_platform::store::{Action, Condition, commit_each, scan};
use farebox_platform::{Error, Fault};
use futures::TryStreamExt;
use serde::Serialize;

use crate::Farebox;
use crate::jobs::bookmark;
use archive::{Reader, Writer};

const BATCH_BYTES: usize = 16 * 1024 * 1024;
/// About what a record takes in memory beside its body.
const RECORD_OVERHEAD: usize = 200;

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Imported {
    pub records: usize,
    pub last_number: Option<Number>,
}

/// Billing comes last. An export under traffic can then only have charges that are not booked yet, which an audit
/// repairs, and never a booking without its charge.
fn tables() -> Vec<&'static str> {
    let mut tables: Vec<_> = Descriptor::all_tables().filter(|table| *table != bookmark::TABLE).collect();
    tables.sort_by_key(|table| *table == farebox_billing::SERVICE);
    tables
}

/// Says how many records it has written.
pub async fn export(farebox: &Farebox, output: impl Write) -> Result<usize, Error> {
    if let Some(Hold::Importing { .. }) = Hold::read(farebox.store()).await? {
        return Err(Error::refused(Code::ImportUnfinished, Hold::UNFINISHED_IMPORT));
    }
    let unwritten = |error: io::Error| Fault::new(format!("cannot write the export: {error}"));
    let mut writer = Writer::new(output, farebox.platform.clock.now().to_string()).map_err(unwritten)?;
    for table in tables() {
        let mut records = scan(farebox.store(), table, String::new());
        while let Some(record) = records.try_next().await? {
            if record.key != Hold::key() {
                writer.record(record).map_err(unwritten)?;
            }
        }
    }
    Ok(writer.finish().map_err(unwritten)?)
}

/// Fills an empty store, and leaves it on hold. If it is cut short, importing the same file again completes it.
pub async fn import(farebox: &Farebox, mut input: impl Read + Seek) -> Result<Imported, Error> {
    let unreadable =
        |error: io::Error| Error::refused(Code::UnreadableExport, format!("the file cannot be imported: {error}"));
    // Reading it through first means that a damaged file leaves the store untouched.
    let mut first_pass = Reader::new(&mut input).map_err(unreadable)?;
    while first_pass.record().map_err(unreadable)?.is_some() {}
    let importing = Hold::Importing { export: first_pass.export };
    if Hold::read(farebox.store()).await?.as_ref() != Some(&importing) {
        refuse_unless_empty(farebox).await?;
        importing.write(farebox.store()).await?;
    }
    let mut reader = input.rewind().and_then(|()| Reader::new(input)).map_err(unreadable)?;
    let mut records = 0;
    let mut bytes = 0;
    let mut puts = Vec::new();
    while let Some(record) = reader.record().map_err(unreadable)? {
        records += 1;
        bytes += record.body.len() + RECORD_OVERHEAD;
        puts.push(Action::Put(record, Condition::Always));
        if bytes >= BATCH_BYTES {
            commit_each(farebox.store(), std::mem::take(&mut puts)).await?;
            bytes = 0;
        }
    }
    commit_each(farebox.store(), puts).await?;
    Hold::Unconfirmed.write(farebox.store()).await?;
    farebox.platform.settings.forget();
    Ok(Imported { records, last_number: farebox.invoicing.last_number().await? })
}

async fn refuse_unless_empty(farebox: &Farebox) -> Result<(), Error> {
    let runtime = farebox.platform.runtime;
    if runtime.consumes_unattended && runtime.uses_default_settings {
        let why = "this stack would charge rides during the import: turn use_builtin_tariff off until it is done";
        return Err(Error::refused(Code::BuiltinTariffInUse, why));
    }
    for table in tables() {
        if scan(farebox.store(), table, String::new()).try_next().await?.is_some() {
            return Err(Error::refused(
                Code::StoreNotEmpty,
                format!("import needs a new store, and this one has records in {table}"),
            ));
        }
    }
    Ok(())
}
