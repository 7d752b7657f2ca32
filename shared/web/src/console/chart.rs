//! Charts as SVG. Floats only place the marks: every number that is shown comes from an integer.

use jiff::civil::Date;
use maud::{Markup, html};

use super::parts::day;

const WIDTH: f64 = 560.0;
const LEFT: f64 = 58.0;
const TOP: f64 = 10.0;
const BASE: f64 = 180.0;
const MOST_STEPS: i64 = 5;
const MOST_DATES: usize = 6;

/// One bar for each day. `axis` words a value for the scale, and `exact` for a bar's label.
pub fn by_day(name: &str, days: &[(Date, i64)], axis: impl Fn(i64) -> String, exact: impl Fn(i64) -> String) -> Markup {
    let highest = days.iter().map(|(_, value)| *value).max().unwrap_or(0).max(1);
    let step = round_step(highest);
    let steps = (highest - 1) / step + 1;
    let y = |value: i64| BASE - (BASE - TOP) * value.max(0) as f64 / (steps as f64 * step as f64);
    let slot = (WIDTH - LEFT) / days.len() as f64;
    let dated_every = days.len().div_ceil(MOST_DATES);
    html! {
        svg.chart viewBox={ "0 0 " (WIDTH) " " (BASE + 24.0) } role="img" aria-label=(name) {
            @for value in (0..=steps).map(|count| count.saturating_mul(step)) {
                line x1=(LEFT) x2=(WIDTH) y1=(at(y(value))) y2=(at(y(value))) {}
                text x=(LEFT - 8.0) y=(at(y(value) + 4.0)) text-anchor="end" { (axis(value)) }
            }
            @for (index, &(date, value)) in days.iter().enumerate() {
                @let x = LEFT + slot * index as f64;
                g {
                    title { (date.strftime("%a ")) (day(date)) ": " (exact(value)) }
                    rect.column x=(at(x)) y=(TOP) width=(at(slot)) height=(BASE - TOP) {}
                    rect.bar x=(at(x + slot * 0.14)) y=(at(y(value)))
                        width=(at(slot * 0.72)) height=(at(BASE - y(value))) rx="1.5" {}
                }
                @if index % dated_every == dated_every / 2 {
                    text x=(at(x + slot / 2.0)) y=(BASE + 18.0) text-anchor="middle" { (date.strftime("%-d %b")) }
                }
            }
        }
    }
}

/// A bar in a table's row.
pub fn share(value: i64, of: i64) -> Markup {
    let width = 100.0 * value.unsigned_abs() as f64 / of.max(1) as f64;
    html! { svg.share aria-hidden="true" { rect.bar width={ (at(width)) "%" } height="100%" rx="3" {} } }
}

/// The smallest of 1, 2, 5, 10, 20 and so on that reaches `highest` in a few steps.
fn round_step(highest: i64) -> i64 {
    let mut steps = (0..=18).flat_map(|power| [1, 2, 5].map(|digit| digit * 10_i64.pow(power)));
    steps.find(|step| step.saturating_mul(MOST_STEPS) >= highest).unwrap_or(highest)
}

fn at(coordinate: f64) -> String {
    format!("{coordinate:.2}")
}
