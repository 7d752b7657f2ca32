//! Flags as a message prints them, ready to be pasted into a shell.

/// A value comes from the file, so it is quoted in a way that lets no shell run any of it.
pub(crate) fn flag(name: &str, value: &str) -> String {
    let value = value.replace(char::is_control, " ");
    if value.contains(['"', '$', '`', '\\', '!']) {
        format!("--{name} '{}'", value.replace('\'', r"'\''"))
    } else {
        format!("--{name} \"{value}\"")
    }
}

pub(crate) fn column_flag(field: &str, header: &str) -> String {
    flag("column", &format!("{field}={header}"))
}
