#![no_main]

use farebox_billing::Settings;
use farebox_billing::{Billing, bill};
use farebox_intake::Intake;
use farebox_invoicing::{Commands, Invoicing};
use farebox_platform::delivery::Consumer;

static SETTINGS: std::sync::LazyLock<Settings> = std::sync::LazyLock::new(Settings::default);

libfuzzer_sys::fuzz_target!(|body: &str| {
    _ = (Invoicing::read(body), Commands::read(body));
    let wrapped = Intake::read(body).ok().flatten();
    if let Ok(Some(ended)) = Billing::read(wrapped.as_ref().map_or(body, |event| event.json())) {
        _ = bill(&ended.ride, &SETTINGS, ended.ride.ended_at);
    }
});
