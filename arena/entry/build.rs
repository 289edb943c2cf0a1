//! Passes the SDK's folder on to `include_dir!`, and rebuilds when an embedded folder changes.

fn main() {
    let sdk = std::env::var("DEP_TETRIS_SDK_ROOT").expect("the SDK's build script sets it");
    println!("cargo::rustc-env=TETRIS_SDK_ROOT={sdk}");
    for folder in [&format!("{sdk}/src"), &format!("{sdk}/include"), "assets"] {
        println!("cargo::rerun-if-changed={folder}");
    }
}
