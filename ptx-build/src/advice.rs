//! Adds advice to the compiler errors that occur only in the build for the GPU's target.

use std::fs;
use std::path::Path;

/// How rustc writes a float's type in error E0599, "no method named …".
const FLOATS: [&str; 5] = ["`f32`", "`f64`", "`{float}`", "`&f32`", "`&f64`"];

/// Returns the compiler's errors, followed by a fix for each that is recognised.
pub fn on(errors: &str, manifest: &Path) -> String {
    let mut text = format!("the kernels do not compile for the GPU:\n{errors}");
    if errors.contains("crate for `std`") {
        text += "The library must start with #![no_std], and have samebits-device and whatever else \
            needs std only under [target.'cfg(not(target_arch = \"nvptx64\"))'.dependencies]. Many \
            crates do without std given `default-features = false`.\n";
    }
    for (error, place) in errors.lines().zip(errors.lines().skip(1)) {
        if error.starts_with("error[E0599]") && FLOATS.iter().any(|real| error.contains(real)) {
            let method = error.split('`').nth(1).unwrap_or_default();
            let place = place.trim_start_matches([' ', '-', '>']);
            let function = function_at(place, manifest).map(|name| format!("`{name}` at "));
            text += &format!(
                "{}{place} calls `{method}` on a float, which std leaves to each platform's library. \
                 Call the function of `samebits_kernels::math`, or import \
                 `samebits_kernels::num_traits::Float` and write it as a method.\n",
                function.unwrap_or_default()
            );
        }
    }
    text
}

/// The name of the last function that begins before `file:line:column`, whose file is relative to the
/// workspace.
fn function_at(place: &str, manifest: &Path) -> Option<String> {
    let (file, line) = place.rsplit_once(':')?.0.rsplit_once(':')?;
    let source =
        manifest.ancestors().find_map(|folder| fs::read_to_string(folder.join(file)).ok())?;
    let code = source.lines().take(line.parse().ok()?).filter_map(|line| line.split("//").next());
    let name = code.filter_map(|line| line.split_once("fn ")?.1.split(['(', '<']).next()).last();
    name.map(String::from)
}
