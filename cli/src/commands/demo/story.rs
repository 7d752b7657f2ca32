//! What happens to the demo's operator, day by day. A new feature gets a step here.

use anyhow::{Context as _, Result, bail};
use farebox_billing::Reason;
use farebox_contract::{Month, PaymentStatus};
use farebox_invoicing::{Instruction, Request, Status, Summary};
use farebox_operations::commands::CommandOutcome;
use farebox_operations::{ApplyOptions, Farebox, IfStillNeeded, InvoiceFilter, admin, commands, jobs, queries};
use farebox_platform::Actor;
use farebox_platform::settings::Source;
use futures::TryStreamExt;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp, ToSpan};

use super::riders::{self, Ride};
use super::stand_ins::StoryClock;

/// Before the present one.
pub const MONTHS: i32 = 4;
/// The first line of the demo's last settings.
pub const MARK: &str = "# Made by `farebox demo`.\n";

const SETTINGS: &str = include_str!("../../../../examples/farebox.toml");
const PLANS: &str = include_str!("../../../../examples/system_pricing_plans.json");
const ZONE: &str = "Europe/Berlin";
/// These two never pay, so that their debts grow old.
const DEBTORS: [&str; 2] = ["c-09", "c-17"];
/// Their card is declined first, and then they pay half.
const SLOW_PAYER: &str = "c-06";
/// Their bank takes each payment back.
const DISPUTING_PAYER: &str = "c-12";
const FORMER_RIDER: &str = "c-24";

struct Story<'a> {
    farebox: &'a Farebox,
}

pub async fn play(farebox: &Farebox, clock: &StoryClock, now: Timestamp) -> Result<()> {
    let story = Story { farebox };
    let zone = TimeZone::get(ZONE)?;
    let today = zone.to_datetime(now).date();
    let first_day = today.first_of_month().checked_sub(MONTHS.months())?;

    clock.set(zone.to_timestamp(first_day.into())?);
    story.apply(Receipts::Off, &PLANS.replace("\"rate\": 0.12", "\"rate\": 0.21"), None).await?;
    commands::update_contacts(farebox, &riders::contacts()?).await?;

    for (day, number) in first_day.series(1.day()).take_while(|day| *day <= today).zip(0..) {
        let evening = zone.to_timestamp(day.at(23, 0, 0, 0))?.min(now);
        clock.set(evening);
        let mut rides = riders::rides_on(day, &zone)?;
        rides.retain(|ride| ride.ended_at <= evening && (number < 25 || ride.rider != 24));
        story.report(rides.iter().map(|ride| ride.report().to_string())).await;
        story.do_the_accounting(day).await?;
        story.meet_what_goes_wrong(number, (today - day).get_days(), &rides).await?;
        farebox.catch_up().await?;
    }
    jobs::tick(farebox, Timestamp::MAX).await?;
    story.mark_as_finished().await
}

/// A receipt for each of several months' rides would only take time.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Receipts {
    Off,
    On,
}

impl Story<'_> {
    async fn do_the_accounting(&self, day: Date) -> Result<()> {
        let last_month = Month::of(day.first_of_month().yesterday()?);
        match day.day() {
            2 => _ = commands::close_month(&self.acting_as("finance")?, last_month).await?,
            6 | 11 | 21 => self.take_payments(last_month, day.day()).await?,
            18 => _ = jobs::tick(self.farebox, Timestamp::MAX).await?,
            _ => {}
        }
        Ok(())
    }

    async fn take_payments(&self, month: Month, day_of_month: i8) -> Result<()> {
        let mut events = Vec::new();
        for invoice in self.invoices(InvoiceFilter { period: Some(month), ..InvoiceFilter::default() }).await? {
            let Some(number) = invoice.number.as_ref().filter(|_| invoice.total > 0) else { continue };
            let usual_day = [6, 6, 6, 11, 11, 21][number.sequence() as usize % 6];
            let (status, amount) = match (invoice.customer_id.as_str(), day_of_month) {
                (customer, _) if DEBTORS.contains(&customer) => continue,
                (SLOW_PAYER, 6) => (PaymentStatus::Declined, invoice.total),
                (SLOW_PAYER, 21) => (PaymentStatus::Approved, invoice.total / 2),
                (DISPUTING_PAYER, 6) => (PaymentStatus::Approved, invoice.total),
                (DISPUTING_PAYER, 11) => (PaymentStatus::Reversed, invoice.total),
                (SLOW_PAYER | DISPUTING_PAYER, _) => continue,
                _ if day_of_month == usual_day && invoice.due > 0 => (PaymentStatus::Approved, invoice.due),
                _ => continue,
            };
            let payment = serde_json::json!({
                "paymentId": format!("pay-{}-{amount}", number.sequence()),
                "invoiceNumber": number,
                "amount": amount,
                "currency": invoice.currency,
                "status": status,
            });
            events.push(farebox_intake::payment_event(payment.to_string())?);
        }
        self.report(events).await;
        Ok(())
    }

    /// Early mishaps count from the first day. Recent ones count back from today, so that they still wait for someone.
    async fn meet_what_goes_wrong(&self, day: i32, days_ago: i32, rides: &[Ride]) -> Result<()> {
        let dearest =
            rides.iter().filter(|ride| ride.rider > 3).max_by_key(|ride| ride.ended_at.duration_since(ride.started_at));
        match day {
            3 => self.apply(Receipts::Off, PLANS, Some("The rate for a minute was mistyped")).await?,
            40 => self.bill_a_lost_bike().await?,
            47 => self.command("lost-bike", "support", credit(Some(1), "The bike was found")).await?,
            70 => _ = commands::erase_contact(self.farebox, FORMER_RIDER, IfStillNeeded::Erase).await?,
            100 => self.write_off_the_oldest_debt().await?,
            _ => {}
        }
        match (days_ago, dearest) {
            (45 | 5, Some(ride)) => {
                let reason = Reason::new("The dock did not lock")?;
                commands::adjust(&self.acting_as("support")?, &ride.rental_id, "1.00", &reason).await?;
            }
            (7, _) => self.apply(Receipts::On, PLANS, None).await?,
            (3, Some(ride)) => {
                let corrected = Ride { ended_at: ride.started_at + SignedDuration::from_mins(2), ..ride.clone() };
                self.report([corrected.report().to_string()]).await;
            }
            (2, Some(ride)) => {
                let mut on_a_new_plan = Ride { rental_id: "r-cargo-01".into(), ..ride.clone() }.report();
                on_a_new_plan["pricingPlanId"] = "cargo".into();
                self.report([on_a_new_plan.to_string()]).await;
            }
            (1, _) => self.draft("broken-lock", "c-11", &[("Broken lock", 3500)]).await?,
            _ => {}
        }
        Ok(())
    }

    async fn bill_a_lost_bike(&self) -> Result<()> {
        self.draft("lost-bike", "c-14", &[("Lost bike", 25_000), ("Search and collection", 3000)]).await?;
        self.command("lost-bike", "support", Instruction::Issue {}).await
    }

    async fn write_off_the_oldest_debt(&self) -> Result<()> {
        let theirs =
            self.invoices(InvoiceFilter { customer: Some(DEBTORS[0].into()), ..InvoiceFilter::default() }).await?;
        let oldest =
            theirs.iter().find(|invoice| invoice.status == Status::Overdue).context("the demo has no old debt")?;
        self.command(&oldest.id, "finance", Instruction::WriteOff { reason: "Reminders came back unread".into() }).await
    }

    async fn draft(&self, id: &str, customer: &str, lines: &[(&str, i64)]) -> Result<()> {
        let create = Instruction::CreateDraft { customer_id: customer.into(), currency: "EUR".parse()? };
        self.command(id, "support", create).await?;
        for &(description, amount) in lines {
            let line = Instruction::AddLine { description: description.into(), amount, taxable: false };
            self.command(id, "support", line).await?;
        }
        Ok(())
    }

    async fn command(&self, invoice: &str, actor: &str, command: Instruction) -> Result<()> {
        let request = Request { command_id: format!("{:016x}", fastrand::u64(..)), invoice: invoice.into(), command };
        if let CommandOutcome::Refused(refusal) = commands::execute_once(&self.acting_as(actor)?, &request).await? {
            bail!("the demo's command for {invoice} was refused: {refusal}");
        }
        Ok(())
    }

    /// What is rejected stands in quarantine, where the demo wants it.
    async fn report(&self, messages: impl IntoIterator<Item = String>) {
        commands::take_in(self.farebox, messages.into_iter().collect()).await;
    }

    async fn invoices(&self, filter: InvoiceFilter) -> Result<Vec<Summary>> {
        Ok(queries::all(self.farebox, filter).await?.try_collect().await?)
    }

    async fn apply(&self, receipts: Receipts, plans: &str, repricing: Option<&str>) -> Result<()> {
        let reprice = repricing.map(Reason::new).transpose()?;
        let options = ApplyOptions { reprice };
        admin::apply_settings(&self.acting_as("finance")?, settings("", receipts, plans), options).await?;
        Ok(())
    }

    async fn mark_as_finished(&self) -> Result<()> {
        admin::apply_settings(self.farebox, settings(MARK, Receipts::On, PLANS), ApplyOptions::default()).await?;
        Ok(())
    }

    fn acting_as(&self, name: &str) -> Result<Farebox> {
        Ok(self.farebox.acting_as(Actor::new(name)?))
    }
}

fn credit(line: Option<u32>, reason: &str) -> Instruction {
    Instruction::Credit { line, reason: reason.into() }
}

/// The example's settings, with loyalty and messages.
fn settings(mark: &str, receipts: Receipts, plans: &str) -> Source {
    let off = if receipts == Receipts::Off { "[\"receipt\", \"adjustment\"]" } else { "[]" };
    let toml = format!(
        "{mark}{SETTINGS}\n[loyalty]\nafter_rides = 20\npercent = 10\n\n[notifications]\nenabled = true\noff = {off}\n"
    );
    Source { toml, files: [("system_pricing_plans.json".into(), plans.into())].into() }
}
