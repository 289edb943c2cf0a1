//! Tells the engine where the SDK's sources are, so that it can carry them for contestants' builds.

fn main() {
    let root = std::env::var("CARGO_MANIFEST_DIR").expect("Cargo sets it");
    // With the whole path, this runs again if the checkout is moved along with its `target`.
    println!("cargo::rerun-if-changed={root}/build.rs");
    println!("cargo::metadata=root={root}");
}
