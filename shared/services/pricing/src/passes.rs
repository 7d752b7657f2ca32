//! Feeds use `price` both to unlock one ride and to buy a pass. Where it may be a pass's, the operator must say.

use crate::plan::Plan;

/// An unlock fee is less than so many hours of riding.
const HOURS_OF_RIDING: u32 = 3;

/// Whole words that name a pass, in the languages in which feeds are published.
const WORDS: &str = "pass passes passe pase day daily week weekly month monthly year yearly annual season seasonal \
    semester member members membership subscriber subscribers subscription abo flatrate \
    annuel annuelle mensuel mensuelle hebdomadaire journée forfait abonné anual mensual semanal diario diário mensal \
    abono socio annuale mensile settimanale giornaliero dagpas dagkaart 24h 48h 72h";
/// Parts of the long words that some languages make, such as Jahreskarte.
const PARTS: &str = "abonnement abbonamento abonament suscripci assinatura jahres monats wochen tages saison mitglied \
    jaar maand årskort månadskort månedskort sesong säsong kausi roczn miesięczn daypass 会員 パス 定期 月額";

/// Why a plan's `price` may be that of a pass, in words that follow the plan's id.
pub(crate) fn doubt_about(plan: &Plan, id: &str, name: &str) -> Option<&'static str> {
    if plan.base.is_zero() {
        None
    } else if !plan.has_segments() {
        Some("has a price and no segments")
    } else if names_a_pass(id) || names_a_pass(name) {
        Some("has a price and is named like a pass")
    } else if plan.base > plan.cost_of_an_hour().saturating_mul(HOURS_OF_RIDING.into()) {
        Some("has a price far above that of an hour's riding")
    } else {
        None
    }
}

fn names_a_pass(name: &str) -> bool {
    let name = name.to_lowercase();
    let words: Vec<_> = name.split(|c: char| !c.is_alphanumeric()).collect();
    // "Non-member" is the usual name of the plan for everyone else.
    if words.iter().any(|word| ["non", "no", "without", "ohne", "sans", "sin"].contains(word)) {
        return false;
    }
    let is_a_word = |word: &str| {
        WORDS.split_whitespace().any(|known| known == word.trim_matches(char::is_numeric) || known == word)
    };
    words.into_iter().any(is_a_word) || PARTS.split_whitespace().any(|part| name.contains(part))
}
