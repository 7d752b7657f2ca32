use std::ops::Range;

use farebox_contract::{Currency, Money, Overflow, PriceItem, PriceLine};
use rust_decimal::Decimal;

/// The rules of one GBFS plan. Amounts are in whole units, such as euros.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Plan {
    pub currency: Currency,
    pub taxable: bool,
    pub base: Decimal,
    pub per_minute: Vec<Segment>,
    pub per_kilometre: Vec<Segment>,
    pub reservation: Option<Reservation>,
    pub cap: Option<Cap>,
}

/// Charges `rate` at each point `start + k × interval` before `end`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Segment {
    pub start: u64,
    pub interval: u64,
    pub end: Option<u64>,
    pub rate: Decimal,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Reservation {
    PerMinute(Decimal),
    Flat(Decimal),
}

/// No period of `minutes` costs more than `price`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Cap {
    pub minutes: u64,
    pub price: Decimal,
}

/// How many whole minutes and kilometres, counted from point 0, a ride pays for.
pub(crate) struct Reach {
    pub minutes: u64,
    pub kilometres: u64,
    pub reserved_minutes: u64,
}

impl Plan {
    pub(crate) fn price(&self, reach: &Reach) -> Result<(Money, Vec<PriceLine>), Overflow> {
        let mut lines: Vec<_> = self.untimed_lines(reach).chain(self.timed_lines(0..reach.minutes)).collect();
        if let Some(cap) = &self.cap {
            let relief = self.amount_over(cap, reach)?;
            lines.push(PriceLine { interval: cap.minutes, ..once(PriceItem::Cap, -relief) });
        }
        lines.extend(self.reservation.as_ref().map(|reservation| reservation.line(reach.reserved_minutes)));
        let sum = sum(lines.iter().cloned())?;
        lines.push(once(PriceItem::Floor, -sum.min(Decimal::ZERO)));
        lines.retain(|line| line.quantity > 0 && !line.rate.is_zero());
        Ok((Money::round(sum.max(Decimal::ZERO), self.currency)?, lines))
    }

    pub(crate) fn has_segments(&self) -> bool {
        !(self.per_minute.is_empty() && self.per_kilometre.is_empty())
    }

    /// What the segments ask for the first hour after any free minutes and kilometres.
    pub(crate) fn cost_of_an_hour(&self) -> Decimal {
        const KILOMETRES_IN_AN_HOUR: u64 = 15;
        let cost = |segments: &[Segment], item, length: u64| {
            let paid = segments.iter().filter(|segment| segment.rate > Decimal::ZERO);
            let start = paid.clone().map(|segment| segment.start).min().unwrap_or(0);
            sum(paid.map(|segment| segment.line(item, start..start.saturating_add(length)))).unwrap_or(Decimal::MAX)
        };
        let time = cost(&self.per_minute, PriceItem::Time, 60);
        time.saturating_add(cost(&self.per_kilometre, PriceItem::Distance, KILOMETRES_IN_AN_HOUR))
    }

    fn untimed_lines(&self, reach: &Reach) -> impl Iterator<Item = PriceLine> {
        let distance = self.per_kilometre.iter().map(|segment| segment.line(PriceItem::Distance, 0..reach.kilometres));
        std::iter::once(once(PriceItem::Base, self.base)).chain(distance)
    }

    fn timed_lines(&self, minutes: Range<u64>) -> impl Iterator<Item = PriceLine> {
        self.per_minute.iter().map(move |segment| segment.line(PriceItem::Time, minutes.clone()))
    }

    fn amount_over(&self, cap: &Cap, reach: &Reach) -> Result<Decimal, Overflow> {
        // Nothing says when a kilometre was ridden, so distance joins the base price in the first period.
        let mut untimed = sum(self.untimed_lines(reach))?;
        let mut over = Decimal::ZERO;
        for period in 0..reach.minutes.div_ceil(cap.minutes).max(1) {
            let opens = period * cap.minutes;
            let timed = sum(self.timed_lines(opens..reach.minutes.min(opens.saturating_add(cap.minutes))))?;
            let cost = timed.checked_add(std::mem::take(&mut untimed)).ok_or(Overflow)?;
            over = over.checked_add(cost.max(cap.price) - cap.price).ok_or(Overflow)?;
        }
        Ok(over)
    }
}

impl Segment {
    fn line(&self, item: PriceItem, points: Range<u64>) -> PriceLine {
        let quantity = self.points_before(points.end) - self.points_before(points.start);
        PriceLine { item, start: self.start, interval: self.interval, quantity, rate: self.rate }
    }

    fn points_before(&self, limit: u64) -> u64 {
        let span = self.end.map_or(limit, |end| end.min(limit)).saturating_sub(self.start);
        match self.interval {
            0 => span.min(1),
            interval => span.div_ceil(interval),
        }
    }
}

impl Reservation {
    fn line(&self, minutes: u64) -> PriceLine {
        let (interval, quantity, rate) = match *self {
            Self::PerMinute(rate) => (1, minutes, rate),
            Self::Flat(rate) => (0, minutes.min(1), rate),
        };
        PriceLine { item: PriceItem::Reservation, start: 0, interval, quantity, rate }
    }
}

fn once(item: PriceItem, rate: Decimal) -> PriceLine {
    PriceLine { item, start: 0, interval: 0, quantity: 1, rate }
}

fn sum(mut lines: impl Iterator<Item = PriceLine>) -> Result<Decimal, Overflow> {
    lines.try_fold(Decimal::ZERO, |sum, line| sum.checked_add(line.amount()?).ok_or(Overflow))
}
