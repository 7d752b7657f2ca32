//! `#[derive(Stored)]`. Use it through `farebox_platform::store`, which explains the trait.

use proc_macro::TokenStream;
use quote::quote;
use syn::{Data, DeriveInput, Field, parse_macro_input};

/// Implements `Stored`, and fails to compile unless the type of every field is `Stored` too.
#[proc_macro_derive(Stored)]
pub fn derive_stored(input: TokenStream) -> TokenStream {
    let input = parse_macro_input!(input as DeriveInput);
    let fields: Vec<&Field> = match &input.data {
        Data::Struct(data) => data.fields.iter().collect(),
        Data::Enum(data) => data.variants.iter().flat_map(|variant| &variant.fields).collect(),
        Data::Union(data) => data.fields.named.iter().collect(),
    };
    let field_types = fields.iter().map(|field| &field.ty);
    let name = &input.ident;
    let (parameters, arguments, _) = input.generics.split_for_impl();
    // Importing the derive imports the trait of the same name.
    quote!(impl #parameters Stored for #name #arguments where #(#field_types: Stored),* {}).into()
}
