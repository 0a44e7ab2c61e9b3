//! Lays the optional fields of a request body over a library's settings.

/// Copies each field of `$body` that is `Some` to the field of the same name in `$target`.
///
/// It destructures the body without `..`, so a field that is not listed fails to compile. The fields after the `;`
/// are only bound, for the caller to convert. `#[deny(unused_variables)]` on the caller makes sure that it does.
macro_rules! override_fields {
    ($target:expr, $body:expr => $type:ident { $($copied:ident),* $(; $($converted:ident),*)? }) => {
        let $type { $($copied,)* $($($converted,)*)? } = $body;
        $($target.$copied = $copied.unwrap_or($target.$copied);)*
    };
}
pub(crate) use override_fields;
