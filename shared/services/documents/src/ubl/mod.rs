//! UBL 2.1 under EN 16931. The schema fixes the order of elements.

mod net;
mod parties;
mod xml;

use farebox_contract::{Code, Money};
use farebox_invoicing::{Document, DocumentKind, Item};
use farebox_platform::Error;
use jiff::civil::Date;
use rust_decimal::Decimal;

use crate::wording::{self, DISCOUNT, DISCOUNT_RETURNED, ROUNDING};
use net::{Net, NetRate};
use xml::{Written, Xml};

// Codes from the UN/EDIFACT and UN/ECE lists that EN 16931 names.
const CREDIT_TRANSFER: &str = "30";
const DISCOUNT_REASON: &str = "95";
const NOTE_GIVES_REASON: &str = "ACD";
const PIECE: &str = "C62";

/// What the two kinds of document call the same things.
struct Names {
    root: &'static str,
    type_code: &'static str,
    quantity: &'static str,
}

/// It needs the name and country of seller and buyer, and an id of the seller.
pub fn ubl(document: &Document) -> Result<String, Error> {
    parties::check(document)?;
    let names = match document.kind {
        DocumentKind::Invoice => Names { root: "Invoice", type_code: "380", quantity: "InvoicedQuantity" },
        DocumentKind::CreditNote => Names { root: "CreditNote", type_code: "381", quantity: "CreditedQuantity" },
    };
    let net = Net::of(document)?;
    let written = Xml::document(names.root, document.currency, |xml| {
        heading(xml, document, &names)?;
        parties::write(xml, document)?;
        payment(xml, document)?;
        net.rates.iter().try_for_each(|(percent, rate)| allowance(xml, document, *percent, rate))?;
        taxes(xml, document, &net)?;
        totals(xml, &net)?;
        let mut lines = document.items.iter().zip(&net.lines).zip(1..);
        lines.try_for_each(|((item, net), number)| line(xml, document, &names, number, item, *net))
    });
    written.map_err(|error| match error {
        Error::Refused(why) => {
            Error::refused(Code::NoUblForm, format!("{} has no UBL form: {why}; use its PDF", document.number))
        }
        other => other,
    })
}

fn heading(xml: &mut Xml, document: &Document, names: &Names) -> Written {
    xml.value("CustomizationID", "urn:cen.eu:en16931:2017")?;
    xml.value("ID", &document.number)?;
    xml.value("IssueDate", document.issued_on)?;
    xml.optional("DueDate", document.due_on)?;
    xml.value(&format!("{}TypeCode", names.root), names.type_code)?;
    // A note's first #…# is read as its subject code, so the operator's text must not come first.
    xml.optional("Note", document.reason.as_ref().map(|reason| format!("#{NOTE_GIVES_REASON}#{reason}")))?;
    xml.value("DocumentCurrencyCode", document.currency)?;
    if let Some(month) = document.period {
        period(xml, month.first_day(), month.last_day())?;
    }
    let Some((invoice, issued_on)) = &document.credits else { return Ok(()) };
    xml.group("BillingReference", |xml| {
        xml.group("InvoiceDocumentReference", |xml| {
            xml.value("ID", invoice)?;
            xml.value("IssueDate", issued_on)
        })
    })
}

fn period(xml: &mut Xml, start: Date, end: Date) -> Written {
    xml.group("InvoicePeriod", |xml| {
        xml.value("StartDate", start)?;
        xml.value("EndDate", end)
    })
}

fn payment(xml: &mut Xml, document: &Document) -> Written {
    match (document.kind, &document.parties.seller.iban) {
        (DocumentKind::Invoice, None) => Ok(()),
        (DocumentKind::Invoice, Some(iban)) => xml.group("PaymentMeans", |xml| {
            xml.value("PaymentMeansCode", CREDIT_TRANSFER)?;
            xml.value("PaymentID", &document.number)?;
            xml.group("PayeeFinancialAccount", |xml| xml.value("ID", iban.replace(' ', "")))
        }),
        (DocumentKind::CreditNote, _) => {
            xml.group("PaymentTerms", |xml| xml.value("Note", "The amount is in the buyer's favour."))
        }
    }
}

fn allowance(xml: &mut Xml, document: &Document, percent: Decimal, rate: &NetRate) -> Written {
    let (code, reason) = match (rate.allowance, rate.is_discounted) {
        (0, _) => return Ok(()),
        (_, false) => (None, ROUNDING),
        (1.., true) => (Some(DISCOUNT_REASON), DISCOUNT),
        (_, true) => (None, DISCOUNT_RETURNED),
    };
    xml.group("AllowanceCharge", |xml| {
        xml.value("ChargeIndicator", rate.allowance < 0)?;
        xml.optional("AllowanceChargeReasonCode", code)?;
        xml.value("AllowanceChargeReason", reason)?;
        xml.amount("Amount", rate.allowance.abs())?;
        xml.group("TaxCategory", |xml| category(xml, document, percent, None))
    })
}

fn taxes(xml: &mut Xml, document: &Document, net: &Net) -> Written {
    xml.group("TaxTotal", |xml| {
        xml.amount("TaxAmount", net.sum(|rate| rate.tax)?)?;
        net.rates.iter().try_for_each(|(percent, rate)| {
            check_rounding(document, *percent, rate)?;
            xml.group("TaxSubtotal", |xml| {
                xml.amount("TaxableAmount", rate.taxable)?;
                xml.amount("TaxAmount", rate.tax)?;
                xml.group("TaxCategory", |xml| category(xml, document, *percent, Some("VATEX-EU-O")))
            })
        })
    })
}

/// The standard lets tax be less than one whole unit off. In yen, a credit note's rounding can be more.
fn check_rounding(document: &Document, percent: Decimal, rate: &NetRate) -> Written {
    let [taxable, tax] = [rate.taxable, rate.tax].map(|amount| Money::new(amount.abs(), document.currency));
    let expected = Decimal::new(Money::round_minor(taxable.units() * percent)?, 2);
    if (tax.units() - expected).abs() < Decimal::ONE {
        return Ok(());
    }
    let why = format!("its rounded tax of {tax} is too far from {percent}% of {taxable} for EN 16931");
    Err(Error::refused(Code::NoUblForm, why))
}

/// Standard rate, zero rate, or outside the scope of VAT, where the breakdown by rate must give an `exemption`.
fn category(xml: &mut Xml, document: &Document, percent: Decimal, exemption: Option<&str>) -> Written {
    if document.parties.seller.vat_id.is_some() {
        xml.value("ID", if percent.is_zero() { "Z" } else { "S" })?;
        xml.value("Percent", percent)?;
    } else {
        xml.value("ID", "O")?;
        xml.optional("TaxExemptionReasonCode", exemption)?;
    }
    xml.group("TaxScheme", |xml| xml.value("ID", "VAT"))
}

fn totals(xml: &mut Xml, net: &Net) -> Written {
    let total = net.sum(|rate| rate.taxable + rate.tax)?;
    xml.group("LegalMonetaryTotal", |xml| {
        xml.amount("LineExtensionAmount", net.sum(|rate| rate.taxable + rate.allowance)?)?;
        xml.amount("TaxExclusiveAmount", net.sum(|rate| rate.taxable)?)?;
        xml.amount("TaxInclusiveAmount", total)?;
        xml.amount("AllowanceTotalAmount", net.sum(|rate| rate.allowance.max(0))?)?;
        xml.amount("ChargeTotalAmount", net.sum(|rate| (-rate.allowance).max(0))?)?;
        xml.amount("PayableAmount", total)
    })
}

fn line(xml: &mut Xml, document: &Document, names: &Names, number: usize, item: &Item, net: i64) -> Written {
    xml.group(&format!("{}Line", names.root), |xml| {
        xml.value("ID", number)?;
        // A price is never negative, so the quantity carries the sign.
        xml.value_with(names.quantity, &[("unitCode", PIECE)], if net < 0 { -1 } else { 1 })?;
        xml.amount("LineExtensionAmount", net)?;
        if let Some(ride) = item.ride() {
            let [start, end] = [ride.started_at, ride.ended_at].map(|time| document.zone.to_datetime(time).date());
            // Where clocks go back over midnight, a ride can end on the day before it starts.
            period(xml, start.min(end), start.max(end))?;
        }
        xml.group("Item", |xml| {
            xml.optional("Description", description(document, item))?;
            xml.value("Name", wording::name(item))?;
            xml.group("ClassifiedTaxCategory", |xml| category(xml, document, item.tax.percent, None))
        })?;
        xml.group("Price", |xml| xml.amount("PriceAmount", net.abs()))
    })
}

fn description(document: &Document, item: &Item) -> Option<String> {
    let ride = item.ride()?;
    let [start, end] =
        [ride.started_at, ride.ended_at].map(|time| time.display_with_offset(document.zone.to_offset(time)));
    let times = format!("{start:.0} to {end:.0} ({}), plan {}", wording::duration(ride), ride.pricing_plan_id);
    if item.discount_percent.is_zero() {
        return Some(times);
    }
    Some(format!("{times}. {DISCOUNT} {}%", item.discount_percent))
}
