//! What a ride is charged, and what a change makes of a charge. Nothing here reads the store.

pub(crate) mod change;
pub(crate) mod charge;

use std::fmt::Display;

use farebox_contract::{Code, Invalid, Ride};
use jiff::{SignedDuration, Timestamp};

use crate::{Bill, Settings};

/// How far ahead a vehicle's clock may run.
const CLOCK_TOLERANCE: SignedDuration = SignedDuration::from_hours(1);
/// The start of 1990. An earlier time comes from a clock or a field that was never set, such as year 0, 1900 or 1970.
const EARLIEST_START: Timestamp = Timestamp::constant(631_152_000, 0);

/// Prices a ride, unless it is too odd to charge without a look.
pub fn bill(ride: &Ride, settings: &Settings, now: Timestamp) -> Result<Bill, Invalid> {
    if ride.started_at < EARLIEST_START {
        let problem = format!("{} is before 1990, so its clock was not set; mend the ride's times", ride.started_at);
        return Err(Invalid::field("startedAt", problem));
    }
    let days = settings.max_ride_days;
    if ride.duration() > SignedDuration::from_hours(i64::from(days) * 24) {
        let problem =
            format!("the ride lasts over {days} days; mend its times, or raise max_ride_days in the settings");
        return Err(Invalid::field("endedAt", problem));
    }
    if ride.ended_at.duration_since(now) > CLOCK_TOLERANCE {
        return Err(Invalid::field("endedAt", format!("{} is over an hour in the future", ride.ended_at)));
    }
    Ok(Bill { price: settings.tariffs.price(ride)?, ride: ride.clone(), tariff_version: settings.version })
}

/// Names the first field in which a ride differs from the one that was charged under its id.
pub(crate) fn conflict(charged: &Ride, offered: &Ride) -> Invalid {
    let mut pairs = fields(charged).into_iter().zip(fields(offered));
    let first_difference = pairs.find(|(old, new)| old != new).unwrap_or_default();
    let ((field, old), (_, new)) = first_difference;
    let problem = format!(
        "conflict: rental {:?} is already charged with {old}, not {new}; \
         that charge stands unless this ride is accepted as its correction",
        charged.rental_id
    );
    Invalid::field(field, problem).with_code(Code::RideConflict)
}

fn fields(ride: &Ride) -> [(&'static str, String); 6] {
    fn or_none(value: Option<impl Display>) -> String {
        value.map_or_else(|| "none".into(), |value| value.to_string())
    }
    [
        ("customerId", format!("{:?}", ride.customer_id)),
        ("startedAt", ride.started_at.to_string()),
        ("endedAt", ride.ended_at.to_string()),
        ("pricingPlanId", or_none(ride.pricing_plan_id.as_ref().map(|plan| format!("{plan:?}")))),
        ("distanceMeters", or_none(ride.distance_meters.map(|meters| meters.normalize()))),
        ("reservedSeconds", or_none(ride.reserved_seconds.map(|seconds| seconds.normalize()))),
    ]
}
