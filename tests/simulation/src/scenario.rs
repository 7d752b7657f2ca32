//! A few minutes around the end of November, drawn from the seed.

use farebox_platform::settings::Source;
use farebox_testkit::{event, source, utc};
use jiff::{SignedDuration, Timestamp};
use serde_json::json;

use crate::Deployment;
use crate::fate::Fate;
use crate::operator::Job;
use crate::scheduler::Errand;

/// Before any ride ends, since messages are owed only for what happens once they are switched on.
pub const OPENING: &str = "2026-11-30T12:00:00Z";
const START: &str = "2026-11-30T23:59:00Z";
const TRAFFIC_MILLISECONDS: u64 = 150_000;
const FIRST_TARIFF: Tariff = Tariff { cents: 50, taxable: false, currency: "EUR" };
/// So close together that the second repricing begins while the first is under way.
const BETWEEN_OPERATORS_MILLISECONDS: u64 = 4000;
pub const MANUAL_CENTS: i64 = 25_003;
/// The first invoices are the ones that get payments and credits.
const EARLY_INVOICES: u64 = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tariff {
    /// For a quarter of an hour.
    pub cents: i64,
    pub taxable: bool,
    pub currency: &'static str,
}

#[derive(Clone, Debug)]
pub struct Ride {
    pub rental: String,
    pub customer: String,
    pub ended: Timestamp,
    pub seconds: i64,
    /// Another customer whom a second report names.
    pub rival: Option<String>,
    pub adjusted_to: Option<i64>,
}

#[derive(Clone, Debug)]
pub struct Payment {
    pub id: String,
    pub number: String,
    pub cents: i64,
    pub is_reversed: bool,
}

pub struct Scenario {
    customers: u64,
    pub rides: Vec<Ride>,
    pub payments: Vec<Payment>,
    /// Messages that can never have an effect.
    pub unreadable: Vec<String>,
    pub loyal_after: u64,
    first_tariff: Tariff,
    /// Each is applied by an operator of its own, at about the same time.
    repricings: Vec<Tariff>,
    pub sends_sms: bool,
}

impl Scenario {
    pub fn draw(fate: &Fate) -> Self {
        // With 20, a close takes more than one commit.
        let customers = [1, 3, 6, 20][fate.index(4)];
        let customer = || format!("c{:02}", fate.draw(..customers));
        let ride = |n: i64| Ride {
            rental: format!("r{n:02}"),
            customer: customer(),
            // Most end in November, and no two in the same minute.
            ended: utc(START) + SignedDuration::from_mins(if n % 6 == 5 { n } else { -n }),
            seconds: fate.draw(1..7200).cast_signed(),
            rival: if fate.index(12) == 0 { Some("rival".into()) } else { None },
            adjusted_to: if fate.index(8) == 0 { Some(1001 + 10 * n) } else { None },
        };
        let mut rides: Vec<_> = (0..fate.draw(8..40).cast_signed()).map(ride).collect();
        // The rider who failed to dock. The refund dwarfs other rides, so no invoice comes to zero by chance.
        rides[0].seconds = 20 * 86_400;
        rides[0].adjusted_to = Some(7);
        let payment = |n: u64| Payment {
            id: format!("p{n}"),
            number: early_invoice(fate),
            cents: 101 + n.cast_signed(),
            is_reversed: fate.index(3) == 0,
        };
        let first_tariff = Tariff { taxable: fate.index(3) == 0, ..FIRST_TARIFF };
        let repricing = |_| match fate.index(5) {
            0 => first_tariff,
            1 => Tariff { cents: 70, ..first_tariff },
            2 => Tariff { taxable: !first_tariff.taxable, ..first_tariff },
            3 => Tariff { cents: 61, taxable: !first_tariff.taxable, ..first_tariff },
            _ => Tariff { cents: 58, currency: "USD", ..first_tariff },
        };
        Self {
            customers,
            first_tariff,
            repricings: (0..fate.index(3)).map(repricing).collect(),
            rides,
            payments: (0..fate.draw(..6)).map(payment).collect(),
            unreadable: vec!["{ not json".into(), json!({"rentalId": "half"}).to_string()],
            loyal_after: fate.draw(..6),
            sends_sms: fate.index(4) == 0,
        }
    }

    pub fn customers(&self) -> impl Iterator<Item = String> {
        (0..self.customers).map(|n| format!("c{n:02}")).chain(["rival".into()])
    }

    /// The one of this scenario's tariffs that these settings name.
    pub fn tariff_in(&self, settings: &Source) -> Option<Tariff> {
        let mut tariffs = self.repricings.iter().copied().chain([self.first_tariff]);
        tariffs.find(|tariff| self.settings(0, *tariff).files == settings.files)
    }

    pub fn settings(&self, tax_percent: i64, Tariff { cents, taxable, currency }: Tariff) -> Source {
        let after_rides = self.loyal_after;
        let sms = if self.sends_sms { "log" } else { "off" };
        let toml = format!(
            "tariff = [{{ file = 'plans.json' }}]
             loyalty = {{ after_rides = {after_rides}, percent = 10 }}
             invoicing = {{ tax_percent = {tax_percent}, auto_close = true, grace_days = 0 }}
             notifications = {{ enabled = true, email = 'log', sms = '{sms}' }}"
        );
        let segment = json!({"start": 0, "interval": 15, "rate": format!("0.{cents}")});
        let plan = json!({"plan_id": "p", "currency": currency, "price": 0, "is_taxable": taxable, "per_min_pricing": [segment]});
        source(&toml, &[("plans.json", &json!({"data": {"plans": [plan]}}).to_string())])
    }

    pub fn preparation(&self) -> Vec<Errand> {
        let configure = Job::Configure { tax_percent: 10, tariff: self.first_tariff };
        vec![(utc(OPENING), vec![configure, Job::ImportContacts])]
    }

    /// All of it at once, in any order.
    pub fn traffic(&self, fate: &Fate) -> Vec<Errand> {
        fate.move_to(utc(START));
        let mut errands: Vec<Vec<Job>> = Vec::new();
        for ride in &self.rides {
            let reports = (0..fate.draw(1..=2)).map(|_| &ride.customer).chain(&ride.rival);
            errands.extend(reports.map(|customer| vec![Job::Ingest(ride.report(customer, fate))]));
            errands.extend(ride.adjusted_to.map(|cents| vec![Job::Adjust { rental: ride.rental.clone(), cents }]));
        }
        errands.extend(self.unreadable.iter().map(|body| vec![Job::Ingest(body.clone())]));
        errands.extend([vec![Job::Configure { tax_percent: 20, tariff: self.first_tariff }], manual_invoice()]);
        errands.extend([Job::Tick, Job::Tick, Job::SendWaiting, Job::RetryQuarantine].map(|job| vec![job]));
        // Some come before their invoice exists. The others follow a close, and meet the rebuilds that follow another.
        let close = Job::Close("2026-11".parse().unwrap());
        let mut after_close = vec![close.clone()];
        let payments = self.payments.iter().flat_map(Payment::reports).map(Job::Ingest);
        for job in payments.chain([credit("credit-1", fate), credit("credit-2", fate)]) {
            if fate.index(4) == 0 { errands.push(vec![job]) } else { after_close.push(job) }
        }
        after_close.extend(vec![Job::RebuildViews; 4]);
        errands.extend([after_close, vec![close, Job::RebuildViews]]);
        let mut errands: Vec<_> = errands.into_iter().map(|jobs| (fate.within(TRAFFIC_MILLISECONDS), jobs)).collect();
        // Late enough, in some seeds, to follow the close and the credits.
        let mut at = fate.within(3 * TRAFFIC_MILLISECONDS);
        for tariff in &self.repricings {
            errands.push((at, vec![Job::Reprice(*tariff)]));
            at += SignedDuration::from_millis(fate.draw(..BETWEEN_OPERATORS_MILLISECONDS).cast_signed());
        }
        errands
    }

    /// With the faults over, what an operator would do: one step after the other has come to rest.
    pub fn aftermath(&self, deployment: Deployment) -> Vec<Vec<Errand>> {
        let at = |time: &str, job: Job| match deployment {
            Deployment::Stack => vec![(utc(time), vec![job])],
            // A local command ends by sending what waits.
            Deployment::Local => vec![(utc(time), vec![job, Job::SendWaiting])],
        };
        let close = |month: &str| Job::Close(month.parse().unwrap());
        let december = [Job::RetryQuarantine, Job::Repair, close("2026-11")].map(|job| at("2026-12-01T01:00:00Z", job));
        let january = [close("2026-12"), Job::RetryQuarantine, Job::Tick, Job::SendWaiting]
            .map(|job| at("2027-01-02T00:00:00Z", job));
        december.into_iter().chain(january).collect()
    }
}

impl Ride {
    /// As a plain ride, or as an event with an id of its own.
    fn report(&self, customer: &str, fate: &Fate) -> String {
        let started = self.ended - SignedDuration::from_secs(self.seconds);
        let ride =
            json!({"rentalId": self.rental, "customerId": customer, "startedAt": started, "endedAt": self.ended});
        (if fate.index(2) == 0 { ride } else { event(&fate.draw(..).to_string(), "RentalEnded", ride) }).to_string()
    }
}

impl Payment {
    fn reports(&self) -> impl Iterator<Item = String> {
        let statuses = if self.is_reversed { vec!["approved", "reversed"] } else { vec!["approved"] };
        statuses.into_iter().map(|status| {
            let Self { id, number, cents, .. } = self;
            let data =
                json!({"paymentId": id, "invoiceNumber": number, "amount": cents, "currency": "EUR", "status": status});
            event(&format!("{id}-{status}"), "PaymentProcessed", data).to_string()
        })
    }
}

fn early_invoice(fate: &Fate) -> String {
    format!("INV-{:06}", fate.draw(1..=EARLY_INVOICES))
}

fn command(id: &str, invoice: &str, command: serde_json::Value) -> Job {
    Job::Command(json!({"commandId": id, "invoice": invoice, "command": command}).to_string())
}

fn manual_invoice() -> Vec<Job> {
    vec![
        command("create", "lost-bike", json!({"type": "createDraft", "customerId": "c00", "currency": "EUR"})),
        command("add", "lost-bike", json!({"type": "addLine", "description": "Lost bike", "amount": MANUAL_CENTS})),
        command("issue", "lost-bike", json!({"type": "issue"})),
    ]
}

fn credit(id: &str, fate: &Fate) -> Job {
    let line = match fate.draw(..3) {
        0 => None,
        line => Some(line),
    };
    command(id, &early_invoice(fate), json!({"type": "credit", "line": line, "reason": id}))
}
