use serde::Serialize;

/// Why a request was not carried out. Programs and interfaces go by this, and never by a message's words.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::Display, strum::EnumString, utoipa::ToSchema)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Code {
    AlreadyIssued,
    AmountTooLarge,
    /// A hold cannot be lifted while the audit finds differences.
    AuditFindsDifferences,
    /// A hold cannot be lifted while charges do not have their tariff's price.
    AuditFindsWrongPrices,
    BilledInOtherCurrency,
    /// An import needs a stack that does not charge by the built-in tariff meanwhile.
    BuiltinTariffInUse,
    CloseUnfinished,
    /// Another command has been given under the same id.
    CommandIdReused,
    /// An earlier command for the same invoice waits in quarantine.
    CommandOutOfTurn,
    /// A refusal that release 0.1.0 stored, which had no codes.
    CommandRefused,
    /// The work is stored, but a service has not yet taken in its events.
    ConsumerBehind,
    /// A customer cannot be erased yet, since open business needs their contact data.
    ContactStillNeeded,
    CustomerErased,
    /// A document needs details of the seller or the customer that are not known.
    DetailsMissing,
    DocumentTooLarge,
    DraftDiscarded,
    DraftIdLooksLikeANumber,
    /// An earlier month must be closed first.
    EarlierMonthOpen,
    /// A close has passed over the rides before some month, and they cannot be invoiced any more.
    HistoryIsFinal,
    ImportUnfinished,
    InvalidInput,
    InvoiceExists,
    /// The invoice has reached its limit of lines, credits or payments.
    InvoiceFull,
    /// A credit note's number was given where an invoice's is needed.
    IsCreditNote,
    MessageBeingSent,
    /// Only a message whose status is unknown can be resolved.
    MessageNotInDoubt,
    MessageSwitchedOff,
    MonthNotEnded,
    /// A newer release has stored something that this one does not know.
    NewerRecord,
    /// No settings have been applied to the stack yet.
    NoSettings,
    /// The document cannot be written as a valid e-invoice.
    NoUblForm,
    /// The quarantine entry does not correct a charged ride, so it cannot be accepted.
    NotACorrection,
    NotOnHold,
    NothingDue,
    NothingToBill,
    NothingToCredit,
    /// Resuming after an import would leave a gap in the invoice numbers.
    NumbersWouldBeSkipped,
    /// The store was imported, and its last invoice number is not yet confirmed.
    OnHold,
    PaymentHasAnotherAmount,
    PaymentOfAnotherInvoice,
    /// The settings do not say whether a plan's price is that of a ride or of a pass.
    PlanUndecided,
    RecordsMissing,
    RepricingUnfinished,
    RideCannotBeRepriced,
    /// A different ride has been charged under the same rental id.
    RideConflict,
    /// The record of the settings in force is missing.
    SettingsLost,
    /// Other settings were applied while the request was under way.
    SettingsReplaced,
    StillADraft,
    /// An import needs a new store.
    StoreNotEmpty,
    /// The new settings would give a charged ride another price.
    TariffReachesBack,
    TaxRateMissing,
    /// A customer has more lines than a scheduled close can invoice.
    TooLargeForTheSchedule,
    TooManyAdjustments,
    /// Something outside the request failed, and the same request may work later.
    Unavailable,
    UnknownCharge,
    UnknownCustomer,
    /// Quarantine has no such entry.
    UnknownEntry,
    UnknownFact,
    UnknownInvoice,
    UnknownLine,
    UnknownMessage,
    UnknownView,
    UnreadableExport,
    WrongCurrency,
    /// The number given to resume after an import cannot be the last that was issued.
    WrongLastNumber,
}
