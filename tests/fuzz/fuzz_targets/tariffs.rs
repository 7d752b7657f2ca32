#![no_main]

use farebox_billing::BillingSection;
use farebox_contract::{Ride, parse_json};
use farebox_operations::AllSections;
use farebox_platform::settings::Source;

const RIDE: &str = r#"{"rentalId": "r", "customerId": "c", "startedAt": "2026-11-02T08:00:00Z",
    "endedAt": "2026-11-03T09:20:01Z", "distanceMeters": 1000000000, "reservedSeconds": 1000000000}"#;

const PLANS: &str = include_str!("../../../examples/system_pricing_plans.json");

// The text is tried as settings, and as the pricing file that settings name.
libfuzzer_sys::fuzz_target!(|text: &str| {
    _ = Source::read::<AllSections>(text, |_| Ok(PLANS.into()));
    let naming_a_file = "[[tariff]]\nfile = 'plans.json'";
    if let Ok((_, settings)) = Source::read::<BillingSection>(naming_a_file, |_| Ok(text.into())) {
        let price = settings.tariffs.price(&parse_json::<Ride>(RIDE).unwrap());
        assert!(price.map_or(0, |price| price.total.amount) >= 0);
    }
});
