//! `farebox customers`.

mod import;

use anyhow::Result;
use farebox_operations::commands;
use farebox_operations::queries::{self, CustomerFilter};
use farebox_operations::{CustomerView, Erasure, IfStillNeeded};

use super::options::Listing;
use super::{Context, Status};
use crate::output::{Listed, Value, counted, printable};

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
    Import(import::ImportContacts),
    /// Remove a customer's contact data from everything but issued invoices
    Erase {
        id: String,
        /// Erase even though the customer has unbilled rides, drafts or debt
        #[arg(long)]
        force: bool,
    },
}

impl Customers {
    pub async fn run(self, context: &Context) -> Result<Status> {
        match self.action {
            Some(Action::Import(import)) => return import.run(context).await,
            Some(Action::Erase { id, force }) => {
                let if_needed = if force { IfStillNeeded::Erase } else { IfStillNeeded::Refuse };
                let erasure = commands::erase_contact(&context.target.existing().await?, &id, if_needed).await?;
                context.output.result(&erasure, describe(&erasure, context))?;
            }
            None => {
                let farebox = context.target.open().await?;
                let filter = self.customer.map_or(CustomerFilter::All, CustomerFilter::One);
                let customers = queries::all(&farebox, filter).await?;
                context.output.list(customers, self.listing.format, farebox.zone().await?).await?;
            }
        }
        Ok(Status::Done)
    }
}

fn describe(erasure: &Erasure, context: &Context) -> String {
    let id = printable(&erasure.customer_id);
    let mut lines = vec![if erasure.erased {
        format!("Erased the contact data of {id}. Issued invoices keep the name and the address.")
    } else {
        format!("There is no contact data of {id}.")
    }];
    if erasure.redacted > 0 {
        let entries = counted(erasure.redacted, "entry", "entries");
        lines.push(format!("Left only the fields of the ride or payment in {entries} in quarantine."));
    }
    if !erasure.doubtful.is_empty() {
        lines.push(format!(
            "These entries in quarantine may be theirs or another customer's, and are left whole: {}\n\
             Look at each with `{} quarantine show ID`, and dismiss those that are theirs.",
            erasure.doubtful.join(" "),
            context.target.command()
        ));
    }
    lines.join("\n")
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
