//! Tells the engine where the SDK's sources are, so that it can carry them for contestants' builds.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let root = std::env::var("CARGO_MANIFEST_DIR").expect("Cargo sets it");
    println!("cargo::metadata=root={root}");
}
