use anyhow::Result;
use farebox_contract::parse_json;
use farebox_files::{InputFile, Row};
use farebox_operations::CustomerView;
use farebox_platform::contacts::Update;
use serde_json::json;

use super::options::{Import, Listing};
use super::watcher::Watcher;
use super::{Context, Status};
use crate::output::{Listed, Value, counted, printable};

const CONTACTS_IN_A_BATCH: usize = 20_000;

#[derive(clap::Args)]
pub struct Customers {
    #[command(subcommand)]
    action: Option<Action>,
    /// Only this customer
    #[arg(long, value_name = "ID")]
    customer: Option<String>,
    #[command(flatten)]
    listing: Listing,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Store contact data: customerId, and any of name, email, phone, language, street, postcode, city, country
    Import(Import),
    /// Remove a customer's contact data from everything but issued invoices
    Erase { id: String },
}

impl Customers {
    pub async fn run(self, context: &Context) -> Result<Status> {
        match self.action {
            Some(Action::Import(file)) => return import(file, context).await,
            Some(Action::Erase { id }) => {
                let erased = context.target.existing().await?.erase_contact(&id).await?;
                let words = match erased {
                    true => format!("Erased the contact data of {id}. Issued invoices keep the name and the address."),
                    false => format!("There is no contact data of {id}."),
                };
                context.output.result(&json!({"customerId": id, "erased": erased}), printable(&words))?;
            }
            None => {
                let farebox = context.target.open().await?;
                let customers = farebox.customers(self.customer.as_deref()).await?;
                context.output.list(customers, self.listing.format, farebox.zone().await?).await?;
            }
        }
        Ok(Status::Done)
    }
}

/// A bad row is reported and not quarantined: contact data stays in the one table from which it can be erased.
async fn import(Import { file, form, rejects, .. }: Import, context: &Context) -> Result<Status> {
    let file = InputFile::contacts(&file, &form.into())?;
    let (name, mut watcher) = (file.name().to_owned(), Watcher::new(std::slice::from_ref(&file), rejects.as_ref())?);
    let farebox = context.target.create().await?;
    let (mut read, mut imported, mut updates) = (0, 0, Vec::new());
    for row in file {
        let Row { line, text, json, .. } = row?;
        read += 1;
        match json.and_then(|json| Update::new(parse_json(&json)?)) {
            Ok(update) => updates.push(update),
            Err(reason) => watcher.reject(&name, line, &text, &reason)?,
        }
        if updates.len() == CONTACTS_IN_A_BATCH {
            farebox.update_contacts(&updates).await?;
            imported += updates.drain(..).count();
            watcher.show(counted(imported, "contact", "contacts"));
        }
    }
    farebox.update_contacts(&updates).await?;
    watcher.finish()?;
    farebox.send_waiting().await;
    let (imported, rejected) = (imported + updates.len(), read - imported - updates.len());
    let words = format!("Imported {}; {rejected} rejected.", counted(imported, "contact", "contacts"));
    context.output.result(&json!({"read": read, "imported": imported, "rejected": rejected}), words)?;
    Ok(Status::after_rejecting(rejected))
}

impl Listed for CustomerView {
    const COLUMNS: &[&str] =
        &["customerId", "rides", "name", "email", "phone", "language", "street", "postcode", "city", "country"];
    const NONE: &str = "No customers.";

    fn values(self) -> Vec<Value> {
        let known = self.contact;
        let details = [
            known.name,
            known.email,
            known.phone,
            known.language,
            known.street,
            known.postcode,
            known.city,
            known.country,
        ];
        [Value::Text(known.customer_id), Value::number(self.rides)]
            .into_iter()
            .chain(details.map(Value::optional))
            .collect()
    }
}
