//! The stored form of a notice.

use farebox_contract::{Currency, Month};
use farebox_platform::store::Stored;
use jiff::Timestamp;
use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use crate::rules::notice::{Account, Adjustment, Credit, Fact, Invoice, Notice, Payment, Ride, Sums};

#[derive(Serialize, Deserialize, Stored)]
pub(super) struct NoticeRecord {
    account: AccountRecord,
    fact: FactRecord,
}

impl From<&Notice> for NoticeRecord {
    fn from(notice: &Notice) -> Self {
        Self { account: AccountRecord::from(&notice.account), fact: FactRecord::from(&notice.fact) }
    }
}

impl From<NoticeRecord> for Notice {
    fn from(record: NoticeRecord) -> Self {
        Self { account: record.account.into(), fact: record.fact.into() }
    }
}

#[derive(Serialize, Deserialize, Stored)]
enum FactRecord {
    Receipt(RideRecord),
    Adjustment(RideRecord, AdjustmentRecord),
    Invoice(InvoiceRecord, SumsRecord),
    Payment(InvoiceRecord, PaymentRecord),
    PaymentDeclined(InvoiceRecord, PaymentRecord),
    Overdue(InvoiceRecord),
    CreditNote(InvoiceRecord, CreditRecord),
}

impl From<&Fact> for FactRecord {
    fn from(fact: &Fact) -> Self {
        match fact {
            Fact::Receipt(ride) => Self::Receipt(ride.into()),
            Fact::Adjustment(ride, adjustment) => Self::Adjustment(ride.into(), adjustment.into()),
            Fact::Invoice(invoice, sums) => Self::Invoice(invoice.into(), sums.into()),
            Fact::Payment(invoice, payment) => Self::Payment(invoice.into(), payment.into()),
            Fact::PaymentDeclined(invoice, payment) => Self::PaymentDeclined(invoice.into(), payment.into()),
            Fact::Overdue(invoice) => Self::Overdue(invoice.into()),
            Fact::CreditNote(invoice, credit) => Self::CreditNote(invoice.into(), credit.into()),
        }
    }
}

impl From<FactRecord> for Fact {
    fn from(record: FactRecord) -> Self {
        match record {
            FactRecord::Receipt(ride) => Self::Receipt(ride.into()),
            FactRecord::Adjustment(ride, adjustment) => Self::Adjustment(ride.into(), adjustment.into()),
            FactRecord::Invoice(invoice, sums) => Self::Invoice(invoice.into(), sums.into()),
            FactRecord::Payment(invoice, payment) => Self::Payment(invoice.into(), payment.into()),
            FactRecord::PaymentDeclined(invoice, payment) => Self::PaymentDeclined(invoice.into(), payment.into()),
            FactRecord::Overdue(invoice) => Self::Overdue(invoice.into()),
            FactRecord::CreditNote(invoice, credit) => Self::CreditNote(invoice.into(), credit.into()),
        }
    }
}

#[derive(Serialize, Deserialize, Stored)]
struct AccountRecord {
    customer_id: String,
    currency: Currency,
}

impl From<&Account> for AccountRecord {
    fn from(account: &Account) -> Self {
        Self { customer_id: account.customer_id.clone(), currency: account.currency }
    }
}

impl From<AccountRecord> for Account {
    fn from(record: AccountRecord) -> Self {
        Self { customer_id: record.customer_id, currency: record.currency }
    }
}

#[derive(Serialize, Deserialize, Stored)]
struct RideRecord {
    rental_id: String,
    started_at: Timestamp,
    ended_at: Timestamp,
    amount: i64,
    taxable: bool,
}

impl From<&Ride> for RideRecord {
    fn from(ride: &Ride) -> Self {
        Self {
            rental_id: ride.rental_id.clone(),
            started_at: ride.started_at,
            ended_at: ride.ended_at,
            amount: ride.amount,
            taxable: ride.taxable,
        }
    }
}

impl From<RideRecord> for Ride {
    fn from(record: RideRecord) -> Self {
        Self {
            rental_id: record.rental_id,
            started_at: record.started_at,
            ended_at: record.ended_at,
            amount: record.amount,
            taxable: record.taxable,
        }
    }
}

#[derive(Serialize, Deserialize, Stored)]
struct AdjustmentRecord {
    revision: u64,
    previous_amount: i64,
    previous_currency: Currency,
    reason: String,
    adjusted_at: Timestamp,
}

impl From<&Adjustment> for AdjustmentRecord {
    fn from(adjustment: &Adjustment) -> Self {
        Self {
            revision: adjustment.revision,
            previous_amount: adjustment.previous_amount,
            previous_currency: adjustment.previous_currency,
            reason: adjustment.reason.clone(),
            adjusted_at: adjustment.adjusted_at,
        }
    }
}

impl From<AdjustmentRecord> for Adjustment {
    fn from(record: AdjustmentRecord) -> Self {
        Self {
            revision: record.revision,
            previous_amount: record.previous_amount,
            previous_currency: record.previous_currency,
            reason: record.reason,
            adjusted_at: record.adjusted_at,
        }
    }
}

#[derive(Serialize, Deserialize, Stored)]
struct InvoiceRecord {
    invoice_number: String,
    due: i64,
    due_date: Date,
    at: Timestamp,
}

impl From<&Invoice> for InvoiceRecord {
    fn from(invoice: &Invoice) -> Self {
        Self {
            invoice_number: invoice.invoice_number.clone(),
            due: invoice.due,
            due_date: invoice.due_date,
            at: invoice.at,
        }
    }
}

impl From<InvoiceRecord> for Invoice {
    fn from(record: InvoiceRecord) -> Self {
        Self { invoice_number: record.invoice_number, due: record.due, due_date: record.due_date, at: record.at }
    }
}

#[derive(Serialize, Deserialize, Stored)]
struct SumsRecord {
    period: Option<Month>,
    tax: i64,
    total: i64,
}

impl From<&Sums> for SumsRecord {
    fn from(sums: &Sums) -> Self {
        Self { period: sums.period, tax: sums.tax, total: sums.total }
    }
}

impl From<SumsRecord> for Sums {
    fn from(record: SumsRecord) -> Self {
        Self { period: record.period, tax: record.tax, total: record.total }
    }
}

#[derive(Serialize, Deserialize, Stored)]
struct PaymentRecord {
    payment_id: String,
    amount: i64,
}

impl From<&Payment> for PaymentRecord {
    fn from(payment: &Payment) -> Self {
        Self { payment_id: payment.payment_id.clone(), amount: payment.amount }
    }
}

impl From<PaymentRecord> for Payment {
    fn from(record: PaymentRecord) -> Self {
        Self { payment_id: record.payment_id, amount: record.amount }
    }
}

#[derive(Serialize, Deserialize, Stored)]
struct CreditRecord {
    credit_note_number: String,
    total: i64,
    reason: Option<String>,
}

impl From<&Credit> for CreditRecord {
    fn from(credit: &Credit) -> Self {
        Self {
            credit_note_number: credit.credit_note_number.clone(),
            total: credit.total,
            reason: credit.reason.clone(),
        }
    }
}

impl From<CreditRecord> for Credit {
    fn from(record: CreditRecord) -> Self {
        Self { credit_note_number: record.credit_note_number, total: record.total, reason: record.reason }
    }
}
